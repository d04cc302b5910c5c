import { Schema } from "effect"
import { IpAddress } from "../addresses/address.js"
import { Count, defaulted, integer, LongText, many, Name, nullable, ShortText } from "../schema/fields.js"
import { idOf, partId, Serial, Uuid } from "../schema/ids.js"

export const AgentId = partId("agent", Serial)
export type AgentId = typeof AgentId.Type

export const ContainerClusterId = idOf("container_cluster", Uuid)

export const AgentStatus = Schema.Literal("active", "suspended")
export type AgentStatus = typeof AgentStatus.Type

export const VenType = Schema.Literal("server", "endpoint", "containerized")

export const OpenPort = Schema.Struct({
  protocol: integer(0, 255),
  address: IpAddress,
  port: integer(0, 65_535),
  processName: nullable(LongText),
  user: nullable(ShortText),
  package: nullable(ShortText),
  winServiceName: nullable(ShortText)
})

/** What is known of an agent from its own reports. */
export const AgentReport = Schema.Struct({
  version: defaulted(Name, "23.5.0-1"),
  venType: defaulted(VenType, "server"),
  health: defaulted(Schema.Literal("active", "warning", "error"), "active"),
  syncState: defaulted(Schema.Literal("syncing", "applied", "staged"), "syncing"),
  uptimeSeconds: defaulted(Count, 0),
  openServicePorts: many(OpenPort)
})

/** The agent of a managed workload. It lives inside the workload's record. */
export const Agent = Schema.Struct({
  id: AgentId,
  status: AgentStatus,
  managedSince: Schema.String,
  lastHeartbeatAt: Schema.String,
  activePceFqdn: nullable(Name),
  targetPceFqdn: nullable(Name),
  containerCluster: nullable(ContainerClusterId),
  ...AgentReport.fields
})
export type Agent = typeof Agent.Type
