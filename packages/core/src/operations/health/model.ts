import { Schema } from "effect"
import type { Standby, WatchedDatabase } from "./DatabaseProbe.js"
import { HostReading } from "./HostProbe.js"

const HealthNotice = Schema.Struct({
  status: Schema.Literal("normal", "warning", "critical"),
  /** Stable, for programs to match on. */
  token: Schema.String,
  message: Schema.String
})
export type HealthNotice = typeof HealthNotice.Type

export type HealthStatus = HealthNotice["status"]

/** What was seen of a service. One that is `partial` works in part, as a database that can be read and not written. */
const ObservedService = Schema.Struct({
  name: Schema.String,
  required: Schema.Boolean,
  state: Schema.Literal("running", "partial", "not_running", "unknown")
})
export type ObservedService = typeof ObservedService.Type

export const runlevels = { unreachable: 0, upgradePending: 1, starting: 2, serving: 5 } as const

/** What a server last said of itself. */
export const ObservedNode = Schema.Struct({
  ...HostReading.fields,
  runlevel: Schema.Number,
  services: Schema.Array(ObservedService),
  /** What concerns this server alone, such as its certificate. */
  notices: Schema.optional(Schema.Array(HealthNotice)),
  reportedAtMillis: Schema.Number
})
export type ObservedNode = typeof ObservedNode.Type

export type Replication =
  | ({ readonly type: "intracluster"; readonly databaseName: WatchedDatabase["name"] } & Standby)
  | { readonly type: "intercluster"; readonly fqdn: string; readonly lagSeconds: number | null }

/** All the facts from which a cluster's health is judged. The first node is the one that observed them. */
export interface Observation {
  readonly type: "standalone" | "leader" | "member"
  readonly nowMillis: number
  readonly nodes: readonly [ObservedNode, ...Array<ObservedNode>]
  readonly replication: ReadonlyArray<Replication>
  /** What other parts of the engine have to report. */
  readonly notices: ReadonlyArray<HealthNotice>
}

export interface ResourceUsage {
  readonly status: HealthStatus
  readonly percent: number | null
  /** False when the metric is switched off. It is still measured, and never warns. */
  readonly isWatched: boolean
}

/** A missing service is `not_running` if it is required, and otherwise `optional`. */
export type ServiceState = ObservedService["state"] | "optional"

export interface NodeHealth extends Pick<ObservedNode, "hostname" | "ipAddress" | "uptimeSeconds" | "runlevel"> {
  /** A `core` node runs a server, and a `data` node a database. */
  readonly type: "core" | "data"
  readonly cpu: ResourceUsage
  readonly memory: ResourceUsage
  readonly disk: ResourceUsage
  readonly services: { readonly status: HealthStatus; readonly states: Readonly<Record<string, ServiceState>> }
  readonly generatedAt: string
}

export interface Assessment extends Pick<Observation, "type"> {
  /** The worst status among the notices. */
  readonly status: HealthStatus
  readonly notices: ReadonlyArray<HealthNotice>
  readonly nodes: readonly [NodeHealth, ...Array<NodeHealth>]
  readonly replication: ReadonlyArray<Replication & { readonly status: HealthStatus }>
}

export interface HealthReport extends Assessment {
  readonly fqdn: string
  readonly availableSeconds: number
  readonly upgradePending: boolean
  readonly listenOnlySince: string | null
  readonly generatedAt: string
}
