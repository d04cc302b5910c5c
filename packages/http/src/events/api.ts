import { eventTypes, InvalidInput, SyslogDestinationId } from "@firebreak/core"
import { EventId, EventQuery, EventSettings, RemoteSyslog, SyslogDestinationInput } from "@firebreak/core/internal"
import { Predicate, Schema } from "effect"
import { collection, json, noContent, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { bodiesOf, paged, resourceApi } from "../operations/resource.js"
import { stamps } from "../wire/common.js"
import { href, HrefText, withForm } from "../wire/forms.js"
import { idIn, referenceIn } from "../wire/hrefs.js"
import { omittedWhenNull } from "../wire/write.js"
import { EventRecord } from "./record.js"

export const eventLimits = { byDefault: 100, atMost: 10_000 }

const authorTypes = ["user", "host", "agent", "service_account", "container_cluster"] as const

const Creator = withForm(EventQuery.fields.author.from, {
  shape: Schema.String,
  read: (given, place, path) => {
    const named = Predicate.hasProperty(given, "href") ? given.href : given
    const text = Predicate.isString(named) ? named : ""
    if (text === "system" || text === "/users/0") return { type: "system", id: null }
    // A record's `created_by` names a service account without its org.
    const full = text.startsWith("/service_accounts/") ? `/orgs/${place.orgId}${text}` : text
    const found = authorTypes.map((type) => ({ type, id: idIn(place, type, full) })).find(({ id }) => id !== undefined)
    if (found !== undefined) return found
    throw new InvalidInput({ path, reason: "must be system, or the href of a user, agent, service account or cluster" })
  }
})

const Subject = withForm(EventQuery.fields.object.from, {
  shape: Schema.String,
  read: (given, place, path) => {
    const named = Predicate.hasProperty(given, "href") ? given.href : given
    const found = referenceIn(place, Predicate.isString(named) ? named : "")
    if (found === undefined) throw new InvalidInput({ path, reason: "must be the href of a record of this org" })
    // A VEN is a view of its workload, whose events are its own.
    return found.kind === "ven" ? { ...found, kind: "workload" } : found
  }
})

const Filters = Schema.Struct({
  ...EventQuery.fields,
  type: Schema.optional(withForm(EventQuery.fields.type.from, { shape: Schema.Literal(...eventTypes) })),
  severity: Schema.optional(Schema.Literal("info", "informational", "warning", "err", "error")),
  author: Schema.optional(Creator),
  object: Schema.optional(Subject)
})

const SettingsRecord = Schema.Struct({ href: HrefText, ...EventSettings.fields })
const settings = { path: `${org}/settings/events`, experimental: true } as const

/** Nobody knows how long an event is until it has been read. That of the longest IP list takes about this much. */
const reservesBytes = 32 * 2 ** 20

export const eventsApi = {
  list: operation({
    method: "GET",
    path: `${org}/events`,
    summary: "List events, newest first",
    query: query(
      Filters,
      { type: "event_type", from: "timestamp[gte]", to: "timestamp[lte]", author: "created_by", object: "resource" },
      // workloader's ven-health sends both times, whether or not it was given them.
      { unsetWhenEmpty: ["from", "to"] }
    ),
    defaultLimit: eventLimits.byDefault,
    reservesBytes,
    reply: collection(EventRecord)
  }),
  get: operation({
    method: "GET",
    path: `${org}/events/:id`,
    summary: "Get an event",
    params: { id: EventId },
    reservesBytes,
    reply: json(EventRecord)
  }),
  getSettings: operation({
    ...settings,
    conditional: true,
    method: "GET",
    summary: "Get the event settings",
    reply: json(SettingsRecord)
  }),
  updateSettings: operation({
    ...settings,
    conditional: true,
    method: "PUT",
    summary: "Change the event settings",
    body: bodiesOf({ input: EventSettings, record: SettingsRecord }).update,
    reply: noContent
  })
}

export const syslogDestinationsApi = resourceApi({
  path: `${org}/settings/syslog/destinations`,
  nouns: ["a syslog destination", "syslog destinations"],
  experimental: true,
  id: SyslogDestinationId,
  query: paged,
  input: SyslogDestinationInput,
  record: Schema.Struct({
    href: href(SyslogDestinationId),
    ...SyslogDestinationInput.fields,
    remoteSyslog: omittedWhenNull(RemoteSyslog),
    tlsFraming: omittedWhenNull(Schema.Literal("octet_counting", "line_feed")),
    ...stamps
  })
})
