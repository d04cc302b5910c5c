import { type Decide, Decisions, type FlowReport, type OrgId } from "@firebreak/core"
import { formatSeconds, readPorts } from "@firebreak/core/internal"
import { Array as Arr, Clock, Effect } from "effect"
import { sightingsOf, uploadAll } from "../flows.js"
import type { Estate } from "../model.js"
import type { Step } from "../steps.js"
import { applicationHabits } from "./applications.js"

/** An end is some addresses, or the start of the names of some hosts. */
export type Habit = readonly [from: string, to: string, ports: string, program: string, perDay: number, fqdn?: string]

// prettier-ignore
const habits: ReadonlyArray<Habit> = [
  // What the policy allows.
  ["198.51.100.23",    "shop-lb-prod",      "tcp/443",  "haproxy",       900],
  ["198.51.100.140",   "shop-lb-prod",      "tcp/443",  "haproxy",       450],
  ["shop-lb-prod",     "shop-web-prod",     "tcp/8080", "node",          4000],
  ["shop-web-prod",    "shop-db-prod",      "tcp/5432", "postgres",      1200],
  ["shop-worker-prod", "shop-db-prod",      "tcp/5432", "postgres",      300],
  ["shop-web-prod",    "shop-cache-prod",   "tcp/6379", "redis-server",  2500],
  ["shop-db-prod-2",   "shop-db-prod-1",    "tcp/5432", "postgres",      4],
  ["shop-web-staging", "shop-db-staging",   "tcp/5432", "postgres",      60],
  ["shop-web-dev",     "shop-db-dev",       "tcp/5432", "postgres",      25],
  ["shop-web-prod",    "payments-api-prod", "tcp/8443", "java",          220],
  // These are the refunds, which the pending change would cut off.
  ["shop-worker-prod", "payments-api-prod", "tcp/8443", "java",          12],
  ["payments-api",     "payments-db",       "tcp/5432", "postgres",      700],
  ["payments-api",     "203.0.113.4",       "tcp/443",  "java",          650, "gateway.cards.example.com"],
  ["192.168.10.31",    "hr-web",            "tcp/443",  "w3wp.exe",      80],
  ["hr-web",           "hr-db",             "tcp/1433", "sqlservr.exe",  150],
  ["172.16.8.12",      "infra-jump",        "tcp/22",   "sshd",          6],
  ["infra-jump",       "shop-db-prod",      "tcp/22",   "sshd",          2],
  ["infra-jump",       "hr-db",             "tcp/3389", "svchost.exe",   1],
  ["infra-monitor",    "shop-web",          "tcp/9100", "node_exporter", 1440],
  ["infra-monitor",    "payments",          "tcp/9100", "node_exporter", 1440],
  ["shop-db-prod",     "infra-backup",      "tcp/443",  "pgbackrest",    1],
  ["payments-db",      "infra-backup",      "tcp/443",  "pgbackrest",    1],
  ["shop-web-prod",    "infra-dns",         "udp/53",   "node",          500],
  // What is blocked.
  ["shop-web-dev",     "shop-db-prod-1",    "tcp/5432", "postgres",      3],
  ["shop-web-staging", "payments-api",      "tcp/8443", "java",          8],
  ["198.51.100.66",    "shop-lb-prod",      "tcp/22",   "sshd",          140],
  ["198.51.100.66",    "shop-lb-prod",      "tcp/23",   "",              35],
  // What passes only because these hosts do not enforce fully yet.
  ["192.168.10.31",    "hr-db",             "tcp/1433", "sqlservr.exe",  9],
  ["hr-web",           "hr-db",             "tcp/445",  "System",        30],
  ["192.168.10.77",    "shop-web-staging",  "tcp/8080", "node",          40]
]

/** Two days ago, somebody on the wiki looked for file shares. */
const scan: ReadonlyArray<Habit> = ["warehouse", "finance", "support", "identity", "orders"].map((app) => [
  "wiki-web-prod-2",
  `${app}-`,
  "tcp/445",
  "",
  1
])
const scanDay = 2

const daySeconds = 86_400

const addressesOf = ({ workloads = {} }: Estate, end: string): ReadonlyArray<string> =>
  /^\d/.test(end)
    ? end.split(" ")
    : Object.entries(workloads).flatMap(([name, { address = [] }]) => (name.startsWith(end) ? address : []))

/** Every host takes part, but where there are many, each talks to only a few of the others. */
const pairsOf = (estate: Estate, [from, to]: Habit): Array<readonly [string, string]> => {
  const [sources, destinations] = [addressesOf(estate, from), addressesOf(estate, to)]
  const fewer = Math.min(sources.length, destinations.length)
  const isThinned = sources.length * destinations.length > 6
  return sources.flatMap((source, s) =>
    destinations
      .filter((destination, d) => source !== destination && (!isThinned || (s + 1) % fewer === d % fewer))
      .map((destination) => [source, destination] as const)
  )
}

/** What the agents at the two ends would report of one day. */
const reportsOf = (decide: Decide, habit: Habit, from: string, to: string): Array<FlowReport> => {
  const [, , ports, program, , fqdn] = habit
  const { proto, port } = readPorts(ports)
  const decision = decide({ address: from }, { address: to }, { proto, port: port ?? 0, fqdn })
  return sightingsOf(decision).map((sighting) => {
    // A report names the program at its own end, which for an address outside is the source.
    const isNamed =
      sighting.policyDecision !== "blocked" && (sighting.flowDirection === "inbound" || decision.inbound === null)
    const service = { proto, port, processName: (isNamed && program) || null }
    return { src: { ip: from }, dst: { ip: to, fqdn }, service, ...sighting }
  })
}

/** Records the last week's traffic of the demo company, with the verdicts of the policy that is active. */
export const buildDemoFlows = (orgId: OrgId, estate: Estate): Step =>
  Effect.gen(function* () {
    const decide = yield* (yield* Decisions).decider(orgId)
    const nowSeconds = Math.floor((yield* Clock.currentTimeMillis) / 1000)
    const week = [...habits, ...applicationHabits, ...scan].flatMap((habit, index) =>
      pairsOf(estate, habit)
        .flatMap(([from, to]) =>
          Arr.cartesian(reportsOf(decide, habit, from, to), scan.includes(habit) ? [scanDay] : Arr.range(0, 6))
        )
        .map(([report, day]): FlowReport => {
          const last = Math.max(0, nowSeconds - day * daySeconds - 97 * (index % 40))
          const numConnections = Math.ceil(habit[4] * (0.8 + ((3 * day + index) % 5) / 10))
          const passed = report.policyDecision === "blocked" ? 0 : numConnections
          const [firstDetected, lastDetected] = [Math.max(0, last - daySeconds / 2), last].map(formatSeconds)
          const counts = { numConnections, dstBi: 640 * passed, dstBo: 4100 * passed }
          return {
            ...report,
            ...counts,
            state: passed > 0 ? "closed" : null,
            timestampRange: { firstDetected, lastDetected }
          }
        })
    )
    yield* uploadAll(orgId, week, () => ["flows"])
  })
