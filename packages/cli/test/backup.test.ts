import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "vitest"
import { Firebreak, firebreak, scratchFolder, Server } from "../../../test-support/command.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { newSqliteFile, on } from "./support/databases.js"
import { labelValues, Load } from "./support/Load.js"
import { readEverything } from "./support/reads.js"
import { expectRefusal } from "./support/refusal.js"
import { forThisTest } from "./support/resources.js"

/** Adds one of each thing that the demo lacks, and leaves a deletion pending. */
const addTheRest = async (server) => {
  const create = async (path, body) => ({ href: (await server.ok("POST", `/orgs/1${path}`, body)).href })
  const first = async (path) => ({ href: (await server.get(`/orgs/1${path}`))[0].href })
  const [workload, service] = [await first("/workloads"), await first("/sec_policy/draft/services?name=HTTPS")]
  const draft = "/sec_policy/draft"

  await create("/security_principals", { sid: "S-1-5-32-544", name: "Administrators \u{1F525} 'é'" })
  await create(`${draft}/rule_sets`, {
    name: "Custom",
    scopes: [[]],
    ip_tables_rules: [
      {
        enabled: true,
        ip_version: "4",
        statements: [{ table_name: "filter", chain_name: "INPUT", parameters: "-j LOG" }],
        actors: [{ workload }]
      }
    ]
  })
  const balancer = { name: "Balancer", vip_port: { vip: "192.0.2.10", port: 443, protocol: 6 } }
  await create(`${draft}/virtual_servers`, {
    name: "Storefront",
    labels: [],
    service,
    providers: [{ workload }],
    mode: "enforced",
    discovered_virtual_server: await create("/discovered_virtual_servers", balancer)
  })
  const { href } = await create(`${draft}/virtual_services`, { name: "Queue", service, apply_to: "host_only" })
  const doomed = await create(`${draft}/ip_lists`, { name: "Doomed", ip_ranges: [{ from_ip: "192.0.2.1" }] })
  await create("/sec_policy", { update_description: "The rest" })
  await create("/service_bindings", [{ virtual_service: { href: href.replace("draft", "active") }, workload }])
  await server.ok("DELETE", doomed.href)
}

describeWith(anyPostgres, "moving between databases", () => {
  const emptyDatabase = usePostgres()

  it("goes from SQLite to PostgreSQL and back with every read the same", async () => {
    const [first, second, third] = [newSqliteFile(), await forThisTest(emptyDatabase), newSqliteFile()]
    const original = await Server.start([...on(first), "--demo"])
    await addTheRest(original)
    const before = await readEverything(original)
    // A route shows up here when it has nothing to read. Give it something, in the demo or in `addTheRest`.
    expect(before.unanswered).toEqual([])

    const file = join(scratchFolder(), "backup")
    expect((await firebreak(["backup", file, "--database", first])).code).toBe(0)
    expect((await firebreak(["restore", file, "--database", second])).code).toBe(0)
    expect(await readEverything(await Server.start(on(second)))).toEqual(before)

    const backup = new Firebreak(["backup", "-", "--database", second])
    const restore = new Firebreak(["restore", "-", "--database", third])
    backup.child.stdout.pipe(restore.child.stdin)
    expect([(await backup.ended).code, (await restore.ended).code]).toEqual([0, 0])
    const last = await Server.start(on(third))
    expect(await readEverything(last)).toEqual(before)

    const nextHref = async (server) => (await server.ok("POST", "/orgs/1/labels", { key: "app", value: "Next" })).href
    expect(await nextHref(last)).toBe(await nextHref(original))
  })
})

describe("firebreak backup and restore", () => {
  it("copy one consistent moment of a database under load", async () => {
    const cwd = scratchFolder()
    const server = await Server.start(["--no-tls"], { cwd })
    const load = new Load()
    load.start(server)
    await load.progress()
    const earlier = await labelValues(server)
    const backup = await firebreak(["backup", "copy"], { cwd })
    await load.stop()
    expect(backup).toMatchObject({ code: 0, stderr: expect.stringMatching(/^0 of [\d,]+ rows\n/) })
    expect(statSync(join(cwd, "copy")).mode & 0o777).toBe(0o600)
    expect(load.failures).toEqual([])

    const database = newSqliteFile()
    await firebreak(["restore", "copy", "--database", database], { cwd })
    const restored = await Server.start(on(database))
    expect(await labelValues(restored)).toEqual(expect.arrayContaining(earlier))
    await new Load().verify(restored, database)
  })

  it("refuse what would lose or corrupt data, and leave nothing behind", async () => {
    const cwd = scratchFolder()
    const run = (...args) => firebreak(args, { cwd })
    expectRefusal(await run("backup", "good", "--database", "db"), /no such file/)
    expect(readdirSync(cwd)).toEqual([])

    await run("org", "create", "Example", "--database", "db")
    await run("backup", "good", "--database", "db")
    const good = readFileSync(join(cwd, "good"), "utf8")
    writeFileSync(join(cwd, "short"), good.slice(0, -100))
    writeFileSync(join(cwd, "altered"), good.replace("Example", "Altered"))
    expectRefusal(await run("backup", "db", "--database", "db"), /already exists/)
    expectRefusal(await run("restore", "good", "--database", "db"), /not empty/)
    expectRefusal(await run("restore", "short", "--database", "new"), /incomplete/)
    expectRefusal(await run("restore", "altered", "--database", "new"), /altered/)

    const interrupted = new Firebreak(["restore", "-", "--database", "new"], { cwd })
    interrupted.child.stdin.write(good.slice(0, -100))
    await vi.waitUntil(() => existsSync(join(cwd, "new-wal")), 30_000)
    expectRefusal(await interrupted.stop(), /Stopped by SIGTERM/)
    expect(readdirSync(cwd).sort()).toEqual(["altered", "db", "good", "short"])
  })
})
