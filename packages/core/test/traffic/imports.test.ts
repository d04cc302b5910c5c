import { createDouble } from "@firebreak/testing"
import { Context, Effect } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { FlowStore } from "../../src/base/storage/FlowStore.js"
import { StorageError } from "../../src/index.js"
import { FlowImports } from "../../src/traffic/imports/FlowImports.js"
import { importLimits } from "../../src/traffic/imports/model.js"
import { inside, org, refusal, sharedPorts, start } from "../fixtures.js"

const header = "time,src_ip,dst_ip,port,proto\n"
const ago = (days) => new Date(Date.now() - days * 86_400_000).toISOString()
const [yesterday, lastYear] = [ago(1), ago(365)]
const lines = (from, to, time = yesterday) =>
  Array.from({ length: to - from }, (_, index) => `${time},10.0.0.1,10.0.0.2,${from + index},tcp\n`).join("")
const log = (from, to) => header + lines(from, to)

/** An engine whose flow store can be made to fail, before or after it has stored a batch. */
const startImporting = async () => {
  const ports = sharedPorts()
  const real = Context.get(ports, FlowStore)
  const faults = { batches: 0, failAt: 0, isStored: false, failsForgetting: false }
  const broken = Effect.fail(new StorageError({ message: "The disk is full" }))
  const record = (...args) =>
    Effect.suspend(() => {
      if (++faults.batches !== faults.failAt) return real.record(...args)
      return faults.isStored ? Effect.zipRight(real.record(...args), broken) : broken
    })
  const forget = (...args) => (faults.failsForgetting ? broken : real.forget(...args))
  const engine = await start(Context.add(ports, FlowStore, { ...real, record, forget }))
  return {
    ...engine,
    faults,
    run: (files, options = {}) =>
      engine.flowImports.importLogs(org, {
        logs: Object.entries(files).map(([name, text]) => ({ name, text })),
        ...options
      }),
    statuses: async () => (await engine.flowImports.list(org)).map(({ id, status }) => `${id} ${status}`),
    /** The kinds of flow, and the connections of them all. */
    stored: async () => {
      const rows = await engine.flows.search(org, { startDate: "2001-01-01" })
      return [rows.length, rows.reduce((sum, { connections }) => sum + connections, 0)]
    }
  }
}

describe("an import of flow logs", () => {
  it("stores their connections, is audited, and is undone without touching other flows", async () => {
    const { run, stored, statuses, flows, flowImports, events } = await startImporting()
    await flows.uploadCsv(org, log(1, 2))
    const { imported } = await run({ "a.csv": log(1, 4), "b.csv": log(4, 6) })
    expect(imported).toMatchObject({
      id: 1,
      name: "a.csv",
      numFiles: 2,
      numFlows: 5,
      formats: ["csv"],
      status: "complete"
    })
    expect(await stored()).toEqual([5, 6])

    await flowImports.undo(org, 1)
    expect([await stored(), await statuses()]).toEqual([[1, 1], []])
    const types = (await events.list(org)).items
      .map(({ type }) => type)
      .filter((type) => type.startsWith("flow_import"))
    expect(types.sort()).toEqual(["flow_import.complete", "flow_import.create", "flow_import.undo"])
    expect((await run({ "a.csv": log(1, 4) })).imported).toMatchObject({ id: 2, numFlows: 3 })
  })

  it("counts a file once, under any name and in any company", async () => {
    const { run, stored } = await startImporting()
    const first = await run({ "a.csv": log(1, 4), "copy.csv": log(1, 4) })
    expect(first.repeats).toEqual([{ file: "copy.csv", sameAs: "a.csv", importId: null, hasGrown: false }])
    expect(await run({ "renamed.csv": log(1, 4) })).toMatchObject({ imported: null, repeats: [{ importId: 1 }] })
    expect((await run({ "a.csv": log(1, 4), "b.csv": log(4, 6) })).imported).toMatchObject({
      name: "b.csv",
      numFlows: 2
    })
    expect(await stored()).toEqual([5, 5])
  })

  it("counts a file once when two runs have it at the same time", async () => {
    const { run, stored } = await startImporting()
    const files = { "a.csv": log(1, 4) }
    const outcomes = await Promise.allSettled([
      run(files),
      run(files),
      run({ ...files, "b.csv": header + lines(1, 1) })
    ])
    expect(outcomes.map(({ status }) => status)).toContain("fulfilled")
    expect(await stored()).toEqual([3, 3])
  })

  it.each([
    ["a short log", 3, (text) => text],
    ["a long log", 2000, (text) => text],
    ["a log whose last line had no end", 3, (text) => text.trimEnd()],
    ["a log whose lines end in CR", 200, (text) => text.replaceAll("\n", "\r")]
  ])("takes only the new lines of %s that has grown", async (_, size, written) => {
    const { run, stored, flowImports } = await startImporting()
    for (const times of [1, 2, 3]) {
      const { imported, repeats } = await run({ "conn.log": written(log(1, 1 + times * size)) })
      expect(imported.numFlows).toBe(size)
      expect(repeats).toMatchObject(times === 1 ? [] : [{ importId: times - 1, hasGrown: true }])
    }
    expect(await stored()).toEqual([3 * size, 3 * size])
    expect((await refusal(flowImports.undo(org, 2))).message).toMatch(/Import 3 goes on with a log of this one/)
  })

  it("does not take every file for the growth of one that was a mere header", async () => {
    const { run, flowImports } = await startImporting()
    await run({ "empty.csv": header, "a.csv": log(1, 2) })
    expect((await run({ "b.csv": log(2, 3) })).repeats).toEqual([])
    await flowImports.undo(org, 1)
  })

  it.each([
    ["shorter", log(1, 200)],
    ["edited", log(1, 200) + lines(1000, 1300)]
  ])("refuses a %s copy of a file, whose first records it has", async (_, text) => {
    const { run, stored } = await startImporting()
    await run({ "a.csv": log(1, 301) })
    expect((await refusal(run({ "b.csv": text }))).message).toMatch(/^b.csv begins as a.csv of import 1 does.*twice/)
    expect(await stored()).toEqual([300, 300])
  })

  it.each([
    [{ "a.csv": log(1, 6001), "notes.txt": "Dear diary\n" }, {}, /^notes.txt is not a flow log/],
    [{ "a.csv": log(1, 4) }, { format: "gcp" }, /^a.csv is not JSON/],
    [
      { "old.csv": header + lines(1, 4, lastYear) },
      {},
      /^old.csv holds only connections that are older than the 90 days/
    ],
    [{}, {}, /^logs must be/]
  ])("fails with the cause before anything is stored: %#", async (files, options, cause) => {
    const { run, stored, statuses } = await startImporting()
    expect((await refusal(run(files, options))).message).toMatch(cause)
    expect([await stored(), await statuses()]).toEqual([[0, 0], []])
  })

  it("shows the connections of a log however old, and stores none", async () => {
    const { flowImports, stored } = await startImporting()
    const logs = [{ name: "old.csv", text: `${header}${lines(22, 23, lastYear)}nonsense\n` }]
    expect(await flowImports.readLogs(org, { logs })).toMatchObject({
      formats: ["csv"],
      connections: [{ src: { ip: "10.0.0.1" }, dst: { ip: "10.0.0.2" }, service: { proto: 6, port: 22 } }],
      skipped: [{ count: 1, file: "old.csv", firstLine: 3 }]
    })
    expect(await stored()).toEqual([0, 0])
  })

  it("counts what the reader, retention and the server leave out, each with its first line", async () => {
    const { run, trafficCollector, flowImports } = await startImporting()
    await trafficCollector.create(org, { transmission: "unicast", action: "drop", target: { proto: 6, dstPort: 22 } })
    const rest =
      lines(30, 32, lastYear) + lines(21, 23) + lines(40, 43, ago(-5)) + `${yesterday},10.0.0.1,10.0.0.2,x,tcp\n`
    const { imported, skipped } = await run({ "a.csv": log(1, 2), "b.csv": header + rest })
    expect(
      skipped.map(({ count, file, firstLine, reason }) => `${count} ${file}:${firstLine} ${reason}`).sort()
    ).toEqual([
      "1 b.csv:5 is dropped by a filter of the traffic collector",
      expect.stringMatching(/^1 b.csv:9 has .*port/),
      "2 b.csv:2 is older than the 90 days for which flows are kept",
      "3 b.csv:6 has a time that is more than a day ahead of the server's clock"
    ])
    expect(await flowImports.get(org, imported.id)).toMatchObject({ numFlows: 2, skipped })
  })

  it("finds the ends that are given by name among the workloads, in every file", async () => {
    const { run, workload, flows } = await startImporting()
    for (const [index, name] of ["web", "db", "mail"].entries())
      await workload([], `10.0.0.${index + 1}`, { hostname: `${name}.example.com` })
    const { skipped } = await run({
      "a.csv": "src,dst,port,proto\nWEB,db,5432,6\n",
      "b.csv": "src,dst,port,proto\nweb,mail,25,6\nweb,nobody,1,6\n"
    })
    expect((await flows.search(org)).map(({ destination, port }) => `${destination.ip} ${port}`).sort()).toEqual([
      "10.0.0.2 5432",
      "10.0.0.3 25"
    ])
    expect(skipped).toMatchObject([{ count: 1, file: "b.csv", firstLine: 3 }])
  })

  it("is for those who may upload flows", async () => {
    const { asRole } = await startImporting()
    const logs = [{ name: "a.csv", text: log(1, 2) }]
    expect(await refusal(asRole("read_only").flowImports.importLogs(org, { logs }))).toMatchObject({
      _tag: "Forbidden"
    })
    expect((await asRole("admin").flowImports.importLogs(org, { logs })).imported.createdBy).toEqual({
      type: "user",
      id: 7
    })
  })

  it("expires with its flows", async () => {
    const { engine, advance, close } = await createDouble()
    onTestFinished(close)
    const logs = [{ name: "a.csv", text: "10.0.0.1,10.0.0.2,22,6\n" }]
    await engine.flowImports.importLogs(org, { logs })
    await advance("89 days", { step: "89 days" })
    expect((await engine.flowImports.importLogs(org, { logs })).imported).toBeNull()
    await advance("3 days", { step: "1 days" })
    expect(await engine.flowImports.list(org)).toEqual([])
    expect((await engine.flowImports.importLogs(org, { logs })).imported).toMatchObject({ id: 2, numFlows: 1 })
  })
})

describe("an import that was cut short", () => {
  const size = 2 * importLimits.batchFlows + 1
  const files = { "big.csv": log(1, 1 + size) }

  const interrupted = async (isStored = false) => {
    const importing = await startImporting()
    Object.assign(importing.faults, { failAt: 2, isStored })
    expect((await refusal(importing.run(files))).message).toBe("The disk is full")
    expect(await importing.statuses()).toEqual(["1 unfinished"])
    return importing
  }

  it.each([false, true])("resumes at the batch that failed, stored or not (%s)", async (isStored) => {
    const { run, stored, faults } = await interrupted(isStored)
    expect(await run(files)).toMatchObject({ isResumed: true, imported: { id: 1, status: "complete", numFlows: size } })
    expect([faults.batches, await stored()]).toEqual([4, [size, size]])
  })

  it("gives way to a run that has more", async () => {
    const { run, stored, statuses } = await interrupted()
    expect(await run({ "a.csv": log(60_000, 60_001), ...files })).toMatchObject({ isResumed: false, replaced: [1] })
    expect([await statuses(), await stored()]).toEqual([["2 complete"], [size + 1, size + 1]])
  })

  it("takes batches only in order, and none once its undoing has begun, which the next run finishes", async () => {
    const importing = await interrupted()
    const { run, stored, statuses, faults, flowImports } = importing
    const send = (number) =>
      inside(
        importing,
        Effect.flatMap(FlowImports, ({ addBatch }) =>
          Effect.flip(addBatch(org, 1, { number, flows: [], files: [], lines: [] }))
        )
      )
    expect((await send(3)).message).toBe("number must be at most 2")
    faults.failsForgetting = true
    await refusal(flowImports.undo(org, 1))
    expect([await statuses(), (await send(2)).message]).toEqual([["1 undoing"], "The import is being undone"])
    faults.failsForgetting = false
    expect(await run(files)).toMatchObject({ replaced: [1], imported: { id: 2 } })
    expect(await stored()).toEqual([size, size])
  })
})
