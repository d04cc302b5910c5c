import { setTimeout as sleep } from "node:timers/promises"
import { Array as Arr } from "effect"
import { type Benchmark, clocks, type Figure, median, race } from "../measure.js"
import { Clients } from "./Clients.js"
import { copyOfEstate, type Credentials, referenceOf, type Roster, rosterOf } from "./estate.js"
import { type Server, startFastify, startFirebreak } from "./servers.js"

export const org = "/api/v2/orgs/1"

/** This is what the server asks for. In a shorter run the agents hurry, so that each is heard. */
const heartbeatSeconds = 300
const provisionSeconds = 60
const bulkSeconds = 20

export const heartbeat = (clients: Clients, as: Credentials): Promise<string> =>
  clients.call("heartbeat", "/agent/v1/heartbeat", {
    method: "POST",
    as,
    json: { applied_digest: clients.held.get(as) }
  })

/** Changes the rule that opens SSH on every host, so that every policy changes but those of idle hosts. */
export const provision = async (clients: Clients, number: number): Promise<void> => {
  const [{ rules }] = JSON.parse(await clients.call("query", `${org}/sec_policy/draft/rule_sets?name=Administration`))
  const json = { ingress_services: [22, 2000 + number].map((port) => ({ proto: 6, port })) }
  await clients.call("rule", `/api/v2${rules[0].href}`, { method: "PUT", json })
  await clients.call("provision", `${org}/sec_policy`, {
    method: "POST",
    json: { update_description: `Round ${number}` }
  })
}

/** An inventory sync, which rewrites 1,000 workloads. Every third also moves ten of them to another address. */
export const sync = async (clients: Clients, { workloads }: Roster, number: number): Promise<void> => {
  const json = Arr.makeBy(Math.min(1000, workloads.length), (offset) => ({
    external_data_set: "cmdb",
    external_data_reference: referenceOf((number * 1000 + offset) % workloads.length),
    description: `Synchronised in round ${number}`,
    ...(number % 3 === 0 &&
      offset % 100 === 1 && {
        interfaces: [{ name: "eth0", address: `172.16.${number % 256}.${(offset - 1) / 50}` }]
      })
  }))
  const text = await clients.call("bulk", `${org}/workloads/bulk_update`, { method: "PUT", json })
  if (text.includes('"errors"')) throw new Error(`A bulk update refused an item: ${text.slice(0, 500)}`)
}

const queries = [
  "workloads",
  "workloads?hostname=app7-db",
  "workloads?managed=true&enforcement_mode=full",
  "vens",
  "events?max_results=100",
  "sec_policy/active/rule_sets?max_results=20",
  "sec_policy/pending",
  "labels?usage=true"
]

/** The waiting agents whose policy is not the one that a heartbeat names. */
const outdated = async (clients: Clients, agents: ReadonlyArray<Credentials>): Promise<Array<Credentials>> => {
  const found: Array<Credentials> = []
  for (const as of agents)
    if (JSON.parse(await heartbeat(clients, as)).policy_digest !== clients.held.get(as)) found.push(as)
  return found
}

/** The yardstick for waits: the median time in which an idle Fastify sends 500 workloads to one client. */
const fastifyListMillis = async (firebreak: Server, folder: string): Promise<number> => {
  const fastify = await startFastify(firebreak, folder)
  const costOf = await race({ list: () => fastify.call("/").then(() => 1) }, { rounds: 300, clock: clocks.wall })
  await fastify.process.stop()
  return costOf("list") / 1000
}

/** Has a fifth of the agents wait for policy, and gives those. */
export const startWaiting = async (
  clients: Clients,
  agents: ReadonlyArray<Credentials>
): Promise<Array<Credentials>> => {
  const waiting = agents.filter((_, index) => index % 5 === 0)
  // One in ten is a simple agent, which takes each policy whole.
  for (const [index, as] of waiting.entries()) if (index % 10 > 0) clients.heldSets.set(as, [])
  for (const batch of Arr.chunksOf(waiting, 50)) {
    await Promise.all(batch.map((as) => clients.fetchPolicy(as)))
    for (const as of batch) void clients.keepWaiting(as)
    await sleep(20)
  }
  return waiting
}

export const startAgents = (clients: Clients, agents: ReadonlyArray<Credentials>, seconds: number): void =>
  clients.every(Math.min(heartbeatSeconds, seconds) / agents.length, (n) =>
    heartbeat(clients, Arr.unsafeGet(agents, n % agents.length))
  )

/** `first` numbers their first change, so that a later run on the same estate repeats none. */
export const startOperators = (clients: Clients, roster: Roster, first = 0): void => {
  clients.every(0.05, (n) =>
    clients.call("read", `${org}/workloads/${roster.workloads[(n * 7919) % roster.workloads.length]}`)
  )
  clients.every(1, (n) => clients.call("query", `${org}/${queries[n % queries.length]}`))
  // An org runs one bulk call at a time, so each waits for the one before it.
  let syncing: Promise<unknown> = Promise.resolve()
  clients.every(
    bulkSeconds,
    (n) => (syncing = Promise.allSettled([syncing]).then(() => sync(clients, roster, first + n)))
  )
  clients.every(provisionSeconds, (n) => provision(clients, first + n))
}

/** Every agent heartbeats and a fifth of them wait for policy, while operators provision, update and query. */
export const load: Benchmark = async ({ workloads: size, keep, seconds }) => {
  const folder = await copyOfEstate(size, keep)
  const roster = rosterOf(folder)
  const { agents } = roster
  const launched = performance.now()
  const server = await startFirebreak(folder)
  const startSeconds = (performance.now() - launched) / 1000
  const atStart = await server.process.ask("residentMiB")

  const listMillis = await fastifyListMillis(server, folder)

  const clients = new Clients(server)
  const waiting = await startWaiting(clients, agents)
  await server.process.ask("watchStalls")
  const [cpuBefore, began] = [await server.process.ask("cpuMicroseconds"), performance.now()]
  startAgents(clients, agents, seconds)
  startOperators(clients, roster)
  const liveUntil = (share: number): Promise<number> =>
    sleep(began + share * seconds * 1000 - performance.now()).then(() => server.process.ask("leastLiveMiB"))
  // The first fifth fills the caches.
  const [, early, late] = [await liveUntil(0.2), await liveUntil(0.6), await liveUntil(1)]
  await clients.stopWork()
  const stall = await server.process.ask("longestStallMillis")
  const busy = ((await server.process.ask("cpuMicroseconds")) - cpuBefore) / 10 / (performance.now() - began)
  const latencies = new Map([...clients.latencies].map(([kind, all]) => [kind, all.toSorted((a, b) => a - b)]))

  let behind: ReadonlyArray<Credentials> = waiting
  for (let tries = 0; behind.length > 0 && tries < 6; tries++)
    behind = await sleep(5000).then(() => outdated(clients, behind))
  const peak = await server.process.ask("peakMiB")
  clients.stopWaiting()
  await server.process.stop()
  for (const error of clients.errors.slice(0, 3)) console.error(error)

  const inLists = (millis: number, atMost: number): Figure => ({
    name: "  against Fastify's list",
    value: millis / listMillis,
    unit: "×",
    atMost
  })
  const latencyOf = (kind: string, name: string, mostLists?: number): Array<Figure> => {
    const all = latencies.get(kind) ?? []
    const slow = all[Math.floor(all.length * 0.99)] ?? NaN
    return [
      { name: `${name}, median`, value: median(all), unit: "ms" },
      { name: "  99th percentile", value: slow, unit: "ms" },
      ...(mostLists === undefined ? [] : [inLists(slow, mostLists)])
    ]
  }
  return [
    { name: "From the command to the first answer", value: startSeconds, unit: "s" },
    { name: "Resident memory after start-up", value: atStart, unit: "MiB", atMost: 1024 },
    { name: "Resident memory at its peak", value: peak, unit: "MiB", atMost: 2048 },
    { name: "Live memory in the last two fifths", value: late, unit: "MiB" },
    { name: "  against the two fifths before", value: late / early, unit: "×", atMost: 1.05 },
    { name: "Duration", value: seconds, unit: "s" },
    { name: "Requests answered", value: [...latencies.values()].flat().length, unit: "" },
    { name: "Policies delivered", value: clients.delivered.policies, unit: "" },
    { name: "  mean size", value: clients.delivered.bytes / clients.delivered.policies / 1024, unit: "KiB" },
    { name: "Errors", value: clients.errors.length, unit: "", atMost: 0 },
    { name: "Waiting agents left without their new policy", value: behind.length, unit: "", atMost: 0 },
    { name: "Server's CPU time, as a share of one core", value: busy, unit: "%" },
    { name: "Fastify's list of 500 workloads", value: listMillis, unit: "ms" },
    { name: "Longest pause of the event loop", value: stall, unit: "ms" },
    inLists(stall, 25),
    ...latencyOf("heartbeat", "A heartbeat", 20),
    ...latencyOf("read", "A read of one workload", 20),
    ...latencyOf("query", "A query"),
    ...latencyOf("bulk", "A bulk update of 1,000"),
    ...latencyOf("provision", "A provision")
  ]
}
