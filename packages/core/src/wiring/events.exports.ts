// index
export { withLastKnownRevision } from "../catalog/Store.js"
export { Events } from "../events/Events.js"
export type { ResourceChange } from "../events/model.js"
export type { ShownEvent } from "../events/shown.js"
export { type SyslogDestination, SyslogDestinationId } from "../events/syslog/model.js"
export { OutboundNetworks } from "../events/syslog/outbound.js"
export { SyslogDestinations } from "../events/syslog/SyslogDestinations.js"
export { Health } from "../health/Health.js"

// schemas
export { EventId, EventQuery } from "../events/Events.js"
export { EventSettings } from "../events/settings.js"
export { auditedShape } from "../events/shapes.js"
export { RemoteSyslog, SyslogDestinationInput } from "../events/syslog/model.js"

// ports
