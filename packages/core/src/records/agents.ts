import { Schema } from "effect"
import { IpAddress } from "../base/addresses/address.js"
import {
  Count,
  defaulted,
  flag,
  integer,
  LongText,
  many,
  Name,
  nullable,
  ShortText,
  text
} from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, partId, Serial, Uuid } from "../base/schema/ids.js"
import { defineKind, stamps } from "./catalog/Kind.js"

export const agentLimits = {
  /** Each address that a host reports goes into the policy of all its peers. */
  interfaces: 256,
  openPorts: 2000,
  faults: 20,
  upgrades: 25_000,
  waitSeconds: 300,
  heldSets: 32
} as const

export const AgentId: IdSchema<AgentId> = partId("agent", Serial)
export type AgentId = Branded<number, "agent">

export const ContainerClusterId: IdSchema<ContainerClusterId> = idOf("container_cluster", Uuid)
export type ContainerClusterId = Branded<string, "container_cluster">

export const AgentStatus = Schema.Literal("active", "suspended")
export type AgentStatus = typeof AgentStatus.Type

export const VenStatus = Schema.Literal(...AgentStatus.literals, "uninstalled")
export type VenStatus = typeof VenStatus.Type

export const VenType = Schema.Literal("server", "endpoint", "containerized")

/** What a host showed when it paired. */
export const ActivationType = Schema.Literal("pairing_key", "kerberos", "certificate")
export type ActivationType = typeof ActivationType.Type

export const PolicyHealth = Schema.Literal("active", "warning", "error", "suspended")
export type PolicyHealth = typeof PolicyHealth.Type

export const SyncState = Schema.Literal("syncing", "applied", "staged")

/** What an agent leaves behind: the firewall as it was before pairing, only remote management open, or all open. */
export const FirewallRestore = Schema.Literal("saved", "default", "disable")
export type FirewallRestore = typeof FirewallRestore.Type

export const OpenPort = Schema.Struct({
  protocol: integer(0, 255),
  address: IpAddress,
  port: integer(0, 65_535),
  processName: nullable(text(0, 1024)),
  user: nullable(ShortText),
  package: nullable(ShortText),
  winServiceName: nullable(ShortText)
})

/** Something that is wrong on a host. `unenforced` is for a part of the policy that its agent cannot carry out. */
export const Fault = Schema.Struct({
  type: Schema.Literal("policy_failed", "tampering", "secure_connect", "unenforced", "other"),
  message: defaulted(text(0, 1024), "")
})
export type Fault = typeof Fault.Type

/** A part of policy that an agent can say it carries out. `evaluator/meaning/capabilities.ts` says what follows from each. */
export const Capability = Schema.Literal(
  "essential_traffic",
  "forwarded_traffic",
  "open_connections",
  "quarantine",
  "fqdns",
  "stateless",
  "traceroute",
  "sec_connect",
  "machine_auth",
  "ip_tables_rules",
  "network_type",
  "egress_services",
  "user_groups"
)
export type Capability = typeof Capability.Type

/** What a host does with the packets that it forwards and that policy would block. With `record`, they pass. */
export const ForwardedTraffic = Schema.Literal("enforce", "record")

/** What is known of an agent from its own reports. */
export const AgentReport = Schema.Struct({
  version: defaulted(Name, "23.5.0-1"),
  venType: defaulted(VenType, "server"),
  health: defaulted(Schema.Literal("active", "warning", "error"), "active"),
  syncState: defaulted(SyncState, "syncing"),
  uptimeSeconds: defaulted(Count, 0),
  openServicePorts: many(OpenPort),
  /** Null for an agent that has declared none. */
  capabilities: nullable(Schema.Array(Capability)),
  /** Whether the host forwards packets, as it does for containers. */
  isForwarding: flag(false),
  /** Whether the agent holds a copy of the firewall that the host had before it was paired. */
  ipTablesSaved: flag(false)
})

const Instant = Schema.String

/**
 * The agent of a managed workload. It lives inside the workload's record, which a heartbeat leaves alone unless
 * something has changed. So `lastHeartbeatAt`, `uptimeSeconds` and `syncState` are current only as the services show them.
 */
export const Agent = Schema.Struct({
  id: AgentId,
  status: AgentStatus,
  /**
   * Set while the agent is suspended on an operator's word alone, to what the agent last said of its host's firewall.
   * A suspended agent without a mark has lifted its rules.
   */
  suspensionMark: nullable(Schema.Literal("policy_applied", "no_policy_reported")),
  /** The agent whose credentials proved this one's pairing, until this one is first heard. */
  replaces: nullable(AgentId),
  /** False for an agent that a host product runs and speaks for. It has no credentials, and no timer runs for it. */
  paired: flag(false),
  activationType: defaulted(ActivationType, "pairing_key"),
  name: nullable(ShortText),
  description: nullable(LongText),
  managedSince: Instant,
  lastHeartbeatAt: Instant,
  lastGoodbyeAt: nullable(Instant),
  resumedAt: nullable(Instant),
  /** Why nothing is heard of the agent, or null while it reports. */
  absence: nullable(Schema.Struct({ reason: Schema.Literal("silence", "goodbye"), since: Instant })),
  faults: many(Schema.Struct({ ...Fault.fields, since: Instant })),
  activePceFqdn: nullable(Name),
  targetPceFqdn: nullable(Name),
  upgrade: nullable(Schema.Struct({ release: Name, expiresAt: Instant })),
  /** Until then, the agent is asked to report its flows more often. */
  rapidFlowsUntil: nullable(Instant),
  containerCluster: nullable(ContainerClusterId),
  forwardedTraffic: defaulted(ForwardedTraffic, "enforce"),
  /** The agent reports that it could not apply its policy, and that it has no earlier one in force. */
  hasNoPolicy: flag(false),
  ...AgentReport.fields
})
export type Agent = typeof Agent.Type

/** What is kept of an agent that was unpaired. It holds on to no cluster. */
export const FormerAgent = Schema.Struct({
  ...Agent.fields,
  containerCluster: Schema.Null,
  unpairedAt: Instant,
  /** Orders unpairings exactly, which times cannot. */
  unpairedRevision: defaulted(Count, 0),
  firewallRestore: FirewallRestore
})

/** A paired agent's secret, kept apart from the workload so that no read and no event can show it. */
export const agentCredentialKind = defineKind({
  name: "agent_credential",
  schema: Schema.Struct({ id: AgentId, workload: Uuid, secretHash: Schema.String, ...stamps })
})
