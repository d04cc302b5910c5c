import { Array as Arr } from "effect"
import type { Benchmark, Figure } from "../measure.js"
import { Clients } from "./Clients.js"
import { copyOfEightfold } from "./eightfold.js"
import { copyOfEstate, rosterOf } from "./estate.js"
import { heartbeat, org, provision, sync } from "./load.js"
import { type Server, startFirebreak } from "./servers.js"

/** The rest of 4 GiB is for new objects, the database's cache and the bytes of answers. */
const heapMebibytes = 3200

const timedStart = async (folder: string): Promise<readonly [Server, seconds: number]> => {
  const launched = performance.now()
  const server = await startFirebreak(folder, heapMebibytes)
  return [server, (performance.now() - launched) / 1000]
}

/** Eight times the large estate, which makes a million workloads and 100,000 agents, through a day's kinds of work. */
export const million: Benchmark = async ({ workloads: size, keep }) => {
  const folder = await copyOfEightfold(size, keep)
  const [small, smallSeconds] = await timedStart(await copyOfEstate(size, keep))
  await small.process.stop()
  const roster = rosterOf(folder)
  const [server, startSeconds] = await timedStart(folder)
  const clients = new Clients(server)
  const figures: Array<Figure> = []
  const step = async (name: string, work: () => Promise<unknown>): Promise<void> => {
    const began = performance.now()
    await work()
    figures.push({ name, value: (performance.now() - began) / 1000, unit: "s" })
  }
  const sample = roster.agents.filter((_, index) => index % 500 === 0)
  const first = () => heartbeat(clients, Arr.unsafeGet(sample, 0))
  const download = async (): Promise<void> => {
    for (const as of sample) await server.call("/agent/v1/policy", { as })
  }

  await step("The first heartbeat", first)
  await step("A heartbeat of every agent", async () => {
    for (const batch of Arr.chunksOf(roster.agents, 100)) await Promise.all(batch.map((as) => heartbeat(clients, as)))
  })
  await step(`${sample.length} whole policies`, download)
  await step("The ransomware summary", () => server.call(`${org}/reports/risk_summary`))
  await step("A provision that reaches every host", () => provision(clients, 1))
  await step("The first heartbeat after it", first)
  await step("A bulk update of 1,000 that moves ten addresses", () => sync(clients, roster, 3))
  await step(`${sample.length} whole policies after both`, download)
  await step("The first list by hostname", () => server.call(`${org}/workloads?sort=hostname&max_results=100`))
  const [live, peak] = [await server.process.ask("liveMiB"), await server.process.ask("peakMiB")]
  await server.process.stop()

  return [
    { name: "Workloads", value: roster.workloads.length, unit: "" },
    { name: "Agents", value: roster.agents.length, unit: "" },
    { name: "From the command to the first answer", value: startSeconds, unit: "s" },
    { name: "  against an eighth of the workloads", value: startSeconds / smallSeconds, unit: "×", atMost: 8 },
    ...figures,
    { name: "Live memory at the end", value: live, unit: "MiB" },
    { name: "Resident memory at its peak", value: peak, unit: "MiB", atMost: 4096 }
  ]
}
