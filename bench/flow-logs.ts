import { createReadStream } from "node:fs"
import { join } from "node:path"
import { firstOrg } from "@firebreak/core"
import { writeAwsLog } from "./aws-log.js"
import { type Cost, inScratchFolder, onEachServer, type Served } from "./commands.js"
import { type Benchmark, clocks, type Figure, median } from "./measure.js"

const lines = Number(process.env["FIREBREAK_BENCH_FLOWS"] ?? 10_000_000)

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

const measure = async (log: string, connections: number, { open, run }: Served): Promise<Array<Figure>> => {
  const baselines = [await readAndSplit(log), await readAndSplit(log)]
  const { wall, cpu, peakMiB } = await run("import", "flows", log)
  baselines.push(await readAndSplit(log))
  const bare = (clock: keyof Cost): number => median(baselines.map((cost) => cost[clock]))

  const engine = await open()
  const flows = await engine.flows.search(firstOrg, { startDate: "2000-01-01" }).finally(() => engine.close())
  const stored = flows.reduce((sum, flow) => sum + flow.connections, 0)
  if (stored !== connections) throw new Error(`The log has ${connections} connections, and the server ${stored}`)
  return [
    { name: "Lines imported", value: (lines / wall) * 1e6, unit: "a second" },
    { name: "import flows, against reading and splitting", value: wall / bare("wall"), unit: "×", atMost: 8 },
    { name: "The same in CPU time, the server's included", value: cpu / bare("cpu"), unit: "×", atMost: 8 },
    { name: "Peak memory of the command", value: peakMiB, unit: "MiB", atMost: 500 }
  ]
}

/** `firebreak import flows` of a large AWS log into a real server, on each database. */
export const flowLogs: Benchmark = ({ only }) =>
  inScratchFolder(async (folder) => {
    const log = join(folder, "vpc.log")
    const connections = await writeAwsLog(log, lines)
    return onEachServer(only, (served) => measure(log, connections, served))
  })
