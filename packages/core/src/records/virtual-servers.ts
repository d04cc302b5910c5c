import { Schema } from "effect"
import { IpAddress } from "../base/addresses/address.js"
import { limits } from "../base/limits.js"
import { described, exactlyOneOf, externalData, list, Name, nullable } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../base/schema/ids.js"
import { defineKind, definePolicyKind, externalClaim, stamps } from "./catalog/Kind.js"
import type { View } from "./catalog/View.js"
import { LabelId } from "./labels.js"
import { Port, protocols, ServiceId } from "./services.js"
import { WorkloadId } from "./workloads.js"

export const DiscoveredVirtualServerId: IdSchema<DiscoveredVirtualServerId> = idOf("discovered_virtual_server", Uuid)
export type DiscoveredVirtualServerId = Branded<string, "discovered_virtual_server">

export const DiscoveredVirtualServerInput = Schema.Struct({
  name: Name,
  vipPort: Schema.Struct({ vip: IpAddress, port: Port, protocol: Schema.Literal(protocols.tcp, protocols.udp) })
})
export interface DiscoveredVirtualServerInput extends Schema.Schema.Encoded<typeof DiscoveredVirtualServerInput> {}

export const DiscoveredVirtualServer = Schema.Struct({
  id: DiscoveredVirtualServerId,
  ...DiscoveredVirtualServerInput.fields,
  ...stamps
})
export type DiscoveredVirtualServer = typeof DiscoveredVirtualServer.Type

// The address is not versioned, so it never changes, and old versions of the policy can still name a deleted one.
export const discoveredVirtualServerKind = defineKind({
  name: "discovered_virtual_server",
  schema: DiscoveredVirtualServer,
  deletion: "soft"
})

export const VirtualServerId: IdSchema<VirtualServerId> = idOf("virtual_server", Uuid)
export type VirtualServerId = Branded<string, "virtual_server">

export const VirtualServerMode = Schema.Literal("unmanaged", "enforced")

const PoolMember = Schema.Struct({ label: Schema.optional(LabelId), workload: Schema.optional(WorkloadId) }).pipe(
  Schema.filter((member) => exactlyOneOf(member, ["label", "workload"]))
)

export const VirtualServerInput = Schema.Struct({
  ...described,
  labels: list(LabelId, { max: limits.labelDimensions }),
  service: ServiceId,
  providers: list(PoolMember),
  mode: VirtualServerMode,
  /** The address and port. Without them, a rule on this virtual server opens nothing. */
  discoveredVirtualServer: nullable(DiscoveredVirtualServerId),
  ...externalData
})
export interface VirtualServerInput extends Schema.Schema.Encoded<typeof VirtualServerInput> {}

export const VirtualServer = Schema.Struct({ id: VirtualServerId, ...VirtualServerInput.fields, ...stamps })
export type VirtualServer = typeof VirtualServer.Type

export const virtualServerKind = definePolicyKind({
  name: "virtual_server",
  schema: VirtualServer,
  unique: externalClaim
})

export const vipPortOf = (view: View, server: VirtualServer): DiscoveredVirtualServer["vipPort"] | undefined =>
  view.table(discoveredVirtualServerKind).get(server.discoveredVirtualServer ?? "")?.vipPort
