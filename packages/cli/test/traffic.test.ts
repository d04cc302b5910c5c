import { firstOrg } from "@firebreak/core"
import { FlowStore } from "@firebreak/core/ports"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import Database from "better-sqlite3"
import { Effect } from "effect"
import { join } from "node:path"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { newSqliteFile, on } from "./support/databases.js"

const open = { include: [], exclude: [] }
const anything = { query_name: "", sources: open, destinations: open, services: open, policy_decisions: [] }
const searchPath = "/orgs/1/traffic_flows/traffic_analysis_queries"

const peek = (filename) => {
  const database = new Database(filename)
  onTestFinished(() => void database.close())
  return { database, count: (table) => database.prepare(`select count(*) from ${table}`).pluck().get() }
}

/** Stores flows from 10.0.0.1 to 10.0.1.x, of which no two have the same destination and port. */
const fill = async (filename, count) => {
  await Effect.runPromise(Effect.provide(Effect.asVoid(FlowStore), sqliteStorage({ filename })))
  const now = Math.floor(Date.now() / 1000)
  const day = Math.floor(now / 86_400)
  peek(filename).database.exec(`
    with recursive serial(n) as (select 0 union all select n + 1 from serial where n + 1 < ${count})
    insert into firebreak_flow_kinds select ${firstOrg}, '00a000001', printf('00a0001%02x', n / 50000), 6, n % 50000, 0,
      ${day}, ${day}, ${now}, ${now * 8}, 1, 0, 0, 'unknown', '{"direction":"inbound"}', '[0,${now * 8},0,1,0,0],' from serial`)
}

describe("traffic on a real server", () => {
  it("completes a query of 200,000 rows although its server is killed midway", async () => {
    const [cwd, file] = [scratchFolder(), newSqliteFile()]
    await fill(file, 200_500)
    const { database, count } = peek(file)
    const first = await Server.start(on(file), { cwd })
    const { href } = await first.ok("POST", "/orgs/1/traffic_flows/async_queries", anything)
    await vi.waitFor(() => expect(count("firebreak_job_parts")).toBeGreaterThan(0), { timeout: 50_000, interval: 5 })
    await first.stop("SIGKILL")
    expect(count("firebreak_job_parts")).toBeLessThan(200)

    const second = await Server.start(on(file), { cwd })
    expect((await second.get(href)).status).toBe("working")
    // This stands for the half minute after which the dead server's lease would expire.
    database.exec("update firebreak_leases set expires_millis = 0 where name like 'jobs/%'")
    const done = { status: "completed", matches_count: 200_500, flows_count: 200_000 }
    await vi.waitFor(async () => expect(await second.get(href)).toMatchObject(done), {
      timeout: 100_000,
      interval: 100
    })
    const download = () => {
      const { request, answer } = second.open("GET", `${href}/download`, { accept: "application/json" })
      request.end()
      return { request, answer }
    }
    const { body } = await download().answer
    expect(new Set(body.map(({ dst, service }) => `${dst.ip} ${service.port}`)).size).toBe(200_000)
    expect(body).toHaveLength(200_000)

    // A result that goes missing midway must break the connection, and not look like a short one.
    database.exec("delete from firebreak_job_parts where part = 5")
    await expect(download().answer).rejects.toThrow(/aborted|socket hang up/)
  }, 240_000)

  it("keeps flows in a database of their own, which is backed up like any other", async () => {
    const [main, traffic] = [newSqliteFile(), newSqliteFile()]
    const server = await Server.start([...on(main), "--traffic-database", traffic, "--demo"])
    const ever = { ...anything, start_date: "2020-01-01" }
    const verdicts = (await server.ok("POST", searchPath, ever)).map((flow) => flow.policy_decision)
    expect(new Set(verdicts)).toEqual(new Set(["allowed", "potentially_blocked", "blocked", "unknown"]))
    const flows = peek(traffic).count("firebreak_flow_kinds")
    expect([peek(main).count("firebreak_flow_kinds"), flows]).toEqual([0, verdicts.length])

    const [backup, restored] = [join(scratchFolder(), "flows.backup"), newSqliteFile()]
    expect((await firebreak(["backup", "--database", traffic, backup])).code).toBe(0)
    expect((await firebreak(["restore", "--database", restored, backup])).code).toBe(0)
    expect(peek(restored).count("firebreak_flow_kinds")).toBe(flows)
  })
})
