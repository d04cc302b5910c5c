import { AgentId, ContainerClusterId, WorkloadId, type Workloads } from "@firebreak/core"
import {
  EnforcementMode,
  type Fault,
  isError,
  isLoopback,
  OpenPort,
  OptionalText,
  VisibilityLevel,
  WorkloadInput,
  WorkloadInterface
} from "@firebreak/core/internal"
import { Array as Arr, type Effect, Schema } from "effect"
import { StagedPolicyRecord } from "../agent-protocol/policy.js"
import { QuarantineRecord } from "../quarantine/record.js"
import { riskFields, type Risks } from "../ransomware/workload-risks.js"
import { NetworkSummary } from "../system/api.js"
import { LegacyMode, toLegacyMode } from "../wire/aliases.js"
import { Caps, LabelSummary, stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { omittedWhenNull, writtenAs } from "../wire/write.js"

export type ShownWorkload = Effect.Effect.Success<ReturnType<Workloads["get"]>>

export const InterfaceRecord = Schema.Struct({
  ...WorkloadInterface.fields,
  loopback: Schema.Boolean,
  network: Schema.optional(NetworkSummary),
  networkDetectionMode: Schema.String
})

export const ClusterSummary = writtenAs(
  Schema.Struct({ href: href(ContainerClusterId), name: Schema.String }),
  ({ id, name }: NonNullable<ShownWorkload["containerCluster"]>) => ({ href: id, name })
)

const Messages = Schema.Array(Schema.String)

const AgentStatus = Schema.Struct({
  status: Schema.String,
  uid: Schema.String,
  instanceId: OptionalText,
  agentVersion: Schema.String,
  managedSince: Schema.String,
  lastHeartbeatOn: Schema.String,
  uptimeSeconds: Schema.Int,
  fwConfigCurrent: Schema.Boolean,
  securityPolicySyncState: Schema.String,
  firewallRuleCount: Schema.Int,
  securityPolicyRefreshAt: OptionalText,
  securityPolicyReceivedAt: OptionalText,
  securityPolicyAppliedAt: OptionalText,
  agentHealth: Schema.Array(Schema.Struct({ type: Schema.String, severity: Schema.Literal("error", "warning") })),
  agentHealthErrors: Schema.Struct({ errors: Messages, warnings: Messages })
})

/** Clients crash on a workload whose `agent` has no `config`, so an unmanaged one has that much too. */
const AgentRecord = Schema.Struct({
  config: Schema.Struct({
    mode: LegacyMode,
    enforcementMode: EnforcementMode,
    logTraffic: Schema.Boolean,
    visibilityLevel: VisibilityLevel,
    securityPolicyUpdateMode: Schema.Literal("static", "adaptive")
  }),
  href: Schema.optional(href(AgentId, "agent")),
  type: Schema.optional(Schema.Literal("Host")),
  activePceFqdn: Schema.optional(OptionalText),
  targetPceFqdn: Schema.optional(OptionalText),
  unpairAllowed: Schema.optional(Schema.Boolean),
  secureConnect: Schema.optional(Schema.Struct({ matchingIssuerName: Schema.String })),
  status: Schema.optional(AgentStatus)
})

export const WorkloadRecord = Schema.Struct({
  href: href(WorkloadId),
  deleted: Schema.Boolean,
  managed: Schema.Boolean,
  ...WorkloadInput.fields,
  labels: Schema.Array(LabelSummary),
  interfaces: Schema.Array(InterfaceRecord),
  services: Schema.Struct({
    uptimeSeconds: Schema.optional(Schema.Int),
    createdAt: Schema.optional(Schema.String),
    openServicePorts: Schema.optional(Schema.Array(OpenPort))
  }),
  agent: AgentRecord,
  ven: omittedWhenNull(
    Schema.Struct({
      href: href(WorkloadId, "ven"),
      hostname: OptionalText,
      name: OptionalText,
      status: Schema.String,
      venType: Schema.String,
      version: Schema.String
    })
  ),
  containerCluster: omittedWhenNull(ClusterSummary),
  /** Only while it is quarantined. */
  quarantine: Schema.optional(QuarantineRecord),
  /** Only under `staged=true`. */
  stagedPolicy: Schema.optional(Schema.NullOr(StagedPolicyRecord)),
  containersInheritHostPolicy: Schema.Boolean,
  blockedConnectionAction: Schema.Literal("drop", "reject"),
  firewallCoexistence: Schema.optional(Schema.Struct({ illumioPrimary: Schema.Boolean })),
  ...riskFields,
  caps: Caps,
  ...stamps
})

export const presentInterfaces = ({ interfaces, network }: ShownWorkload): Array<typeof InterfaceRecord.Type> =>
  interfaces.map(({ name, address, cidrBlock, linkState, defaultGatewayAddress, friendlyName }) => ({
    name,
    address,
    cidrBlock,
    linkState,
    defaultGatewayAddress,
    friendlyName,
    loopback: isLoopback(address),
    network: network && { href: network.id, name: network.name },
    networkDetectionMode: "single_private_brn"
  }))

const messagesOf = (faults: ReadonlyArray<typeof Fault.Type>): Array<string> =>
  faults.map(({ type, message }) => message || type)

const presentAgent = (workload: ShownWorkload): typeof AgentRecord.Type => {
  const { agent, enforcementMode, logTraffic, visibilityLevel, updateMode } = workload
  const config = {
    mode: toLegacyMode(enforcementMode),
    enforcementMode,
    logTraffic,
    visibilityLevel,
    securityPolicyUpdateMode: updateMode
  }
  if (agent === null) return { config }
  const { firewallRuleCount, policyAppliedAt } = workload
  const [warnings, errors] = Arr.partition(agent.faults, isError)
  return {
    config,
    href: agent.id,
    type: "Host",
    activePceFqdn: agent.activePceFqdn,
    targetPceFqdn: agent.targetPceFqdn,
    unpairAllowed: agent.status === "active",
    secureConnect: { matchingIssuerName: "" },
    status: {
      status: agent.status,
      uid: workload.id,
      managedSince: agent.managedSince,
      uptimeSeconds: agent.uptimeSeconds,
      instanceId: null,
      agentVersion: agent.version,
      lastHeartbeatOn: agent.lastHeartbeatAt,
      fwConfigCurrent: agent.syncState === "applied",
      securityPolicySyncState: agent.syncState,
      firewallRuleCount,
      securityPolicyRefreshAt: policyAppliedAt,
      securityPolicyReceivedAt: policyAppliedAt,
      securityPolicyAppliedAt: policyAppliedAt,
      agentHealth: agent.faults.map((fault) => ({ type: fault.type, severity: isError(fault) ? "error" : "warning" })),
      agentHealthErrors: { errors: messagesOf(errors), warnings: messagesOf(warnings) }
    }
  }
}

const unscored: Risks = { riskSummary: { ransomware: null } }

/** A workload in a list, where `services` is left empty. The fields are named, since a spread costs ten times as much. */
export const presentWorkload = (workload: ShownWorkload, risks = unscored): typeof WorkloadRecord.Type => {
  const { id, agent, name, hostname } = workload
  return {
    href: id,
    deleted: workload.deletedAt !== null,
    managed: agent !== null,
    caps: workload.permitted,
    name,
    hostname,
    description: workload.description,
    ignoredInterfaceNames: workload.ignoredInterfaceNames,
    publicIp: workload.publicIp,
    osId: workload.osId,
    osDetail: workload.osDetail,
    online: workload.online,
    enforcementMode: workload.enforcementMode,
    visibilityLevel: workload.visibilityLevel,
    logTraffic: workload.logTraffic,
    servicePrincipalName: workload.servicePrincipalName,
    distinguishedName: workload.distinguishedName,
    agentToPceCertificateAuthenticationId: workload.agentToPceCertificateAuthenticationId,
    serviceProvider: workload.serviceProvider,
    dataCenter: workload.dataCenter,
    dataCenterZone: workload.dataCenterZone,
    externalDataSet: workload.externalDataSet,
    externalDataReference: workload.externalDataReference,
    containerCluster: workload.containerCluster,
    quarantine: workload.quarantine,
    containersInheritHostPolicy: workload.containersInheritHostPolicy,
    firewallCoexistence: workload.firewallCoexistence,
    createdAt: workload.createdAt,
    updatedAt: workload.updatedAt,
    createdBy: workload.createdBy,
    updatedBy: workload.updatedBy,
    labels: workload.labelRecords,
    interfaces: presentInterfaces(workload),
    services: {},
    agent: presentAgent(workload),
    ven: agent && { href: id, name, hostname, status: agent.status, venType: agent.venType, version: agent.version },
    blockedConnectionAction: workload.rejectsBlockedConnections ? "reject" : "drop",
    riskSummary: risks.riskSummary,
    vulnerabilitySummary: risks.vulnerabilitySummary,
    vulnerabilitiesSummary: risks.vulnerabilitiesSummary,
    detectedVulnerabilities: risks.detectedVulnerabilities
  }
}

/** The revision is not written, but makes the ETag. */
export const presentWorkloadInFull = (
  workload: ShownWorkload,
  risks = unscored
): typeof WorkloadRecord.Type & Pick<ShownWorkload, "revision"> => {
  const { agent } = workload
  const listed = { ...presentWorkload(workload, risks), revision: workload.revision }
  return agent === null ? listed : { ...listed, services: { createdAt: agent.managedSince, ...agent } }
}
