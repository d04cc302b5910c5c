import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { logFileLimits } from "../../src/traffic/imports/files.js"
import { org, start } from "../fixtures.js"

const ago = (days) => new Date(Date.now() - days * 86_400_000).toISOString()
const yesterday = ago(1)
const log = (from, to, time = yesterday) =>
  "time,src_ip,dst_ip,port,proto\n" +
  Array.from({ length: to - from }, (_, index) => `${time},10.0.0.1,10.0.0.2,${from + index},tcp\n`).join("")

const startImporting = async () => {
  const engine = await start()
  const run = (files, options = {}) =>
    engine.flowImports.importFiles(org, {
      files: Object.entries<string | Buffer>(files).map(([name, content]) => ({ name, content: Buffer.from(content) })),
      ...options
    })
  const dry = (content, map = {}) =>
    run({ "a.csv": content }, { dryRun: true, map: Object.entries(map).map(([column, field]) => ({ column, field })) })
  const stored = async () => (await engine.flows.search(org, { startDate: "2001-01-01" })).length
  return { ...engine, run, dry, stored }
}

const columnsOf = ({ files }) => files[0].columns.map(({ heading, field }) => `${heading}=${field}`).join(" ")
const flowsOf = ({ examples }) => examples.map(({ src, dst, service }) => `${src.ip}>${dst.ip}:${service.port}`)

describe("an import of flow logs from their files", () => {
  it("stores what its dry run foretold, once in whatever encoding, with its events, and is undone", async () => {
    const { run, dry, stored, flowImports, events } = await startImporting()
    const text = `${log(1, 4)}${ago(365)},10.0.0.1,10.0.0.2,9,tcp\nnonsense\n`
    const foretold = await dry(gzipSync(text))
    expect(foretold).toMatchObject({ imported: null, refusal: null, numFlows: 3, formats: ["csv"] })
    expect(foretold.skipped.map(({ firstLine }) => firstLine).sort()).toEqual([5, 6])
    expect(columnsOf(foretold)).toBe(
      "time=first_seen src_ip=source dst_ip=destination port=destination_port proto=protocol"
    )
    expect([await stored(), await flowImports.list(org)]).toEqual([0, []])

    const { imported, ...rest } = await run({ "a.csv": gzipSync(text) })
    expect({ ...rest, imported: null }).toEqual(foretold)
    const joined = Buffer.concat([gzipSync(text.slice(0, 50)), gzipSync(text.slice(50))])
    for (const same of [text, joined, Buffer.from(`\uFEFF${text}`, "utf16le")]) {
      expect(await run({ b: same })).toMatchObject({
        imported: null,
        numFlows: 0,
        repeats: [{ importId: imported.id }]
      })
    }
    expect(await stored()).toBe(3)
    await flowImports.undo(org, imported.id)
    expect(await stored()).toBe(0)
    expect(
      JSON.stringify(await events.list(org))
        .match(/flow_import\.\w+/g)
        .sort()
    ).toEqual(["complete", "create", "undo"].map((step) => `flow_import.${step}`))
  })

  it("shows the columns of a header that it does not understand, and reads them as a map says", async () => {
    const { dry } = await startImporting()
    const text = "Export vom Montag\n\nNr;Quelle;Ziel;Dienst;Protocol\n1;10.0.0.1;10.0.0.2;443;tcp\n"
    const unread = await dry(text, { quelle: "source" })
    expect(unread.refusal).toMatch(/^a.csv has no column for the destination/)
    expect(columnsOf(unread)).toBe("Nr=null Quelle=source Ziel=null Dienst=null Protocol=protocol")
    const map = { quelle: "source", Ziel: "destination", Dienst: "destination_port" }
    expect(flowsOf(await dry(text, map))).toEqual(["10.0.0.1>10.0.0.2:443"])

    const detailed = "src_ip,dst_ip,port,proto,service,packets\n10.0.0.1,10.0.0.2,443,tcp,https,9\n"
    expect(columnsOf(await dry(detailed))).toMatch(/ service=null packets=other$/)

    const natted = "src_ip,dst_ip,port,proto,real\n10.0.0.1,10.0.0.2,443,tcp,10.0.0.9\n"
    const corrected = await dry(natted, { real: "source" })
    expect(flowsOf(corrected)).toEqual(["10.0.0.9>10.0.0.2:443"])
    expect(columnsOf(corrected)).toMatch(/^src_ip=null .* real=source$/)
    expect(flowsOf(await dry(natted, { src_ip: "destination", dst_ip: "source" }))).toEqual(["10.0.0.2>10.0.0.1:443"])
    expect((await dry(natted, { port: "ignore" })).refusal).toMatch(/has no column for the destination port/)
    expect((await dry(natted, { real: "source", src_ip: "source" })).refusal).toMatch(/two columns that are mapped/)
    expect((await dry(gzipSync(natted).subarray(0, 20), { real: "source" })).refusal).toMatch(/damaged gzip/)
    await expect(dry(natted, { rael: "source" })).rejects.toThrow(/names the column "rael"/)
    await expect(dry(natted, { real: "source", Real: "ignore" })).rejects.toThrow(/"Real" twice/)
  })

  it("refuses what its dry run says it will, and stores nothing", async () => {
    const { run, dry, stored } = await startImporting()
    await run({ first: log(1, 40) })
    const flipped = gzipSync(log(100, 110), { level: 0 })
    flipped[60] ^= 1
    const mebibyte = gzipSync(Buffer.alloc(2 ** 20, "\n"))
    const cases = [
      [log(100, 102, ago(365)), /holds only connections that are older/],
      [log(20, 60), /has records of first of import 1/],
      [gzipSync(log(100, 110)).subarray(0, -9), /a.csv is a damaged gzip file/],
      [flipped, /a.csv is a damaged gzip file/]
    ] as const
    for (const [content, cause] of cases) {
      expect((await dry(content)).refusal).toMatch(cause)
      await expect(run({ "a.csv": content })).rejects.toThrow(cause)
    }
    await expect(run({ a: Buffer.alloc(logFileLimits.fileBytes), b: "x" })).rejects.toThrow(
      /23 MiB.*firebreak import flows/
    )
    const half = Buffer.concat(Array(65).fill(mebibyte))
    await expect(run({ a: half, b: half })).rejects.toThrow(/128 MiB once unpacked.*firebreak import flows/)
    expect(await stored()).toBe(39)
  })

  it("refuses more flows than it may hold", async () => {
    const { run, stored } = await startImporting()
    const lines = Array.from(
      { length: logFileLimits.flows + 1 },
      (_, n) => `10.0.0.1,10.1.0.${n % 250},${1 + Math.floor(n / 250)},6`
    )
    await expect(run({ a: lines.join("\n") })).rejects.toThrow(/200,000 flows.*firebreak import flows/)
    expect(await stored()).toBe(0)
  })
})
