import { Context, Effect } from "effect"
import { describe, expect, it } from "vitest"
import { StorageError } from "../../../src/index.js"
import { Catalog } from "../../../src/ports.js"
import { host, shop, startShop } from "../../analysis/preview/support.js"
import { org, refusal, sharedPorts, start } from "../../fixtures.js"
import { arrange, importerFor, notesOf, problemsOf, unchanged } from "./support.js"

/** An engine whose writes each wait for `hooks.before`, and a second one on the same store. */
const arrangeWithHook = async () => {
  const ports = sharedPorts()
  const real = Context.get(ports, Catalog)
  const hooks: { before: () => Effect.Effect<unknown, StorageError> } = { before: () => Effect.void }
  const transact = (base, decide) => Effect.zipRight(hooks.before(), real.transact(base, decide))
  return { hooks, ...(await arrange(Context.add(ports, Catalog, { ...real, transact }))), other: await start(ports) }
}

const hosts = (count: number) =>
  `host,ip,app\n${Array.from({ length: count }, (_, at) => `h${at},10.0.${at >> 8}.${at & 255},app${at >> 7}`).join("\n")}`

describe("an import", () => {
  it("is audited, with the labels that it made", async () => {
    const { engine, run, all } = await arrange()
    const { changes } = await run("host,env\na,prod")
    expect(changes).toMatchObject([{ workload: (await all())[0].id, isApplied: true }])
    const [event] = (await engine.events.list(org)).items
    expect(event).toMatchObject({ type: "workloads.import", changes: [{ kind: "label" }, { kind: "workload" }] })
  })

  it("stores nothing if its one transaction fails", async () => {
    const { hooks, run, estate, labelValues } = await arrangeWithHook()
    hooks.before = () => new StorageError({ message: "The disk is full" })
    expect((await refusal(run(hosts(200))))._tag).toBe("StorageError")
    expect([await estate(), await labelValues()]).toEqual([[], []])
  })

  it("says what it stored if a later one fails, and does the rest when it is run again", async () => {
    const { hooks, run, all, labelValues } = await arrangeWithHook()
    let writes = 0
    hooks.before = () => (++writes === 2 ? new StorageError({ message: "The disk is full" }) : Effect.void)
    const stopped = await run(hosts(1005))
    const applied = (items) => items.filter(({ isApplied }) => isApplied)
    expect(stopped).toMatchObject({ outcome: "stopped", stoppedBecause: "The database failed" })
    expect(applied(stopped.changes).map(({ workload }) => workload)).toEqual((await all()).map(({ id }) => id))
    expect(applied(stopped.newLabels).map(({ value }) => value)).toEqual(await labelValues())
    expect(await run(hosts(1005))).toMatchObject({ outcome: "applied", numUnchanged: 1000, changes: { length: 5 } })
  })

  it.each([
    [
      "relabels its workload",
      async (other, id) => other.workloads.update(org, id, { labels: [await other.label("app", "x")] })
    ],
    ["takes its address", (other) => other.workload([], "10.0.0.2")],
    ["takes its hostname", (other) => other.workload([], null, { hostname: "B" })]
  ])("stores nothing if somebody meanwhile %s", async (_, interfere) => {
    const { hooks, engine, other, run, labelValues } = await arrangeWithHook()
    const id = await engine.workload([], null, { hostname: "a" })
    hooks.before = () => Effect.promise(() => interfere(other, id))
    expect(await refusal(run("host,ip,env\na,,prod\nb,10.0.0.2,"))).toMatchObject({ _tag: "Conflict" })
    expect(await labelValues()).not.toContain("prod")
  })

  it("keeps a second one from running beside it", async () => {
    const { hooks, other, run } = await arrangeWithHook()
    let second
    hooks.before = () => Effect.promise(async () => (second = await refusal(importerFor(other)("host\na"))))
    await run("host\na")
    expect(second._tag).toBe("Busy")
  })
})

describe("a dry run", () => {
  it("stores nothing, and replays recorded traffic against new labels and new workloads", async () => {
    const flows = ["web", "10.0.0.9"].map((from) => ({ from, to: "db", service: "tcp/5432" }))
    const workloads = { web: { labels: { role: "web" }, address: "10.0.0.1" }, db: host("db", "10.0.0.2", "full") }
    const { engine } = await startShop({ ...shop(), workloads, flows })
    const run = importerFor(engine)
    const stored = () => Promise.all([engine.workloads.list(org), engine.labels.list(org)])
    const before = await stored()
    const previewOf = async (row) => (await run(`name,ip,role\n${row}`, { dryRun: true })).preview

    expect(await previewOf("web,,frontend")).toMatchObject({
      outcome: "break",
      newlyBlocked: { flows: 1, groups: [{ port: 5432 }] }
    })
    expect(await previewOf("web-2,10.0.0.9,web")).toMatchObject({
      newlyBlocked: { flows: 0 },
      newlyAllowed: { flows: 1 }
    })
    expect(await previewOf("web,,WEB")).toBeNull()
    expect(await stored()).toEqual(before)
  })
})

it("refuses an import that would block recorded traffic, unless it is forced", async () => {
  const flows = [{ from: "web", to: "db", service: "tcp/5432" }]
  const workloads = { web: { labels: { role: "web" }, address: "10.0.0.1" }, db: host("db", "10.0.0.2", "full") }
  const { engine } = await startShop({ ...shop(), workloads, flows })
  const run = importerFor(engine)
  const before = await engine.workloads.list(org)
  const sheet = "name,role\nweb,frontend"

  expect(await run(sheet)).toMatchObject({ outcome: "refused", needsForce: true, preview: { outcome: "break" } })
  expect(await engine.workloads.list(org)).toEqual(before)
  expect(await run("name,description\nweb,harmless")).toMatchObject({ outcome: "applied", needsForce: false })
  expect(await run(sheet, { force: true })).toMatchObject({ outcome: "applied", changes: [{ isApplied: true }] })
})

describe("a scoped caller", () => {
  const arrangeScopes = async () => {
    const arranged = await arrange()
    const { engine } = arranged
    const [ours, theirs] = [await engine.label("app", "ours"), await engine.label("app", "theirs")]
    await engine.workload([ours], "10.0.0.1", { hostname: "mine" })
    const fields = { hostname: "secret.example.com", externalDataSet: "cmdb", externalDataReference: "1" }
    const hidden = await engine.workload([theirs], "10.0.0.2", fields)
    const scoped = engine.asRole("workload_manager", [ours])
    return { ...arranged, hidden, scoped, runScoped: importerFor(scoped) }
  }

  it("can neither make labels nor put a workload outside the scope", async () => {
    const { runScoped, labelValues } = await arrangeScopes()
    const result = await runScoped("host,app,env\nmine,theirs,\nnew,,\nother,ours,prod\nfine,OURS,", {
      skipProblems: true
    })
    expect(problemsOf(result)).toEqual([2, 3, 4].map((row) => `${row} forbidden`))
    expect(result.problems[2].reason).toBe("There is no label env=prod, and you may not create labels")
    expect(result.changes).toMatchObject([{ name: "fine", isApplied: true }])
    expect(await labelValues()).toEqual(["ours", "theirs"])
  })

  it("gets the same answer whether or not a workload exists outside it, and leaves that alone", async () => {
    const { engine, runScoped, hidden, estate } = await arrangeScopes()
    const sheet = `workload_id,host,ip,app\n${hidden},secret,10.0.0.2,ours`
    const beside = await runScoped(sheet, { dryRun: true })
    expect(beside).toMatchObject({ changes: [{ action: "create" }], preview: null })
    expect(notesOf(beside)).toEqual(["2 unknown_id"])
    const keyed = await runScoped("host,app,external_data_set,external_data_reference\nx,ours,cmdb,1")
    expect(keyed.problems).toMatchObject([{ reason: "Its external_data_reference is taken" }])
    expect(await estate()).toContain("secret.example.com 10.0.0.2 app=theirs")
    await engine.workloads.delete(org, hidden)
    expect(await runScoped(sheet, { dryRun: true })).toEqual(beside)
  })

  it("exports only what is inside it", async () => {
    const { scoped, runScoped } = await arrangeScopes()
    const file = await scoped.workloadSheets.export(org)
    expect(new TextDecoder().decode(file)).not.toMatch(/secret/)
    expect(await runScoped(file)).toMatchObject(unchanged(1))
  })
})

describe.each(["csv", "xlsx"])("an export as %s", (format) => {
  it("changes nothing when it is imported, however odd the workloads are", async () => {
    const { engine, run } = await arrange()
    for (const key of ["name", "status", "a-b", "a_b"])
      await engine.labelDimensions.create(org, { key, displayName: "Role" })
    const odd = [
      "=1+1",
      "'=x",
      "007",
      "-",
      "N/A",
      "#N/A",
      "Total",
      "# x",
      'a;b, "c"',
      "x\r\n=y",
      "localhost",
      "retired",
      "Prod",
      "prod",
      '="1"'
    ]
    for (const text of odd) {
      const labels = await Promise.all(["env", "name", "status", "a-b", "a_b"].map((key) => engine.label(key, text)))
      const interfaces = [
        { name: text, address: "10.0.0.0", cidrBlock: 24 },
        { name: "e0", address: "FD00::1" },
        { name: "down" }
      ]
      await engine.workloads.create(org, { hostname: text, name: ` ${text} `, description: text, labels, interfaces })
    }
    await engine.workloads.create(org, { hostname: "twin", description: "x".repeat(40_000), publicIp: "192.0.2.1" })
    await engine.agents.attach(org, await engine.workload([], "10.0.0.0", { hostname: "twin" }))
    const result = await run(await engine.workloadSheets.export(org, { format }))
    expect(result).toMatchObject({ ...unchanged(odd.length + 2), notes: [] })
    expect(result.sheets[0].columns.filter(({ field }) => field === null)).toEqual([])
  })

  it("makes the same workloads on another server", async () => {
    const [here, there] = [await arrange(), await arrange()]
    await here.run('host,ip,env,description\n=web,"e0:[fd00::1]/64;eth0:1:10.0.0.1",007,"a\n-b"')
    await there.run(await here.engine.workloadSheets.export(org, { format }))
    const [[{ interfaces, description }], [copy]] = [await here.all(), await there.all()]
    expect(copy).toMatchObject({ interfaces, description })
    expect(await there.estate()).toEqual(["=web fd00::1/64 10.0.0.1 env=007"])
  })
})
