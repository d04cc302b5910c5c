// The demo's other applications. One table gives their hosts, their rules and their traffic, so the three agree.
import type { RuleSpec } from "@firebreak/core/internal"
import { Array as Arr } from "effect"
import type { Estate, WorkloadSpec } from "../model.js"
import type { Habit } from "./flows.js"

/** The caller is a role of the same application, `app/role` of another, `staff` or `public`. */
type Call = readonly [caller: string, role: string, ports: string, program: string]

interface Application {
  /** How many hosts each role has in production. */
  readonly roles: Readonly<Record<string, number>>
  readonly hosts: WorkloadSpec
  /** The name of its ruleset, once somebody has written one. */
  readonly ruleSet?: string
  /** A copy with one host for each role, which has no rules yet. */
  readonly hasStaging?: boolean
  readonly calls: ReadonlyArray<Call>
}

const [full, selective, watching] = [{ mode: "full" }, { mode: "selective" }, { mode: "visibility_only" }] as const
const windows = { os: "win-x86_64-server" }

const api = (...callers: Array<string>): Array<Call> => callers.map((caller) => [caller, "api", "tcp/8443", "java"])
const db = (...callers: Array<string>): Array<Call> => callers.map((caller) => [caller, "db", "tcp/5432", "postgres"])
const cache: Call = ["api", "cache", "tcp/6379", "redis-server"]
const portal: Call = ["staff", "web", "tcp/443", "nginx"]
const windowsPortal: ReadonlyArray<Call> = [
  ["staff", "web", "tcp/443", "w3wp.exe"],
  ["web", "db", "tcp/1433", "sqlservr.exe"]
]

const applications: Readonly<Record<string, Application>> = {
  mobile: {
    ruleSet: "Mobile",
    hosts: full,
    roles: { lb: 2, api: 8, cache: 2 },
    calls: [["public", "lb", "tcp/443", "haproxy"], ...api("lb"), cache]
  },
  catalog: {
    ruleSet: "Catalog",
    hosts: full,
    hasStaging: true,
    roles: { api: 12, db: 3, cache: 3 },
    calls: [...api("shop/web", "mobile/api", "search/worker"), ...db("api"), cache]
  },
  search: {
    ruleSet: "Search",
    hosts: full,
    hasStaging: true,
    roles: { api: 6, index: 9, worker: 3 },
    calls: [
      ...api("shop/web", "mobile/api"),
      ["api", "index", "tcp/9200", "java"],
      ["worker", "index", "tcp/9200", "java"]
    ]
  },
  orders: {
    ruleSet: "Orders",
    hosts: full,
    hasStaging: true,
    roles: { api: 10, worker: 8, db: 3 },
    calls: [...api("shop/web", "mobile/api"), ...db("api", "worker")]
  },
  identity: {
    ruleSet: "Identity",
    hosts: full,
    roles: { api: 6, db: 2, cache: 2 },
    calls: [...api("shop/web", "mobile/api"), ...db("api"), cache]
  },
  events: {
    ruleSet: "Events",
    hosts: full,
    roles: { broker: 9 },
    calls: ["broker", "orders/worker", "mail/worker", "fraud/worker", "analytics/worker"].map((caller) => [
      caller,
      "broker",
      "tcp/9092",
      "java"
    ])
  },
  pricing: {
    ruleSet: "Pricing",
    hosts: watching,
    roles: { api: 8, db: 2, cache: 2 },
    calls: [...api("catalog/api"), ...db("api"), cache]
  },
  fraud: {
    ruleSet: "Fraud",
    hosts: selective,
    roles: { api: 4, worker: 8, db: 2 },
    calls: [...api("orders/api"), ...db("api", "worker")]
  },
  shipping: {
    ruleSet: "Shipping",
    hosts: selective,
    roles: { api: 6, worker: 6, db: 2 },
    calls: [...api("orders/worker"), ...db("api", "worker")]
  },
  mail: {
    ruleSet: "Mail",
    hosts: selective,
    roles: { worker: 6, relay: 3 },
    calls: [["worker", "relay", "tcp/587", "master"]]
  },
  media: {
    ruleSet: "Media",
    hosts: selective,
    roles: { web: 8, storage: 8 },
    calls: [
      ["public", "web", "tcp/443", "nginx"],
      ["web", "storage", "tcp/9000", "minio"]
    ]
  },
  warehouse: {
    hosts: { ...watching, ...windows },
    roles: { web: 6, api: 8, db: 2 },
    calls: [...windowsPortal, ...api("web", "shipping/worker")]
  },
  analytics: {
    hosts: watching,
    roles: { web: 3, worker: 18, db: 6 },
    calls: [portal, ["web", "db", "tcp/8123", "clickhouse"], ["worker", "db", "tcp/8123", "clickhouse"]]
  },
  support: { hosts: watching, roles: { web: 6, worker: 3, db: 2 }, calls: [portal, ...db("web", "worker")] },
  wiki: { hosts: watching, roles: { web: 2, db: 1 }, calls: [portal, ...db("web")] },
  build: {
    hosts: watching,
    roles: { web: 2, worker: 24, db: 1 },
    calls: [portal, ["worker", "web", "tcp/443", "nginx"], ...db("web")]
  },
  finance: {
    hosts: windows,
    roles: { web: 6, api: 6, db: 4 },
    calls: [...windowsPortal, ...api("web", "warehouse/api")]
  }
}

const outsiders: Readonly<Record<string, { readonly list: string; readonly addresses: string }>> = {
  staff: { list: "ipList:Offices", addresses: Arr.makeBy(8, (n) => `192.168.12.${20 + 7 * n}`).join(" ") },
  public: { list: "ipList:any", addresses: "198.51.100.23 198.51.100.140" }
}

const serviceNames: Readonly<Record<string, string>> = {
  "tcp/443": "HTTPS",
  "tcp/5432": "PostgreSQL",
  "tcp/6379": "Redis"
}

const entries = Object.entries(applications)

const environmentsOf = ({ hasStaging }: Application): Array<string> => (hasStaging ? ["prod", "staging"] : ["prod"])

/** Production is 10.1.0.0/16 and staging 10.2.0.0/16, with a /24 for each application. */
export const applicationHosts: Readonly<Record<string, WorkloadSpec>> = Object.fromEntries(
  entries.flatMap(([app, application], place) =>
    environmentsOf(application).flatMap((env, network) =>
      Object.entries(application.roles).flatMap(([role, count], tier) =>
        Arr.range(1, env === "prod" ? count : 1).map((n) => [
          `${app}-${role}-${env}-${n}`,
          {
            ...(env === "prod" ? application.hosts : watching),
            address: `10.${network + 1}.${20 + place}.${50 * tier + 10 + n}`,
            labels: { app, role, env, loc: application.hosts.os === undefined ? "virginia" : "dublin" }
          }
        ])
      )
    )
  )
)

const ruleFor = ([caller, role, ports]: Call): RuleSpec => {
  const [app = "", theirRole] = caller.split("/")
  const target = { to: { role }, services: serviceNames[ports] ?? ports }
  if (theirRole !== undefined) return { from: { app, env: "prod", role: theirRole }, ...target, extraScope: true }
  return { from: outsiders[caller]?.list ?? { role: caller }, ...target }
}

export const applicationRuleSets: NonNullable<Estate["ruleSets"]> = Object.fromEntries(
  entries.flatMap(([app, { ruleSet, calls }]) =>
    ruleSet === undefined ? [] : [[ruleSet, { scope: { app, env: "prod" }, rules: calls.map(ruleFor) }]]
  )
)

const endOf = (caller: string, app: string, env: string): string =>
  outsiders[caller]?.addresses ?? `${caller.includes("/") ? caller.replace("/", "-") : `${app}-${caller}`}-${env}`

export const applicationHabits: ReadonlyArray<Habit> = entries.flatMap(([app, application]): Array<Habit> => [
  ...Arr.cartesian(environmentsOf(application), application.calls).map(
    ([env, [caller, role, ports, program]]): Habit => [
      endOf(caller, app, env),
      `${app}-${role}-${env}`,
      ports,
      program,
      env === "prod" ? 600 : 30
    ]
  ),
  [`${app}-`, "infra-dns", "udp/53", "systemd-resolved", 300],
  ["infra-monitor", `${app}-`, "tcp/9100", "node_exporter", 1440]
])
