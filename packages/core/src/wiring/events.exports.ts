// index
export { withLastKnownRevision } from "../catalog/Store.js"
export { Events } from "../events/Events.js"
export type { ResourceChange } from "../events/model.js"
export type { ShownEvent } from "../events/shown.js"
export { type SyslogDestination, SyslogDestinationId } from "../events/syslog/model.js"
export { OutboundNetworks } from "../events/syslog/outbound.js"
export { SyslogDestinations } from "../events/syslog/SyslogDestinations.js"
export type { Census } from "../health/census.js"
export { Health } from "../health/Health.js"
export type { HealthReport, NodeHealth } from "../health/model.js"
export type { Thresholds, ThresholdsPatch } from "../health/thresholds.js"

// schemas
export { IpBlock } from "../addresses/address.js"
export { EventId, EventQuery } from "../events/Events.js"
export { EventSettings } from "../events/settings.js"
export { auditedShape } from "../events/shapes.js"
export { RemoteSyslog, SyslogDestinationInput } from "../events/syslog/model.js"

// ports
export {
  type LabelledEnd,
  type LabelledFlow,
  type NodeStatus,
  type Sender,
  SyslogDialer,
  type SyslogEndpoint,
  SyslogLayout,
  type SyslogLink,
  Undelivered
} from "../events/syslog/ports.js"
export { DatabaseProbe, type Standby, type WatchedDatabase } from "../health/DatabaseProbe.js"
