import type { Reference } from "../../base/errors.js"
import { sameData } from "../../base/runtime/sameData.js"
import { timestampOf } from "../../base/runtime/time.js"
import type { Id, OrgId } from "../../base/schema/ids.js"
import type { EncodedEvent } from "../../base/storage/EventLog.js"
import { type Author, stamps, type Stored } from "../../records/catalog/Kind.js"
import type { Caller, RequestFacts } from "../access/Caller.js"
import type { EventType } from "./types.js"

export interface ResourceChange {
  readonly kind: string
  readonly id: Id
  /** The record that holds this one, such as a rule's ruleset. */
  readonly parent: Reference | null
  readonly change: "create" | "update" | "delete"
  /** The fields by which a reader knows the record, so that the event still makes sense once the record is gone. */
  readonly summary: Readonly<Record<string, unknown>>
  readonly fields: Readonly<Record<string, { readonly before: unknown; readonly after: unknown }>>
}

export interface Notification {
  readonly type: string
  readonly info: Readonly<Record<string, unknown>> | null
}

/** From the lowest to the highest. */
export const severities = ["info", "warning", "err"] as const
export type Severity = (typeof severities)[number]

export interface AuditEvent {
  readonly id: string
  readonly orgId: OrgId
  readonly timestamp: string
  readonly type: EventType
  readonly severity: Severity
  readonly status: "success" | "failure" | null
  readonly author: Author & { readonly name: string }
  readonly apiKeyId: string | null
  readonly request: RequestFacts | null
  readonly changes: ReadonlyArray<ResourceChange>
  readonly notifications: ReadonlyArray<Notification>
}

/** What an operation says about an event. The transaction supplies the rest. */
export type EventDraft = Pick<AuditEvent, "type"> &
  Partial<Pick<AuditEvent, "id" | "severity" | "status" | "changes" | "notifications">>

export type RaisedEvent = EventDraft & { readonly orgId: OrgId; readonly caller: Caller }

/** What the log files an author under. One who has no id, such as a stranger whose login failed, counts as the system. */
export const authorKey = ({ type, id }: Author): string => (id === null ? "system" : `${type}/${id}`)

export const encodeEvent = (
  raised: RaisedEvent,
  context: { readonly id: string; readonly nowMillis: number }
): EncodedEvent => {
  const { orgId, caller, type, severity = "info", status = "success", changes = [], notifications = [] } = raised
  const event: AuditEvent = {
    id: raised.id ?? context.id,
    orgId,
    timestamp: timestampOf(context.nowMillis),
    type,
    severity,
    status,
    author: { type: caller.type, id: caller.id, name: caller.name },
    apiKeyId: caller.apiKeyId ?? null,
    request: caller.request ?? null,
    changes,
    notifications
  }
  const author = authorKey(caller)
  const body = JSON.stringify(event)
  return { id: event.id, orgId, timestampMillis: context.nowMillis, type, severity, status, author, body }
}

const summaryFields = new Set(["name", "hostname", "key", "value", "username", "labels"])

/** A record before and after a change, where null stands for no record. */
export type BeforeAndAfter<A> = readonly [before: A, after: A | null] | readonly [before: null, after: A]

/** Describes a step for the audit trail. `hidden` fields are left out. */
export const changeOf = <A extends Stored>(
  kind: string,
  step: BeforeAndAfter<A>,
  { parent = null, hidden = [] }: { readonly parent?: Reference | null; readonly hidden?: ReadonlyArray<string> } = {}
): ResourceChange => {
  const [before, after]: BeforeAndAfter<Stored> = step
  const record = before === null ? after : (after ?? before)
  const former = new Map<string, unknown>(Object.entries(before ?? {}))
  const fields = Object.entries(after ?? {})
    .filter(([name]) => name !== "id" && !(name in stamps) && !hidden.includes(name))
    .map(([name, value]) => [name, { before: former.get(name) ?? null, after: value }] as const)
    .filter(([, field]) => !sameData(field.before, field.after))
  return {
    kind,
    id: record.id,
    parent,
    change: before === null ? "create" : after === null ? "delete" : "update",
    summary: Object.fromEntries(Object.entries(record).filter(([name]) => summaryFields.has(name))),
    fields: Object.fromEntries(fields)
  }
}

/**
 * Texts of which one is in the body of every event that changed a record or a part of it, such as a ruleset's rule. A change
 * and its parent each begin with the kind and the id. JSON escapes the quotes in users' text, so no name can pass for one.
 */
export const textsAbout = ({ kind, id }: Reference): readonly [string, string] => {
  const parent = JSON.stringify({ kind, id })
  return [`${parent.slice(0, -1)},"parent":`, `"parent":${parent}`]
}
