import { Predicate, Schema } from "effect"
import { Certificates, ServerAddress } from "../../../accounts/external-login/model.js"
import { integer, list, LongText, nullable, ShortText } from "../../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../../../base/schema/ids.js"
import type { Verdict } from "../../../evaluator/meaning/precedence.js"
import { defineKind, type Kind, stamps } from "../../../records/catalog/Kind.js"
import type { View } from "../../../records/catalog/View.js"
import { regionNamed } from "../../../records/regions.js"
import { protocols } from "../../../records/services.js"
import type { AuditEvent } from "../../../store/audit/events.js"
import { MinSeverity, isAtLeast } from "../../../store/audit/settings.js"

/** In one org. */
export const maxDestinations = 20

export const SyslogDestinationId: IdSchema<SyslogDestinationId> = idOf("syslog_destination", Uuid)
export type SyslogDestinationId = Branded<string, "syslog_destination">

export const RemoteSyslog = Schema.Struct({
  address: ServerAddress,
  port: integer(0, 65_535),
  protocol: Schema.Literal(protocols.tcp, protocols.udp),
  tlsEnabled: Schema.Boolean,
  tlsVerifyCert: Schema.Boolean,
  /** The authorities to trust in the place of the system's. Terraform sends an empty text for none. */
  tlsCaBundle: Schema.optional(Schema.NullOr(Schema.Union(Schema.Literal(""), Certificates)))
})
export type RemoteSyslog = typeof RemoteSyslog.Type

/** How records are told apart over TLS: each after its length, as RFC 5425 has it, or each before a line feed. */
const TlsFraming = Schema.Literal("octet_counting", "line_feed")
export type TlsFraming = typeof TlsFraming.Type

export const SyslogDestinationInput = Schema.Struct({
  /** The regions of a supercluster that send it their flows and status. */
  pceScope: list(ShortText, { max: 100 }),
  type: Schema.Literal("local_syslog", "remote_syslog"),
  description: LongText,
  auditEventLogger: Schema.Struct({
    configurationEventIncluded: Schema.Boolean,
    systemEventIncluded: Schema.Boolean,
    minSeverity: MinSeverity
  }),
  trafficEventLogger: Schema.Struct({
    trafficFlowAllowedEventIncluded: Schema.Boolean,
    trafficFlowPotentiallyBlockedEventIncluded: Schema.Boolean,
    trafficFlowBlockedEventIncluded: Schema.Boolean
  }),
  nodeStatusLogger: Schema.Struct({ nodeStatusIncluded: Schema.Boolean }),
  remoteSyslog: nullable(RemoteSyslog),
  /** Null is `octet_counting`. It stands outside `remoteSyslog`, which clients that do not know it replace whole. */
  tlsFraming: nullable(TlsFraming)
})
export interface SyslogDestinationInput extends Schema.Schema.Encoded<typeof SyslogDestinationInput> {}

const SyslogDestination = Schema.Struct({ id: SyslogDestinationId, ...SyslogDestinationInput.fields, ...stamps })
export type SyslogDestination = typeof SyslogDestination.Type

const kind = defineKind({ name: "syslog_destination", schema: SyslogDestination })

/** A TLS destination that was stored without a framing has been sent line feeds, and its collector expects them. */
export const syslogDestinationKind: Kind<SyslogDestination> = {
  ...kind,
  decode: (json) => {
    const isUnstated = !Predicate.hasProperty(json, "tlsFraming")
    const destination = kind.decode(json)
    return isUnstated && destination.remoteSyslog?.tlsEnabled
      ? { ...destination, tlsFraming: "line_feed" }
      : destination
  }
}

/** A system event is one that the server raises of its own accord. All others are configuration events. */
export const takesEvent = ({ auditEventLogger: logger }: SyslogDestination, event: AuditEvent): boolean => {
  const isSystemEvent = event.type.startsWith("system_task.") || event.type === "request.internal_server_error"
  const isIncluded = isSystemEvent ? logger.systemEventIncluded : logger.configurationEventIncluded
  return isIncluded && isAtLeast(event.severity, logger.minSeverity)
}

/** A flow whose decision is unknown has no switch of its own. It was not stopped, so it goes with the allowed ones. */
export const takesFlow = ({ trafficEventLogger: logger }: SyslogDestination, decision: Verdict): boolean => {
  if (decision === "blocked") return logger.trafficFlowBlockedEventIncluded
  if (decision === "potentially_blocked") return logger.trafficFlowPotentiallyBlockedEventIncluded
  return logger.trafficFlowAllowedEventIncluded
}

/** A scope that names no region takes in all, so a standalone server sends whatever the scope says. */
export const isInScope = (view: View, { pceScope }: SyslogDestination, region: string): boolean => {
  const named = pceScope.flatMap((name) => regionNamed(view, name)?.id ?? [])
  return named.length === 0 || named.includes(region)
}
