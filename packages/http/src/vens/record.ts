import { AgentId, type ShownVen, WorkloadId } from "@firebreak/core"
import { capabilitiesOf, Capability, ForwardedTraffic, OptionalText, VisibilityLevel } from "@firebreak/core/internal"
import { Schema } from "effect"
import { LegacyMode, toLegacyMode } from "../wire/aliases.js"
import { Caps, LabelSummary, stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { omittedWhenNull } from "../wire/write.js"
import { ClusterSummary, InterfaceRecord, presentInterfaces } from "../workloads/record.js"

export const VenHref = href(WorkloadId, "ven")

const ConditionRecord = Schema.Struct({
  firstReportedTimestamp: Schema.String,
  latestEvent: Schema.Struct({
    notificationType: Schema.String,
    severity: Schema.Literal("err", "warning"),
    href: Schema.Null,
    info: Schema.Struct({ message: Schema.String }),
    timestamp: Schema.String
  })
})

const host = {
  name: OptionalText,
  description: OptionalText,
  hostname: OptionalText,
  uid: Schema.String,
  osId: OptionalText,
  osDetail: OptionalText,
  activePceFqdn: OptionalText,
  targetPceFqdn: OptionalText,
  labels: Schema.Array(LabelSummary)
}

const presentHost = ({ workload, agent }: ShownVen): Schema.Struct.Type<typeof host> => ({
  name: agent.name,
  description: agent.description,
  hostname: workload.hostname,
  uid: workload.id,
  osId: workload.osId,
  osDetail: workload.osDetail,
  activePceFqdn: agent.activePceFqdn,
  targetPceFqdn: agent.targetPceFqdn,
  labels: workload.labelRecords
})

export const VenRecord = Schema.Struct({
  href: VenHref,
  ...host,
  osPlatform: Schema.String,
  version: Schema.String,
  status: Schema.String,
  activationType: Schema.String,
  venType: Schema.String,
  /** What the agent is taken to carry out, whether or not it has declared it. */
  capabilities: Schema.Array(Capability),
  forwardedTraffic: ForwardedTraffic,
  interfaces: Schema.Array(InterfaceRecord),
  workloads: Schema.Array(WorkloadId),
  containerCluster: omittedWhenNull(ClusterSummary),
  secureConnect: Schema.Struct({ matchingIssuerName: Schema.String }),
  unpairAllowed: Schema.Boolean,
  lastHeartbeatAt: Schema.String,
  lastGoodbyeAt: OptionalText,
  upgradeTargetVersion: OptionalText,
  upgradeExpiresAt: OptionalText,
  conditions: Schema.Array(ConditionRecord),
  caps: Caps,
  ...stamps
})

const platforms = [
  [/^win/i, "windows"],
  [/^(?:mac|darwin)/i, "macos"],
  [/^aix/i, "aix"],
  [/^(?:solaris|sunos)/i, "solaris"]
] as const

export const presentVen = (ven: ShownVen): typeof VenRecord.Type => {
  const { workload, agent, status, activationType } = ven
  return {
    href: workload.id,
    ...agent,
    ...presentHost(ven),
    osPlatform: platforms.find(([pattern]) => pattern.test(workload.osId ?? ""))?.[1] ?? "linux",
    status,
    activationType,
    capabilities: capabilitiesOf(agent),
    interfaces: presentInterfaces(workload),
    workloads: [workload.id],
    containerCluster: workload.containerCluster,
    secureConnect: { matchingIssuerName: "" },
    unpairAllowed: status === "active",
    upgradeTargetVersion: agent.upgrade?.release ?? null,
    upgradeExpiresAt: agent.upgrade?.expiresAt ?? null,
    conditions: ven.conditions.map(({ type, severity, message, since }) => ({
      firstReportedTimestamp: since,
      latestEvent: { notificationType: type, severity, href: null, info: { message }, timestamp: since }
    })),
    caps: workload.permitted,
    createdAt: agent.managedSince,
    createdBy: { type: "agent", id: agent.id },
    updatedAt: workload.updatedAt,
    updatedBy: workload.updatedBy
  }
}

/** The older form of a VEN. */
export const AgentRecord = Schema.Struct({
  href: href(AgentId, "agent"),
  ...host,
  online: Schema.Boolean,
  mode: LegacyMode,
  lastHeartbeatOn: Schema.String,
  uptimeSeconds: Schema.Int,
  agentVersion: Schema.String,
  publicIp: OptionalText,
  ipTablesSaved: Schema.Boolean,
  logTraffic: Schema.Boolean,
  visibilityLevel: VisibilityLevel,
  ven: Schema.Struct({ href: VenHref })
})

export const presentAgent = (ven: ShownVen): typeof AgentRecord.Type => {
  const { workload, agent } = ven
  return {
    ...workload,
    ...presentHost(ven),
    href: agent.id,
    mode: toLegacyMode(workload.enforcementMode),
    lastHeartbeatOn: agent.lastHeartbeatAt,
    uptimeSeconds: agent.uptimeSeconds,
    agentVersion: agent.version,
    ipTablesSaved: agent.ipTablesSaved,
    ven: { href: workload.id }
  }
}

export const CompatibilityReport = Schema.Struct({
  qualifyStatus: Schema.Literal("green", "yellow", "red"),
  lastUpdatedAt: Schema.String,
  results: Schema.Struct({ qualifyTests: Schema.Array(Schema.Unknown) })
})

const lights = { active: "green", warning: "yellow", error: "red" } as const

/** The protocol has no qualifying tests, so the report goes by the faults that the agent has reported. */
export const presentCompatibility = ({ agent }: ShownVen): typeof CompatibilityReport.Type => ({
  qualifyStatus: lights[agent.health],
  lastUpdatedAt: agent.lastHeartbeatAt,
  results: { qualifyTests: [] }
})
