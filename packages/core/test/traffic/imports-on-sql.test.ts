import { it } from "@effect/vitest"
import { Effect } from "effect"
import { describe, expect } from "vitest"
import { pgStorage } from "@firebreak/storage-pg"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { temporaryFile } from "../../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../../test-support/postgres.js"
import { describeWith } from "../../../../test-support/requirement.js"
import { createEngine } from "../../src/index.js"
import { org } from "../fixtures.js"

const started = Date.now()
const at = (address) => ({ interfaces: [{ name: "eth0", address }] })
const logOf = (name, hours, ...ports) => {
  const time = new Date(started + hours * 3_600_000).toISOString()
  const lines = ports.map((port) => `${time},10.0.0.1,10.0.0.2,${port},6\n`)
  return { logs: [{ name, text: `time,src_ip,dst_ip,port,proto\n${lines.join("")}` }] }
}

const withEngine = async (storage, work) => {
  const engine = await createEngine({ storage })
  await work(engine).finally(engine.close)
}

const keepsImportsAndHolders = (storage) =>
  Effect.promise(async () => {
    await withEngine(storage, async ({ workloads, flowImports }) => {
      await flowImports.importLogs(org, logOf("before.csv", -2, 22, 25))
      await workloads.delete(org, (await workloads.create(org, { name: "old", ...at("10.0.0.1") })).id)
      await workloads.create(org, { name: "new", ...at("10.0.0.1") })
    })
    await withEngine(storage, async ({ flows, flowImports }) => {
      const stored = async () =>
        (await flows.search(org)).map(({ source, port }) => `${source.workload.name} ${port}`).sort()
      expect((await flowImports.importLogs(org, logOf("again.csv", -2, 22, 25))).imported).toBeNull()
      await flowImports.importLogs(org, logOf("after.csv", 2, 80, 22))
      expect(await stored()).toEqual(["new 22", "new 80", "old 22", "old 25"])
      await flowImports.undo(org, 1)
      expect(await stored()).toEqual(["new 22", "new 80"])
    })
  })

describe("imports and the holders of addresses", () => {
  it.scopedLive("outlast a restart on SQLite", () =>
    Effect.flatMap(temporaryFile, (filename) => keepsImportsAndHolders(sqliteStorage({ filename })))
  )
})

describeWith(anyPostgres, "imports and the holders of addresses on PostgreSQL", () => {
  const database = usePostgres()
  it.scopedLive("outlast a restart", () =>
    Effect.flatMap(database, (url) => keepsImportsAndHolders(pgStorage({ url })))
  )
})
