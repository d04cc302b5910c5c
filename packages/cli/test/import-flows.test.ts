import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { firebreak, Server } from "../../../test-support/command.js"
import { scratchFolder } from "../../../test-support/folder.js"
import { expectRefusal } from "./support/refusal.js"

const header =
  "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status\n"
const anHourAgo = Math.floor(Date.now() / 1000) - 3600

/** A request to a port, and its reply. */
const exchange = (port, start = anHourAgo) =>
  [`10.0.0.1 10.0.0.2 50000 ${port}`, `10.0.0.2 10.0.0.1 ${port} 50000`]
    .map((ends) => `2 123456789012 eni-1 ${ends} 6 5 500 ${start} ${start + 30} ACCEPT OK\n`)
    .join("")

const noData = `2 123456789012 eni-1 - - - - - - - ${anHourAgo} ${anHourAgo} - NODATA\n`

const anything = { include: [], exclude: [] }
const search = { sources: anything, destinations: anything, services: anything, policy_decisions: [] }

describe("firebreak import flows", () => {
  it("imports a folder, then only what it has gained, and is listed, backed up and undone", async () => {
    const cwd = scratchFolder()
    const write = (name, content) => writeFileSync(join(cwd, name), content)
    let server = await Server.start([], { cwd })
    const ask = (...args) => firebreak(["import", ...args, "--url", server.url], { cwd })
    const stored = async () =>
      (await server.ok("POST", "/orgs/1/traffic_flows/traffic_analysis_queries", search))
        .map(({ service, num_connections }) => `${service.port} ×${num_connections}`)
        .sort()
    mkdirSync(join(cwd, "logs/01"), { recursive: true })
    write("logs/01/a.log.gz", gzipSync(header + exchange(5432) + noData))
    write("logs/live.log", header + exchange(22))
    write("logs/.DS_Store", "\0\0")
    symlinkSync("..", join(cwd, "logs/01/up"))

    expect(await ask("flows", "logs")).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(
        /^Import 1 stored 2 flows from 2 files \(aws\).*\nSkipped.*\n +1 +logs\/01\/a.log.gz:4 is a NODATA/
      )
    })
    write("logs/unpacked.log", header + exchange(5432) + noData)
    write("logs/utf16.log", Buffer.from(`\uFEFF${header}${exchange(25)}`, "utf16le"))
    appendFileSync(join(cwd, "logs/live.log"), exchange(443))
    expect(JSON.parse((await ask("flows", "logs", "--json")).stdout)).toMatchObject({
      import: { href: "/orgs/1/traffic_flows/imports/2", num_flows: 2, status: "complete" },
      repeats: [{ has_grown: false }, { file: "logs/live.log", has_grown: true }, { same_as: "logs/01/a.log.gz" }]
    })
    expect(await stored()).toEqual(["22 ×1", "25 ×1", "443 ×1", "5432 ×1"])

    await server.stop()
    expect(await firebreak(["backup", "saved"], { cwd })).toMatchObject({ code: 0 })
    expect(await firebreak(["restore", "saved", "--data-dir", "restored"], { cwd })).toMatchObject({ code: 0 })
    server = await Server.start(["--data-dir", "restored", "--no-tls"], { cwd })
    expect((await ask("flows", "logs")).stdout).toContain("There are no new connections to import.")
    expect((await ask("list")).stdout).toMatch(/\n +1 +complete +2 +1 .* logs\/01\/a.log.gz and 1 more\n +2 +complete/)
    expect((await ask("undo", "2", "--dry-run")).stdout).toContain("It would undo")
    expect((await ask("undo", "2")).stdout).toContain("Undone")
    expect(await stored()).toEqual(["22 ×1", "5432 ×1"])
    expectRefusal(await ask("undo", "2"), /404/)

    write("cut.gz", gzipSync(header + exchange(80)).subarray(0, -12))
    expectRefusal(await ask("flows", "logs", "cut.gz"), /cut.gz is a damaged gzip file: unexpected end of file/)
    expect(await stored()).toHaveLength(2)
  })

  it("shows a log's connections without a server, as the upload route takes them", async () => {
    const cwd = scratchFolder()
    writeFileSync(join(cwd, "old.log"), header + exchange(5432, 1_600_000_000) + noData)
    const tried = await firebreak(["import", "flows", "old.log", "--dry-run", "--json"], { cwd, env: {} })
    expect(tried).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/would fail, since all are older than the 90 days/)
    })
    const { connections, ...rest } = JSON.parse(tried.stdout)
    expect(rest).toEqual({
      format: "aws",
      skipped: [{ reason: expect.stringContaining("NODATA"), count: 1, file: "old.log", first_line: 4 }]
    })
    expect(connections).toMatchObject([
      {
        dst: { ip: "10.0.0.2" },
        service: { port: 5432 },
        num_connections: 1,
        timestamp_range: { first_detected: "2020-09-13T12:26:40Z" }
      }
    ])

    // A repeated header holds no names, for which a server would be asked.
    writeFileSync(join(cwd, "joined.log"), header + exchange(22) + header + exchange(25))
    expect(await firebreak(["import", "flows", "joined.log", "--dry-run"], { cwd, env: {} })).toMatchObject({
      stdout: expect.stringMatching(/^Found 2 flows in 1 file \(aws\)[^]*10.0.0.1 +10.0.0.2 +tcp\/25 +1 +allowed/),
      stderr: ""
    })

    const server = await Server.start([], { cwd })
    const undated = connections.map((flow) => ({ ...flow, timestamp_range: undefined }))
    expect(await server.ok("POST", "/orgs/1/agents/bulk_traffic_flows", undated)).toMatchObject({ num_flows_failed: 0 })
    const ask = (...args) => firebreak(["import", "flows", ...args, "--url", server.url], { cwd })
    expectRefusal(await ask("old.log"), /old.log holds only connections that are older than the 90 days.*2020-09-13/)
    expectRefusal(await ask("missing.log"), /Cannot read missing.log: no such file/)
    expectRefusal(await ask("old.log", "--format", "netflow"), /--format must be one of aws, /)
  })
})
