import { Schema } from "effect"
import type { Address } from "../base/addresses/address.js"
import type { Verdict } from "../evaluator/meaning/precedence.js"
import type { Direction, Traffic } from "../evaluator/meaning/traffic.js"
import { hasPorts } from "../records/services.js"
import type { Workload } from "../records/workloads.js"

export const trafficLimits = {
  uploadFlows: 1000,
  agentFlows: 5000,
  agentGaps: 100,
  /** The actors in one list of a query, and its services. */
  queryItems: 10_000,
  searchRows: 100_000,
  queryRows: 200_000,
  /** The IP lists that a result names for one address. */
  listsShown: 5,
  retentionDays: 90,
  /** The records that one org keeps: of its kinds of flow, their days and their hours. */
  storedRecords: 100_000_000
} as const

/** In the order of a connection's life, since of two reports from the same second the later state is kept. */
export const FlowState = Schema.Literal("new", "incomplete", "snapshot", "active", "timed-out", "closed")
export type FlowState = typeof FlowState.Type

export const Transmission = Schema.Literal("unicast", "broadcast", "multicast")
export type Transmission = typeof Transmission.Type

/** The last of these is a block by some other firewall on the host, which only a reporter can know of. */
export const ReportedBoundary = Schema.Literal("blocked", "blocked_by_override_deny", "blocked_non_illumio_rule")
export type ReportedBoundary = typeof ReportedBoundary.Type

/** What sets a kind of flow apart, beside its ends, protocol, port and decision. */
export interface FlowTraits {
  /** As the reporter saw it. The process, user and Windows service are those at the reporter's end. */
  readonly direction: Direction
  readonly processName?: string | undefined
  readonly userName?: string | undefined
  readonly windowsServiceName?: string | undefined
  /** The name that the source looked up. */
  readonly fqdn?: string | undefined
  readonly icmpType?: number | undefined
  readonly icmpCode?: number | undefined
  readonly transmission?: Exclude<Transmission, "unicast"> | undefined
  readonly boundary?: ReportedBoundary | undefined
  readonly fromEndpoint?: true | undefined
  readonly isUploaded?: true | undefined
  /** Whether the destination replied, where the reporter could tell. */
  readonly answered?: boolean | undefined
}

/** An address, and the workload that held it when the flow was seen, which may since have moved or been deleted. */
export interface FlowEnd {
  readonly address: Address
  readonly ip: string
  readonly workload: Workload | null
  /** The address is that of a broadcast or multicast, and the workload is one that received it. */
  readonly isReceiver?: boolean | undefined
  /** The flow is from before the workload claimed the address, and that claim opens no past to the workload's scope. */
  readonly isUnproven?: boolean | undefined
}

/** The repeats of one kind of connection. Flows that are read together share their ends and their traits. */
export interface Flow<End = FlowEnd> {
  readonly source: End
  readonly destination: End
  readonly proto: number
  readonly port: number
  /** The verdict of the reporting end, as it was when the flow was recorded. */
  readonly decision: Verdict
  readonly traits: FlowTraits
  readonly firstSeconds: number
  readonly lastSeconds: number
  readonly state: FlowState | null
  readonly connections: number
  /** Both as the destination counts them. */
  readonly bytesIn: number
  readonly bytesOut: number
  /** The days on which it was seen, counted from 1970. Only a read that asks `withDays` gives them. */
  readonly days?: ReadonlyArray<number> | undefined
}

/** Inclusive bounds, in seconds since 1970. */
export interface TimeWindow {
  readonly fromSeconds: number
  readonly toSeconds: number
}

/** The workload whose agent reported a flow. It is null for an upload. */
export const reporterOf = ({ source, destination, traits }: Flow): Workload | null =>
  traits.isUploaded ? null : (traits.direction === "inbound" ? destination : source).workload

/** What the evaluator needs of a flow. An outbound report names the source's program, which no rule tests. */
export const trafficOf = ({ proto, port, traits }: Pick<Flow, "proto" | "port" | "traits">): Traffic => {
  const isInbound = traits.direction === "inbound"
  return {
    proto,
    port: hasPorts(proto) ? port : undefined,
    icmpType: traits.icmpType,
    icmpCode: traits.icmpCode,
    fqdn: traits.fqdn,
    processName: isInbound ? traits.processName : undefined,
    windowsServiceName: isInbound ? traits.windowsServiceName : undefined
  }
}
