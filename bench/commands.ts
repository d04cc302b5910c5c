// Runs the built command against a built server, as a user would.
import { execFile } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { createEngine, type Engine } from "@firebreak/core"
import { pgStorage } from "@firebreak/storage-pg"
import { ownerVariables } from "../packages/cli/src/orgs/ownerVariables.js"
import { postgresBinaries, PostgresServer } from "../test-support/PostgresServer.js"
import { clocks, type Figure } from "./measure.js"
import { Child } from "./scale/Child.js"
import { apiKey, engineOn } from "./scale/estate.js"
import { builtCommand } from "./scale/servers.js"
import type { Vitals } from "./scale/vitals.js"

/** In microseconds. */
export interface Cost {
  readonly wall: number
  readonly cpu: number
}

/** One run of the command, from its start to its exit. Its CPU time includes the server's. */
interface Run extends Cost {
  readonly stdout: string
  readonly peakMiB: number
  readonly serverPeakMiB: number
  /** The longest time for which the server answered nobody else. */
  readonly stallMillis: number
}

export interface Served {
  /** A second engine on the server's database. */
  readonly open: () => Promise<Engine>
  readonly run: (...words: ReadonlyArray<string>) => Promise<Run>
}

export const inScratchFolder = async <A>(use: (folder: string) => Promise<A>): Promise<A> => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-bench-"))
  return use(folder).finally(() => rmSync(folder, { recursive: true }))
}

const runAgainst = async (server: Child<Vitals>, words: ReadonlyArray<string>): Promise<Run> => {
  const sayUsage =
    'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))'
  const url = `http://127.0.0.1:${server.greeting.split(":").at(-1)}`
  const command = ["--import", sayUsage, fileURLToPath(builtCommand), ...words, "--url", url]
  const env = {
    ...process.env,
    [ownerVariables.authUsername]: apiKey.authUsername,
    [ownerVariables.secret]: apiKey.secret
  }
  await server.ask("watchStalls")
  const [idle, start] = [await server.ask("cpuMicroseconds"), clocks.wall()]
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { env, maxBuffer: Infinity })
  const wall = clocks.wall() - start
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split("\n").at(-1) ?? "")
  const cpu = usage.userCPUTime + usage.systemCPUTime + (await server.ask("cpuMicroseconds")) - idle
  const [stallMillis, serverPeakMiB] = [await server.ask("longestStallMillis"), await server.ask("peakMiB")]
  return { wall, cpu, stdout, peakMiB: usage.maxRSS / 1024, serverPeakMiB, stallMillis }
}

type Measure = (served: Served) => Promise<ReadonlyArray<Figure>>

const serving = (database: string, measure: Measure, url?: string): Promise<Array<Figure>> =>
  inScratchFolder(async (folder) => {
    const firstOrg = { name: "Bench", owner: { username: "owner@example.com", apiKey } }
    const open = (): Promise<Engine> =>
      url === undefined ? engineOn(folder) : createEngine({ storage: pgStorage({ url }), firstOrg })
    await (await open()).close()
    const flags = ["--no-tls", "--port", "0", "--data-dir", folder, ...(url ? ["--database", url] : [])]
    const preload = new URL("scale/vitals.ts", import.meta.url)
    const server = await Child.start<Vitals>(builtCommand, ["serve", ...flags], { preload, ready: /listening on/ })
    const figures = await measure({ open, run: (...words) => runAgainst(server, words) }).finally(() => server.stop())
    return figures.map((figure) => ({ ...figure, name: `${database}: ${figure.name}` }))
  })

/** Takes the same figures with a new server on each kind of database, or on those whose names hold `only`. */
export const onEachServer = async (only: string | undefined, measure: Measure): Promise<Array<Figure>> => {
  const figures = "SQLite".includes(only ?? "") ? await serving("SQLite", measure) : []
  if (!"PostgreSQL".includes(only ?? "") || postgresBinaries === undefined) return figures
  const postgres = await PostgresServer.create()
  return [...figures, ...(await serving("PostgreSQL", measure, postgres.url).finally(() => postgres.destroy()))]
}
