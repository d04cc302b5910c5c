import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { Array as Arr } from "effect"
import { type Benchmark, median } from "../measure.js"
import { copyOfEstate, rosterOf } from "./estate.js"
import { type Server, startBaseline, startFirebreak } from "./servers.js"

const connections = 32
/** V8 is still compiling during these, on threads whose time counts. */
const warmUpRounds = 3
const workloads = "/api/v2/orgs/1/workloads"

interface Contender {
  readonly server: Server
  readonly requests: number
  readonly path: (serial: number) => string
}

let serial = 0

/** The clock is the server's CPU time, since the client shares the machine and would flatter the slower contender. */
const rateOf = async ({ server, requests, path }: Contender): Promise<number> => {
  const before = await server.process.ask("cpuMicroseconds")
  const end = serial + requests
  await Promise.all(
    Arr.makeBy(connections, async () => {
      while (serial < end) await server.call(path(serial++))
    })
  )
  return (1e6 * requests) / ((await server.process.ask("cpuMicroseconds")) - before)
}

/** Requests over loopback HTTP to the real server, beside two servers that do next to nothing. */
export const http: Benchmark = async ({ workloads: size, keep }) => {
  const folder = await copyOfEstate(size, keep)
  const roster = rosterOf(folder)
  const firebreak = await startFirebreak(folder)
  // Agents that have reported cost more to show than those that have not.
  for (const as of roster.agents) {
    await firebreak.call("/agent/v1/heartbeat", { method: "POST", as, json: { applied_digest: "outdated" } })
  }
  const listed = join(folder, "listed.json")
  writeFileSync(listed, (await firebreak.call(workloads, { keep: true })).text)
  const labels = await firebreak.call("/api/v2/orgs/1/labels?key=app", { keep: true })
  const apps: ReadonlyArray<{ readonly href: string }> = JSON.parse(labels.text)
  const [empty, fastify] = [await startBaseline("empty"), await startBaseline("fastify", listed)]

  const anyWorkload = (n: number): string => `${workloads}/${roster.workloads[(n * 7919) % size]}`
  const anyApp = (n: number): string => `${workloads}?labels=${JSON.stringify([[apps[n % apps.length]?.href]])}`
  const contenders = {
    empty: { server: empty, requests: 3000, path: () => "/" },
    read: { server: firebreak, requests: 3000, path: anyWorkload },
    fastify: { server: fastify, requests: 150, path: () => "/" },
    list: { server: firebreak, requests: 150, path: () => workloads },
    search: { server: firebreak, requests: 32, path: anyApp }
  }
  const rates = new Map<Contender, Array<number>>()
  for (const _ of Arr.range(1, warmUpRounds + 3)) {
    for (const contender of Object.values<Contender>(contenders)) {
      rates.set(contender, [...(rates.get(contender) ?? []), await rateOf(contender)])
    }
  }
  await Promise.all([firebreak, empty, fastify].map(({ process }) => process.stop()))

  const rate = (name: keyof typeof contenders): number => median(rates.get(contenders[name])?.slice(warmUpRounds) ?? [])
  return [
    { name: "An empty HttpApi route", value: rate("empty"), unit: "/s" },
    { name: "An authenticated read of one workload", value: rate("read"), unit: "/s" },
    { name: "  against the empty route", value: rate("read") / rate("empty"), unit: "×", atLeast: 0.5 },
    { name: "Fastify, with JSON.stringify of 500 workloads", value: rate("fastify"), unit: "/s" },
    { name: "A list of the same 500 workloads", value: rate("list"), unit: "/s" },
    { name: "  against Fastify", value: rate("list") / rate("fastify"), unit: "×", atLeast: 1 },
    { name: "A list of 500 by label, of each application in turn", value: rate("search"), unit: "/s" }
  ]
}
