import { Array as Arr } from "effect"
import { type Benchmark, median } from "../measure.js"
import { copyOfEstate, type Credentials, rosterOf } from "./estate.js"
import { type Server, startEmptyRoute, startFastify, startFirebreak } from "./servers.js"

const connections = 32
/** V8 is still compiling during these, on threads whose time counts. */
const warmUpRounds = 3
const workloads = "/api/v2/orgs/1/workloads"

interface Contender {
  readonly server: Server
  readonly as?: Credentials | undefined
  readonly requests: number
  readonly path: (serial: number) => string
}

let serial = 0

/** The clock is the server's CPU time, since the client shares the machine and would flatter the slower contender. */
const rateOf = async ({ server, as, requests, path }: Contender): Promise<number> => {
  const before = await server.process.ask("cpuMicroseconds")
  const end = serial + requests
  await Promise.all(
    Arr.makeBy(connections, async () => {
      while (serial < end) await server.call(path(serial++), { as })
    })
  )
  return (1e6 * requests) / ((await server.process.ask("cpuMicroseconds")) - before)
}

/** The key of a service account that sees the workloads of one environment. */
const scopedKey = async ({ call }: Server): Promise<Credentials> => {
  const [label] = JSON.parse((await call("/api/v2/orgs/1/labels?key=env", { keep: true })).text)
  const permissions = [{ role: { href: "/orgs/1/roles/workload_manager" }, scope: [{ label: { href: label.href } }] }]
  const json = { name: "Scoped", permissions, api_key: { expires_in_seconds: 86_400 } }
  const { text } = await call("/api/v2/orgs/1/service_accounts", { method: "POST", json, keep: true })
  const { auth_username: authUsername, secret } = JSON.parse(text).api_key
  return { authUsername, secret }
}

/** The first page of 100 workloads by hostname, and the last that is full. */
const endPages = async (server: Server, as?: Credentials): Promise<readonly [first: Contender, deep: Contender]> => {
  const first = `${workloads}?sort=hostname&max_results=100`
  let deep = first
  let { next } = await server.call(first, { as })
  while (next !== undefined) {
    const path = `${first}&cursor=${next}`
    next = (await server.call(path, { as })).next
    if (next !== undefined) deep = path
  }
  const contender = (path: string): Contender => ({ server, as, requests: 150, path: () => path })
  return [contender(first), contender(deep)]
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
  const labels = await firebreak.call("/api/v2/orgs/1/labels?key=app", { keep: true })
  const apps: ReadonlyArray<{ readonly href: string }> = JSON.parse(labels.text)
  const [empty, fastify] = [await startEmptyRoute(), await startFastify(firebreak, folder)]

  const anyWorkload = (n: number): string => `${workloads}/${roster.workloads[(n * 7919) % size]}`
  const anyApp = (n: number): string => `${workloads}?labels=${JSON.stringify([[apps[n % apps.length]?.href]])}`
  const [firstPage, deepPage] = await endPages(firebreak)
  const [firstScopedPage, deepScopedPage] = await endPages(firebreak, await scopedKey(firebreak))
  const contenders = {
    firstPage,
    deepPage,
    firstScopedPage,
    deepScopedPage,
    empty: { server: empty, requests: 3000, path: () => "/" },
    read: { server: firebreak, requests: 3000, path: anyWorkload },
    fastify: { server: fastify, requests: 150, path: () => "/" },
    list: { server: firebreak, requests: 150, path: () => workloads },
    search: { server: firebreak, requests: 150, path: anyApp }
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
    { name: "  against the empty route", value: rate("read") / rate("empty"), unit: "×", atLeast: 0.6 },
    { name: "Fastify, with JSON.stringify of 500 workloads", value: rate("fastify"), unit: "/s" },
    { name: "A list of the same 500 workloads", value: rate("list"), unit: "/s" },
    { name: "  against Fastify", value: rate("list") / rate("fastify"), unit: "×", atLeast: 1 },
    { name: "A list of 500 by label, of each application in turn", value: rate("search"), unit: "/s" },
    { name: "  against Fastify", value: rate("search") / rate("fastify"), unit: "×", atLeast: 1 },
    { name: "The first page of 100 by hostname", value: rate("firstPage"), unit: "/s" },
    { name: "  the last page against it", value: rate("deepPage") / rate("firstPage"), unit: "×", atLeast: 0.8 },
    { name: "The same for a caller with a scope", value: rate("firstScopedPage"), unit: "/s" },
    {
      name: "  the last page against it",
      value: rate("deepScopedPage") / rate("firstScopedPage"),
      unit: "×",
      atLeast: 0.8
    }
  ]
}
