import { Schema } from "effect"
import { IpAddress, IpBlock } from "../base/addresses/address.js"
import { FqdnPattern } from "../base/addresses/fqdn.js"
import { limits } from "../base/limits.js"
import { defaulted, described, exactlyOneOf, externalData, LongText, many, nullable } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../base/schema/ids.js"
import { defineKind, definePolicyKind, externalClaim, nameAndExternalClaims, stamps } from "./catalog/Kind.js"
import { ContainerWorkloadId } from "./containers.js"
import { LabelId } from "./labels.js"
import { NetworkId } from "./orgs.js"
import { Port, PortRange, protocols, ServiceId } from "./services.js"
import { WorkloadId } from "./workloads.js"

export const VirtualServiceId: IdSchema<VirtualServiceId> = idOf("virtual_service", Uuid)
export type VirtualServiceId = Branded<string, "virtual_service">

/** A further destination of the virtual service. Its port, if it has one, takes the place of the service's ports. */
const ServiceAddress = Schema.Struct({
  ip: nullable(IpAddress),
  network: nullable(NetworkId),
  fqdn: nullable(FqdnPattern),
  port: nullable(Port),
  description: nullable(LongText)
}).pipe(Schema.filter((address) => exactlyOneOf(address, ["ip", "fqdn"])))

export const VirtualServiceInput = Schema.Struct({
  ...described,
  labels: many(LabelId, limits.labelDimensions),
  service: nullable(ServiceId),
  servicePorts: many(PortRange),
  applyTo: defaulted(Schema.Literal("host_only", "internal_bridge_network"), "host_only"),
  /** Addresses that stand in peers' policy in the place of those of the bound workloads. */
  ipOverrides: many(IpBlock),
  serviceAddresses: many(ServiceAddress),
  ...externalData
})
export interface VirtualServiceInput extends Schema.Schema.Encoded<typeof VirtualServiceInput> {}

export const VirtualService = Schema.Struct({ id: VirtualServiceId, ...VirtualServiceInput.fields, ...stamps })
export type VirtualService = typeof VirtualService.Type

export const virtualServiceKind = definePolicyKind({
  name: "virtual_service",
  schema: VirtualService,
  unique: nameAndExternalClaims
})

export const ServiceBindingId: IdSchema<ServiceBindingId> = idOf("service_binding", Uuid)
export type ServiceBindingId = Branded<string, "service_binding">

/** Replaces the virtual service's entry that starts at `port`. With no `port` or no `proto`, any is replaced. */
export const PortOverride = Schema.Struct({
  port: nullable(Port),
  proto: nullable(Schema.Literal(protocols.tcp, protocols.udp)),
  newPort: Port,
  newToPort: nullable(Port)
}).pipe(
  Schema.filter(({ newPort, newToPort }) => (newToPort ?? newPort) >= newPort || "has `newToPort` below `newPort`")
)
export type PortOverride = typeof PortOverride.Type

export const ServiceBindingInput = Schema.Struct({
  virtualService: VirtualServiceId,
  workload: nullable(WorkloadId),
  containerWorkload: nullable(ContainerWorkloadId),
  portOverrides: many(PortOverride),
  ...externalData
})
export interface ServiceBindingInput extends Schema.Schema.Encoded<typeof ServiceBindingInput> {}

export const ServiceBinding = Schema.Struct({ id: ServiceBindingId, ...ServiceBindingInput.fields, ...stamps })
export type ServiceBinding = typeof ServiceBinding.Type

export const serviceBindingKind = defineKind({
  name: "service_binding",
  schema: ServiceBinding,
  dependent: true,
  unique: externalClaim
})
