import { execFile } from "node:child_process"
import { createReadStream, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { createEngine, firstOrg } from "@firebreak/core"
import { pgStorage } from "@firebreak/storage-pg"
import { ownerVariables } from "../packages/cli/src/serve/firstStart.js"
import { postgresBinaries, PostgresServer } from "../test-support/PostgresServer.js"
import { writeAwsLog } from "./aws-log.js"
import { type Benchmark, clocks, type Figure, median } from "./measure.js"
import { Child } from "./scale/Child.js"
import { apiKey, engineOn } from "./scale/estate.js"
import { builtCommand } from "./scale/servers.js"
import type { Vitals } from "./scale/vitals.js"

const lines = Number(process.env["FIREBREAK_BENCH_FLOWS"] ?? 10_000_000)

interface Cost {
  readonly wall: number
  readonly cpu: number
}

/** The least that any reader of the log has to do. */
const readAndSplit = async (log: string): Promise<Cost> => {
  const [wall, cpu] = [clocks.wall(), clocks.cpu()]
  let [rest, cells] = ["", 0]
  for await (const piece of createReadStream(log, "utf8")) {
    const whole = (rest + piece).split("\n")
    rest = whole.pop() ?? ""
    for (const line of whole) cells += line.split(" ").length
  }
  if (cells < 14 * lines) throw new Error("The log is shorter than it should be")
  return { wall: clocks.wall() - wall, cpu: clocks.cpu() - cpu }
}

/** Runs the command as a user would, from its start to its exit. */
const runImport = async (log: string, url: string): Promise<Cost & { readonly peakMiB: number }> => {
  const sayUsage =
    'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))'
  const command = ["--import", sayUsage, fileURLToPath(builtCommand), "import", "flows", log, "--url", url]
  const env = {
    ...process.env,
    [ownerVariables.authUsername]: apiKey.authUsername,
    [ownerVariables.secret]: apiKey.secret
  }
  const start = clocks.wall()
  const { stderr } = await promisify(execFile)(process.execPath, command, { env })
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split("\n").at(-1) ?? "")
  return { wall: clocks.wall() - start, cpu: usage.userCPUTime + usage.systemCPUTime, peakMiB: usage.maxRSS / 1024 }
}

const measure = async (
  log: string,
  connections: number,
  folder: string,
  postgresUrl?: string
): Promise<Array<Figure>> => {
  const engine = await (postgresUrl === undefined
    ? engineOn(folder)
    : createEngine({
        storage: pgStorage({ url: postgresUrl }),
        firstOrg: { name: "Bench", owner: { username: "owner@example.com", apiKey } }
      }))
  const flags = ["--no-tls", "--port", "0", "--data-dir", folder, ...(postgresUrl ? ["--database", postgresUrl] : [])]
  const preload = new URL("scale/vitals.ts", import.meta.url)
  const server = await Child.start<Vitals>(builtCommand, ["serve", ...flags], { preload, ready: /listening on/ })
  try {
    const baselines = [await readAndSplit(log), await readAndSplit(log)]
    const idle = await server.ask("cpuMicroseconds")
    const { wall, cpu, peakMiB } = await runImport(log, `http://127.0.0.1:${server.greeting.split(":").at(-1)}`)
    const serverCpu = (await server.ask("cpuMicroseconds")) - idle
    baselines.push(await readAndSplit(log))
    const bare = (clock: keyof Cost): number => median(baselines.map((cost) => cost[clock]))

    const flows = await engine.flows.search(firstOrg, { startDate: "2000-01-01" })
    const stored = flows.reduce((sum, flow) => sum + flow.connections, 0)
    if (stored !== connections) throw new Error(`The log has ${connections} connections, and the server ${stored}`)
    return [
      { name: "Lines imported", value: (lines / wall) * 1e6, unit: "a second" },
      { name: "import flows, against reading and splitting", value: wall / bare("wall"), unit: "×", atMost: 8 },
      {
        name: "The same in CPU time, the server's included",
        value: (cpu + serverCpu) / bare("cpu"),
        unit: "×",
        atMost: 8
      },
      { name: "Peak memory of the command", value: peakMiB, unit: "MiB", atMost: 500 }
    ]
  } finally {
    await server.stop()
    await engine.close()
  }
}

/** `firebreak import flows` of a large AWS log into a real server, on each database. */
export const flowLogs: Benchmark = async ({ only = "" }) => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-bench-"))
  const figures: Array<Figure> = []
  const add = (database: string, measured: ReadonlyArray<Figure>): void =>
    void figures.push(...measured.map((figure) => ({ ...figure, name: `${database}: ${figure.name}` })))
  try {
    const log = join(folder, "vpc.log")
    const connections = await writeAwsLog(log, lines)
    const run = (url?: string): Promise<Array<Figure>> =>
      measure(log, connections, mkdtempSync(join(folder, "data-")), url)
    if ("SQLite".includes(only)) add("SQLite", await run())
    if ("PostgreSQL".includes(only) && postgresBinaries !== undefined) {
      const postgres = await PostgresServer.create()
      add("PostgreSQL", await run(postgres.url).finally(() => postgres.destroy()))
    }
    return figures
  } finally {
    rmSync(folder, { recursive: true })
  }
}
