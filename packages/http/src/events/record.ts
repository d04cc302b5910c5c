import { eventTypes, type ShownEvent } from "@firebreak/core"
import { atOnce, type Paced } from "@firebreak/core/internal"
import { Schema } from "effect"
import { HrefText, written } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"
import { changeWriter, Translator } from "./changes.js"

const Creator = Schema.Struct({ href: HrefText, username: Schema.String, hostname: Schema.String, name: Schema.String })

// Syslog's layouts print this record too, so it is built in the wire's own spelling.
const WireEvent = Schema.Struct({
  href: HrefText,
  timestamp: Schema.String,
  pce_fqdn: Schema.String,
  created_by: Schema.Record({ key: Schema.String, value: Schema.partial(Creator) }),
  event_type: Schema.Literal(...eventTypes),
  status: Schema.NullOr(Schema.Literal("success", "failure")),
  severity: Schema.Literal("info", "warning", "err"),
  action: Schema.NullOr(
    Schema.Struct({
      uuid: Schema.String,
      api_endpoint: Schema.String,
      api_method: Schema.String,
      http_status_code: Schema.Int,
      src_ip: Schema.NullOr(Schema.String),
      info: Schema.optional(Schema.Struct({ api_key_id: Schema.String })),
      errors: Schema.optional(Schema.Unknown)
    })
  ),
  resource_changes: Schema.Array(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  notifications: Schema.Array(
    Schema.Struct({ uuid: Schema.String, notification_type: Schema.String, info: Schema.Unknown })
  )
})
export type WireEvent = typeof WireEvent.Type

/** The parts of an event have no id in storage. Each gets one that is made from the event's, and so never changes. */
const partId = (eventId: string, index: number): string =>
  eventId.slice(0, -8) + ((Number.parseInt(eventId.slice(-8), 16) + 1 + index) % 2 ** 32).toString(16).padStart(8, "0")

const creatorOf = (
  { author: { type, id, name }, authorWorkload }: ShownEvent,
  place: Place
): Record<string, object> => {
  if (id === null || type === "system") return { system: {} }
  const href = hrefOf(place, { kind: type, id })
  if (type === "user" || type === "host") return { user: { href, username: name } }
  if (type !== "agent") return { [type]: { href, name } }
  const ven = authorWorkload && { href: hrefOf(place, { kind: "ven", id: authorWorkload }), hostname: name }
  return { agent: { href, hostname: name }, ...(ven && { ven }) }
}

export function* writeEvent(event: ShownEvent, fqdn: string): Paced<WireEvent> {
  const { id, request, apiKeyId, changes } = event
  const place: Place = { orgId: event.orgId, version: "draft" }
  const writeChange = changeWriter(event)
  const resourceChanges: Array<Record<string, unknown>> = []
  for (const [index, change] of changes.entries()) {
    resourceChanges.push({ uuid: partId(id, 1 + index), ...(yield* writeChange(change)) })
    yield
  }
  return {
    href: hrefOf(place, { kind: "event", id }),
    timestamp: event.timestamp,
    pce_fqdn: fqdn,
    created_by: creatorOf(event, place),
    event_type: event.type,
    status: event.status,
    severity: event.severity,
    action: request && {
      uuid: partId(id, 0),
      api_endpoint: request.endpoint,
      api_method: request.method,
      http_status_code: request.status,
      src_ip: request.sourceIp,
      ...(apiKeyId !== null && { info: { api_key_id: apiKeyId } }),
      ...("errors" in request && { errors: request.errors })
    },
    resource_changes: resourceChanges,
    notifications: event.notifications.map(({ type, info }, index) => ({
      uuid: partId(id, 1 + changes.length + index),
      notification_type: type,
      info: new Translator().write(info, place)
    }))
  }
}

export const wireEvent = (event: ShownEvent, fqdn: string): WireEvent => atOnce(writeEvent(event, fqdn))

/** The event of a long IP list holds all its ranges, so even one event can take long. */
export function* wireEvents(events: ReadonlyArray<ShownEvent>, fqdn: string): Paced<Array<WireEvent>> {
  const records: Array<WireEvent> = []
  for (const event of events) records.push(yield* writeEvent(event, fqdn))
  return records
}

export const EventRecord = written<WireEvent>(WireEvent, (event) => event)
