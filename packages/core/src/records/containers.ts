import { Schema } from "effect"
import { IpAddress, IpBlock } from "../base/addresses/address.js"
import { limits } from "../base/limits.js"
import { explained } from "../base/schema/descriptions.js"
import { defaulted, described, flag, list, LongText, many, Name, nullable, ShortText } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, partId, Serial, Uuid } from "../base/schema/ids.js"
import { ContainerClusterId } from "./agents.js"
import { defineKind, referenceKey, stamps } from "./catalog/Kind.js"
import { LabelId, LabelKey } from "./labels.js"
import { HeldAddresses, readingMappedAsIpv4 } from "./mapped-addresses.js"
import { addressIndex, EnforcementMode, VisibilityLevel } from "./workloads.js"

export type ClusterId = ContainerClusterId

export const clusterLimits = {
  nodes: 5000,
  namespaces: 10_000,
  pods: 25_000,
  podAddresses: 8,
  serviceBackends: 10_000,
  restrictionLabels: 1000
} as const

/** The index key of whatever belongs to a cluster. */
export const inCluster = (id: ClusterId): string => referenceKey({ kind: "container_cluster", id })

export const ContainerClusterInput = Schema.Struct(described)
export interface ContainerClusterInput extends Schema.Schema.Encoded<typeof ContainerClusterInput> {}

export const ClusterNode = Schema.Struct({
  name: Name,
  machineId: nullable(Name),
  address: nullable(IpAddress),
  podSubnet: nullable(IpBlock)
})
export type ClusterNode = typeof ClusterNode.Type

export const ClusterError = Schema.Struct({
  errorType: Schema.Literal("duplicate_machine_id", "duplicate_node_name"),
  duplicateIds: Schema.Array(Schema.String),
  /** The event that was raised when these duplicates were first reported. */
  auditEvent: partId("event", Uuid)
})
export type ClusterError = typeof ClusterError.Type

/** What a cluster says of its own software. */
export const clusterFacts = {
  managerType: nullable(ShortText),
  networkType: nullable(ShortText),
  containerRuntime: nullable(ShortText),
  kubelinkVersion: nullable(ShortText)
}

export const ContainerCluster = Schema.Struct({
  id: ContainerClusterId,
  ...ContainerClusterInput.fields,
  ...clusterFacts,
  nodes: many(ClusterNode),
  errors: many(ClusterError),
  online: flag(false),
  pceFqdn: nullable(Name),
  /** An unchanged report leaves the record alone, so this is current only as the service shows it. */
  lastConnected: nullable(Schema.String),
  ...stamps
})
export type ContainerCluster = typeof ContainerCluster.Type

export const containerClusterKind = defineKind({
  name: "container_cluster",
  schema: ContainerCluster,
  unique: ({ name }) => [["name", name]]
})

export const tokenIndex = (hash: string): string => `token:${hash}`

/** The hash of a cluster's token, kept apart from the cluster so that no read and no event can show it. */
export const clusterTokenKind = defineKind({
  name: "container_cluster_token",
  schema: Schema.Struct({ id: ContainerClusterId, hash: Schema.String, ...stamps }),
  index: ({ hash }) => [tokenIndex(hash)]
})

export const ContainerProfileId: IdSchema<ContainerProfileId> = idOf("container_workload_profile", Uuid)
export type ContainerProfileId = Branded<string, "container_workload_profile">

/** For one key, either the label that every pod gets, or the labels from which a pod may ask for one. */
export const LabelTermInput = Schema.Struct({
  key: Schema.optional(LabelKey),
  assignment: Schema.optional(LabelId),
  restriction: explained(
    Schema.optional(list(LabelId, { max: clusterLimits.restrictionLabels })),
    "The labels of this key from which a pod may ask for one."
  )
})
export type LabelTermInput = typeof LabelTermInput.Type

const LabelTerm = Schema.Struct({
  key: LabelKey,
  assignment: Schema.optional(LabelId),
  // A restriction does not keep its labels from being deleted, so these ids are no references.
  restriction: Schema.optional(Schema.Array(partId("label", Serial)))
})
export type LabelTerm = typeof LabelTerm.Type

const podState = {
  managed: explained(
    flag(false),
    "Whether pods give verdicts; an unmanaged one is only a peer, like an unmanaged workload."
  ),
  enforcementMode: defaulted(EnforcementMode, "idle"),
  visibilityLevel: defaulted(VisibilityLevel, "flow_summary"),
  logTraffic: flag(false)
}

export const ContainerProfileInput = Schema.Struct({
  name: explained(
    nullable(ShortText),
    "A profile without a namespace is taken by the first namespace of this name, and so sets its policy in advance."
  ),
  description: nullable(LongText),
  labels: Schema.optional(list(LabelTermInput, { max: limits.labelDimensions })),
  ...podState
})
export interface ContainerProfileInput extends Schema.Schema.Encoded<typeof ContainerProfileInput> {}

export const ContainerProfile = Schema.Struct({
  id: ContainerProfileId,
  cluster: ContainerClusterId,
  ...ContainerProfileInput.fields,
  labels: Schema.Array(LabelTerm),
  /** The default profile has no pods. The profile of each new namespace starts as a copy of it. */
  isDefault: Schema.Boolean,
  namespace: Schema.NullOr(Name),
  /** Whether the cluster has the namespace now. */
  linked: Schema.Boolean,
  ...stamps
})
export type ContainerProfile = typeof ContainerProfile.Type

export const containerProfileKind = defineKind({
  name: "container_workload_profile",
  schema: ContainerProfile,
  unique: ({ cluster, name }) => (name ? [["name", `${cluster}/${name}`]] : [])
})

export const ContainerWorkloadId: IdSchema<ContainerWorkloadId> = idOf("container_workload", Uuid)
export type ContainerWorkloadId = Branded<string, "container_workload">

const AskedLabels = many(Schema.Struct({ key: LabelKey, value: Name }), limits.labelDimensions)

/** A pod. It carries a copy of what its profile gives it, so that policy reads this one record. */
export const ContainerWorkload = Schema.Struct({
  id: ContainerWorkloadId,
  cluster: ContainerClusterId,
  profile: ContainerProfileId,
  namespace: Name,
  name: Name,
  node: nullable(Name),
  askedLabels: AskedLabels,
  labels: Schema.Array(LabelId),
  ...podState,
  addresses: HeldAddresses,
  ...stamps
})
export type ContainerWorkload = typeof ContainerWorkload.Type

export const containerWorkloadKind = readingMappedAsIpv4(
  defineKind({
    name: "container_workload",
    schema: ContainerWorkload,
    index: ({ addresses }) => addresses.map(({ address }) => addressIndex(address))
  })
)

const ReportedBackend = Schema.Struct({ namespace: Name, name: Name, kind: Name })
export type ReportedBackend = typeof ReportedBackend.Type

export const ServiceBackend = Schema.Struct({
  id: Uuid,
  cluster: ContainerClusterId,
  ...ReportedBackend.fields,
  ...stamps
})
export type ServiceBackend = typeof ServiceBackend.Type

export const serviceBackendKind = defineKind({ name: "service_backend", schema: ServiceBackend })

const ReportedPod = Schema.Struct({
  namespace: Name,
  name: Name,
  node: nullable(Name),
  addresses: many(IpAddress, clusterLimits.podAddresses),
  /** Such a pod uses its node's addresses, so it holds none of its own. */
  hostNetwork: flag(false),
  labels: AskedLabels
})
export type ReportedPod = typeof ReportedPod.Type

/** A list that is given replaces the one before it, and whatever is left out stays. So `{}` is a heartbeat. */
export const ClusterReport = Schema.Struct({
  managerType: Schema.optional(clusterFacts.managerType.from),
  networkType: Schema.optional(clusterFacts.networkType.from),
  containerRuntime: Schema.optional(clusterFacts.containerRuntime.from),
  kubelinkVersion: Schema.optional(clusterFacts.kubelinkVersion.from),
  nodes: Schema.optional(list(ClusterNode, { max: clusterLimits.nodes })),
  namespaces: Schema.optional(list(Schema.Struct({ name: Name }), { max: clusterLimits.namespaces })),
  pods: Schema.optional(list(ReportedPod, { max: clusterLimits.pods })),
  serviceBackends: Schema.optional(list(ReportedBackend, { max: clusterLimits.serviceBackends }))
})
export type ClusterReport = typeof ClusterReport.Type
