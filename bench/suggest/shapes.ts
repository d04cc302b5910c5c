// The kinds of company that suggestions are scored on, and the kinds of application that they run.
import { type Habit, type Port, tcp } from "./model.js"

export interface Blueprint {
  /** The most hosts of each role in production. The first role is the one that other applications call. */
  readonly roles: Readonly<Record<string, number>>
  /** The roles that only production has. */
  readonly extras: ReadonlyArray<string>
  readonly port: Port
  readonly isWindows?: boolean
  readonly rules: ReadonlyArray<readonly [from: string, to: string, Array<Port>, Habit["who"], Habit["when"]?]>
}

const tiered: Blueprint = {
  roles: { lb: 2, web: 8, api: 10, db: 3, cache: 3, batch: 2 },
  extras: ["cache"],
  port: tcp(443),
  rules: [
    ["lb", "web", [tcp(8080)], "all"],
    ["web", "api", [tcp(8443)], "balanced"],
    ["api batch", "db", [tcp(5432)], "primary"],
    ["web api", "cache", [tcp(6379)], "all"],
    ["db", "db", [tcp(5432), tcp(8008)], "all"],
    ["batch", "api", [tcp(8443)], "leader", "weekly"]
  ]
}

const service: Blueprint = {
  roles: { api: 10, db: 2 },
  extras: [],
  port: tcp(50_051),
  rules: [["api", "db", [tcp(3306)], "primary"]]
}

const stateless: Blueprint = { roles: { api: 12 }, extras: [], port: tcp(8443), rules: [] }

const dotNet: Blueprint = {
  roles: { web: 4, app: 4, db: 2, files: 2 },
  extras: ["files"],
  port: tcp(443),
  isWindows: true,
  rules: [
    ["web", "app", [tcp(135), tcp(49_152, 65_535)], "balanced"],
    ["app", "db", [tcp(1433)], "primary"],
    ["db", "db", [tcp(5022)], "all"],
    ["web app", "files", [tcp(445)], "primary", "working days"]
  ]
}

const cluster: Blueprint = {
  roles: { broker: 9, master: 3, worker: 60, store: 12 },
  extras: [],
  port: tcp(9092),
  rules: [
    ["worker", "master", [tcp(8020), tcp(8031)], "primary"],
    ["worker", "worker", [tcp(9866), tcp(7337)], "balanced"],
    ["worker broker", "broker", [tcp(9092)], "balanced"],
    ["broker master", "master", [tcp(2181)], "balanced"],
    ["store", "store", [tcp(7000)], "all"],
    ["worker", "store", [tcp(9042)], "balanced", "nightly"]
  ]
}

const transfer: Blueprint = {
  roles: { ftp: 2, batch: 3 },
  extras: [],
  port: tcp(990),
  rules: [["batch", "ftp", [tcp(21), tcp(30_000, 30_999)], "primary", "nightly"]]
}

const appliance: Blueprint = {
  roles: { app: 2, db: 1 },
  extras: [],
  port: tcp(8443),
  rules: [["app", "db", [tcp(50_000)], "primary", "working days"]]
}

/**
 * What records the traffic:
 * - `cloud` logs both directions of each connection, with their source ports.
 * - `sensor` names the client and the server, and says whether there was an answer.
 * - `firewall` cannot tell whether there was an answer, as an agent cannot.
 * - `router` logs both directions without source ports, so that each reply looks like a connection.
 */
export type Vantage = "cloud" | "sensor" | "firewall" | "router"

export interface Shape {
  readonly applications: number
  readonly blueprints: readonly [Blueprint, ...Array<Blueprint>]
  /** The share of applications that have each environment beside production. */
  readonly environments: Readonly<Record<string, number>>
  /** How many others an application calls at most. A few are called by nearly all. */
  readonly calls: number
  readonly vantage: Vantage
  /** The share of hosts that have no labels. */
  readonly unlabelled: number
}

export const shapes = {
  "three tiers": {
    applications: 20,
    blueprints: [tiered, tiered, service, transfer],
    environments: { staging: 0.8, dev: 0.6 },
    calls: 2,
    vantage: "cloud",
    unlabelled: 0
  },
  microservices: {
    applications: 60,
    blueprints: [service, stateless],
    environments: { staging: 1 },
    calls: 6,
    vantage: "sensor",
    unlabelled: 0
  },
  "Windows domain": {
    applications: 25,
    blueprints: [dotNet, dotNet, appliance, tiered],
    environments: { test: 0.5 },
    calls: 2,
    vantage: "firewall",
    unlabelled: 0
  },
  "data clusters": {
    applications: 8,
    blueprints: [cluster, cluster, service],
    environments: { dev: 0.5 },
    calls: 3,
    vantage: "firewall",
    unlabelled: 0
  },
  "replies as rows": {
    applications: 12,
    blueprints: [tiered, dotNet, service, transfer],
    environments: { dev: 0.6 },
    calls: 2,
    vantage: "router",
    unlabelled: 0
  },
  "small and untidy": {
    applications: 12,
    blueprints: [appliance, tiered, dotNet, service, transfer],
    environments: { test: 0.3, dev: 0.3 },
    calls: 1,
    vantage: "sensor",
    unlabelled: 0.04
  }
} satisfies Record<string, Shape>
