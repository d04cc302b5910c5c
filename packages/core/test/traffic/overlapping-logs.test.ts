import { describe, expect, it } from "vitest"
import { org, refusal, start } from "../fixtures.js"

const yesterday = Math.floor(Date.now() / 1000) - 86_400
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index)
const dated = (from, to) =>
  ["time,src,dst,port,proto", ...range(from, to).map((n) => `${yesterday + n},10.0.0.1,10.0.0.2,${n},6`)].join("\n")
const undated = (ports) => ports.map((port) => `10.0.0.1,10.0.0.2,${port},6\n`).join("")

const startImporting = async () => {
  const { flowImports, flows } = await start()
  return {
    run: (files, options = {}) =>
      flowImports.importLogs(org, { logs: Object.entries(files).map(([name, text]) => ({ name, text })), ...options }),
    stored: async () =>
      (await flows.search(org, { startDate: "2001-01-01" })).reduce((sum, { connections }) => sum + connections, 0)
  }
}

describe("a file that holds records of another", () => {
  it.each([
    ["a later export", dated(100, 600), dated(550, 900), /lines \d+ and 51/],
    ["an earlier export", dated(100, 600), dated(1, 120), /lines 101 and \d+/],
    ["a part", dated(100, 600), dated(300, 330), /lines/],
    ["the same log in another layout", dated(1, 9), dated(1, 9).replaceAll(",", ";"), /lines 2 and 9/],
    ["a short file that was edited", undated([1, 2, 3]), undated([9, 2, 3]), /lines 2 and 3/]
  ])("is refused, unless that is allowed: %s", async (_, first, second, lines) => {
    const { run, stored } = await startImporting()
    expect((await refusal(run({ a: first, b: second }))).message).toMatch(/^b has records of a, such as/)
    await run({ a: first })
    const before = await stored()
    const { message } = await refusal(run({ b: second }))
    expect(message).toMatch(/^b has records of a of import 1, such as line.*twice/)
    expect(message).toMatch(lines)
    expect(await stored()).toBe(before)
    expect(await run({ b: second }, { allowOverlap: true })).toMatchObject({
      imported: { id: 2 },
      overlaps: [{ file: "b", sharesWith: "a", importId: 1, isCertain: true }]
    })
  })

  it("is imported with a note where one row of a second may just look alike", async () => {
    const { run } = await startImporting()
    expect(await run({ a: dated(1, 10), b: dated(9, 20) })).toMatchObject({
      imported: { id: 1 },
      overlaps: [{ file: "b", sharesWith: "a", firstLine: 2, isCertain: false }]
    })
  })

  it("is not the next part of a log, nor one that has grown by rows that it had", async () => {
    const { run, stored } = await startImporting()
    await run({ a: dated(1, 100), sheet: undated([1, 2]) })
    expect((await run({ b: dated(100, 200), sheet: undated([1, 2, 1, 2]) })).overlaps).toEqual([])
    expect(await stored()).toBe(203)
  })
})
