import { Context, Effect, Either, Runtime } from "effect"
import { describe, expect, it } from "vitest"
import { Labels, onBehalfOf, StorageError, systemCaller, withOneRevision } from "../../../src/index.js"
import { Catalog, EventLog, origin } from "../../../src/ports.js"
import { org, refusal, rule, sharedPorts, start } from "../../fixtures.js"

/** An engine on a memory store, in whose catalog a test can replace methods at any time. */
const faulty = async () => {
  const ports = sharedPorts()
  const real = Context.get(ports, Catalog)
  const faults = {}
  const catalog = Object.fromEntries(
    Object.keys(real).map((name) => [name, (...args) => (faults[name] ?? real[name])(...args)])
  )
  return { e: await start(Context.add(ports, Catalog, catalog)), ports, real, faults }
}

const outage = Effect.fail(new StorageError({ message: "The connection broke" }))
const valuesIn = async (e) => (await e.labels.list(org)).items.map(({ value }) => value)
const headOf = (e) => Effect.runSync(Context.get(e.ports, Catalog).changesSince(origin)).head
const eventsOf = (e, selection) =>
  Effect.runSync(Context.get(e.ports, EventLog).read(selection, { order: "oldest_first", limit: 100 })).map(
    ({ body }) => JSON.parse(body)
  )
const run = (e, effect) => Runtime.runPromise(e.runtime)(onBehalfOf(systemCaller)(effect))
const countLabels = Effect.flatMap(Labels, (labels) => labels.list(org)).pipe(Effect.map(({ total }) => total))

describe("a write", () => {
  it("leaves no trace when it is refused halfway", async () => {
    const e = await start()
    const head = headOf(e)
    await refusal(e.ruleSets.create(org, { name: "a", scopes: [], rules: [rule(), rule({ providers: [] })] }))
    await refusal(e.ruleSets.create(org, { name: "a", scopes: [], rules: [rule({ ingressServices: [999] })] }))
    expect(headOf(e)).toEqual(head)
    expect(await e.ruleSets.create(org, { name: "a", scopes: [], rules: [rule()] })).toMatchObject({
      id: 1,
      rules: [{ id: 1 }]
    })
  })

  it("leaves memory alone when its commit fails", async () => {
    const { e, real, faults } = await faulty()
    faults.transact = (since, decide) =>
      Effect.zipRight(
        real.transact(since, (changes) => Either.map(decide(changes), () => null)),
        outage
      )
    expect(await refusal(e.label("app", "lost"))).toMatchObject({ message: "The connection broke" })
    delete faults.transact
    expect(await valuesIn(e)).toEqual([])
    expect(await e.label("app", "kept")).toBe(1)
  })

  it("succeeds when only the reply to its commit is lost, and says so when it cannot find out", async () => {
    const { e, real, faults } = await faulty()
    faults.transact = (...args) => Effect.zipRight(real.transact(...args), outage)
    expect(await e.label("app", "settled")).toBe(1)
    faults.contains = () => outage
    expect((await refusal(e.label("app", "unsettled"))).message).toContain("may have been stored")
    expect(await valuesIn(e)).toEqual(["settled", "unsettled"])
  })

  it("stores its audit event in the same commit", async () => {
    const { e, real, faults } = await faulty()
    const commits = []
    faults.transact = (since, decide) =>
      real.transact(since, (changes) => Either.map(decide(changes), (commit) => (commits.push(commit), commit)))
    const label = await e.label("app", "a")
    await e.asRole("admin").labels.update(org, label, { value: "b" })
    const workload = await e.workload()
    await e.workloads.relabel(org, { workloads: [workload], labels: [label] })
    await e.workloads.bulkDelete(org, [workload])
    await e.rule(await e.ruleSet())
    await e.provision()
    await e.firewall.update(org, { allowIpv6: false })
    await e.provisioning.revert(org)
    await e.provisioning.restore(org, 1)
    await e.labels.delete(org, label)
    expect(commits.map(({ events }) => events.map(({ type }) => type).join())).toEqual(
      `label.create label.update workload.create workloads.set_labels workloads.bulk_delete rule_set.create
      sec_rule.create sec_policy.create firewall_settings.update sec_policy_pending.delete sec_policy.create
      label.delete`.split(/\s+/)
    )
    expect(commits.filter(({ records }) => records.length === 0)).toEqual([])
    expect(eventsOf(e, { type: "label.update" })).toMatchObject([
      { author: { type: "user", id: 7 }, changes: [{ id: label, fields: { value: { before: "a", after: "b" } } }] }
    ])
  })
})

describe("engines on one store", () => {
  it("see each other's writes at once, and only one wins a name", async () => {
    const a = await start()
    const b = await start(a.ports)
    const id = await a.label("app", "a")
    await b.labels.update(org, id, { value: "b" })
    expect(await valuesIn(a)).toEqual(["b"])
    const rivals = await Promise.allSettled([a, b, a, b].map((e) => e.label("app", "c")))
    expect(rivals.flatMap(({ reason }) => reason?._tag ?? [])).toEqual(["Duplicate", "Duplicate", "Duplicate"])
    const service = await a.service()
    await b.services.delete(org, service)
    expect((await refusal(a.services.get(org, service)))._tag).toBe("NotFound")
  })

  it.each([0, 2, 4])("reload when the store's history is replaced by one of %i writes", async (writes) => {
    const { e, faults } = await faulty()
    await e.label("app", "lost")
    await e.label("app", "lost too")
    const other = await start()
    for (let n = 0; n < writes; n++) await other.label("app", `kept ${n}`)
    Object.assign(faults, Context.get(other.ports, Catalog))
    expect(await valuesIn(e)).toEqual(await valuesIn(other))
    expect(await e.label("app", "lost")).toBe(writes + 1)
  })

  it("fail rather than skip a kind of record that they do not know", async () => {
    const { e, real } = await faulty()
    const records = [{ kind: "novelty", orgId: 1, id: "1", ordinal: 1, body: "{}" }]
    const commit = { head: { revision: 2, token: "t" }, records, archived: [], events: [], lease: null }
    Effect.runSync(real.transact(origin, () => Either.right(commit)))
    expect((await refusal(valuesIn(e))).message).toContain("need a newer release")
  })

  it("share a head query among waiting readers, but not one that began before they came", async () => {
    const { e, ports, real, faults } = await faulty()
    const other = await start(ports)
    const [began, gate] = [Effect.unsafeMakeLatch(), Effect.unsafeMakeLatch()]
    let queries = 0
    faults.changesSince = (since) =>
      Effect.tap(real.changesSince(since), () => (queries++, Effect.zipRight(began.open, gate.await)))
    const early = valuesIn(e)
    await Effect.runPromise(began.await)
    await other.label("app", "new")
    const late = Promise.all([1, 2, 3].map(() => valuesIn(e)))
    await new Promise(setImmediate)
    gate.unsafeOpen()
    expect([await early, await late, queries]).toEqual([[], [["new"], ["new"], ["new"]], 2])
  })
})

describe("withOneRevision", () => {
  it("hides other writes and shows its own", async () => {
    const e = await start()
    const steps = [
      countLabels,
      Effect.zipRight(
        Effect.promise(() => e.label("app", "theirs")),
        countLabels
      ),
      Effect.zipRight(
        Effect.flatMap(Labels, (labels) => labels.create(org, { key: "app", value: "ours" })),
        countLabels
      )
    ]
    expect(await run(e, withOneRevision(Effect.all(steps)))).toEqual([0, 0, 2])
  })

  it("gives one revision to first reads that run side by side", async () => {
    const { e, ports, real, faults } = await faulty()
    const other = await start(ports)
    let count = 0
    faults.changesSince = (since) =>
      Effect.tap(real.changesSince(since), () => Effect.promise(() => other.label("app", `${++count}`)))
    expect(await run(e, withOneRevision(Effect.all([countLabels, countLabels], { concurrency: 2 })))).toEqual([0, 0])
  })
})

describe("a long write", () => {
  const manyOf = (count, labels = []) => Array.from({ length: count }, (_, n) => ({ name: `host ${n}`, labels }))

  it("is decided again when another server writes between its planning and its commit", async () => {
    const { e, ports, real, faults } = await faulty()
    const other = await start(ports)
    const label = await e.label("app", "doomed")
    faults.transact = (since, decide) =>
      Effect.zipRight(
        Effect.promise(() => other.labels.delete(org, label)),
        real.transact(since, decide)
      )
    const results = await e.workloads.bulkCreate(org, [...manyOf(1, [label]), ...manyOf(1)])
    expect(results.map(({ error }) => error?._tag)).toEqual(["UnknownReference", undefined])
    expect((await other.workloads.list(org)).total).toBe(1)
  })

  it("lets reads be answered meanwhile, and shows them none of it", async () => {
    const e = await start()
    const ids = (await e.workloads.bulkCreate(org, manyOf(1000))).map(({ id }) => id)
    let [begun, seen] = [0, undefined]
    const look = async () => (seen = { begun, changed: (await e.workloads.list(org, { description: "new" })).matched })
    const patch = () => {
      if (begun++ === 0) setTimeout(look)
      return { description: "new" }
    }
    await e.workloads.bulkUpdate(
      org,
      ids.map((workload) => ({ workload, patch }))
    )
    expect(seen.changed).toBe(0)
    expect(seen.begun).toBeLessThan(1000)
  })
})

describe("orgs", () => {
  it("are kept apart", async () => {
    const e = await start()
    const second = (await e.orgs.create({ name: "Second" })).org.id
    const label = await e.label("app", "a")
    await e.ruleSet([label])
    expect((await e.labels.list(second)).total).toBe(0)
    expect(await e.provisioning.pending(second)).toEqual([])
    expect((await refusal(e.workloads.create(second, { name: "w", labels: [label] })))._tag).toBe("UnknownReference")
    expect((await refusal(e.asRole("owner").labels.list(second)))._tag).toBe("Forbidden")
    expect((await refusal(e.labels.list(3)))._tag).toBe("NotFound")
    expect(eventsOf(e, { orgId: second }).map(({ type }) => type)).toEqual(["org.create"])
  })

  it("are not found by an id of the wrong type, which would name an empty twin", async () => {
    const e = await start()
    expect((await refusal(e.services.create("1", { name: "twin" })))._tag).toBe("InvalidInput")
    expect((await (await start(e.ports)).services.get(org, 1)).name).toBe("All Services")
  })
})
