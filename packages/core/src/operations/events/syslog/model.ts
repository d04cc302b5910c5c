import { Predicate, Schema } from "effect"
import { Certificates, ServerAddress } from "../../../accounts/external-login/model.js"
import { explained } from "../../../base/schema/descriptions.js"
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
  address: explained(
    ServerAddress,
    "The collector's hostname or IP address, which is never link-local, and outside the first org must be within `--allow-outbound`."
  ),
  port: integer(0, 65_535),
  protocol: explained(Schema.Literal(protocols.tcp, protocols.udp), "6 for TCP, or 17 for UDP."),
  tlsEnabled: Schema.Boolean,
  tlsVerifyCert: Schema.Boolean,
  /** The authorities to trust in the place of the system's. Terraform sends an empty text for none. */
  tlsCaBundle: explained(
    Schema.optional(Schema.NullOr(Schema.Union(Schema.Literal(""), Certificates))),
    "PEM certificates to trust in the place of the system's."
  )
})
export type RemoteSyslog = typeof RemoteSyslog.Type

/** How records are told apart over TLS: each after its length, as RFC 5425 has it, or each before a line feed. */
const TlsFraming = Schema.Literal("octet_counting", "line_feed")
export type TlsFraming = typeof TlsFraming.Type

export const SyslogDestinationInput = Schema.Struct({
  pceScope: explained(
    list(ShortText, { max: 100 }),
    "The regions of a supercluster that send it their flows and status; a standalone server sends whatever this says."
  ),
  type: explained(
    Schema.Literal("local_syslog", "remote_syslog"),
    "`remote_syslog` sends to a collector, and `local_syslog` writes to the server's own log on standard error."
  ),
  description: LongText,
  auditEventLogger: Schema.Struct({
    configurationEventIncluded: explained(Schema.Boolean, "Sends every event that is not a system event."),
    systemEventIncluded: explained(Schema.Boolean, "Sends `system_task.*` and `request.internal_server_error`."),
    minSeverity: MinSeverity
  }),
  trafficEventLogger: Schema.Struct({
    trafficFlowAllowedEventIncluded: explained(
      Schema.Boolean,
      "Sends allowed flows, and those whose decision is unknown, such as uploaded ones."
    ),
    trafficFlowPotentiallyBlockedEventIncluded: Schema.Boolean,
    trafficFlowBlockedEventIncluded: Schema.Boolean
  }),
  nodeStatusLogger: Schema.Struct({
    nodeStatusIncluded: explained(Schema.Boolean, "Sends each server's health once a minute.")
  }),
  remoteSyslog: nullable(RemoteSyslog),
  /** Null is `octet_counting`. It stands outside `remoteSyslog`, which clients that do not know it replace whole. */
  tlsFraming: explained(
    nullable(TlsFraming),
    "Over TLS, `octet_counting`, the default, puts each record after its length as in RFC 5425, and `line_feed` suits a collector that reads lines."
  )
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
