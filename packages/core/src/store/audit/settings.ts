import { Schema } from "effect"
import { daySeconds } from "../../base/runtime/time.js"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, integer } from "../../base/schema/fields.js"
import { idOf, Serial } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type EventDraft, severities, type Severity } from "./events.js"

/** Settings spell the severities otherwise than events do. The order is the same. */
export const MinSeverity = Schema.Literal("informational", "warning", "error")
export type MinSeverity = typeof MinSeverity.Type

export const isAtLeast = (severity: Severity, minimum: MinSeverity): boolean =>
  severities.indexOf(severity) >= MinSeverity.literals.indexOf(minimum)

export const LogFormat = Schema.Literal("JSON", "CEF", "LEEF")
export type LogFormat = typeof LogFormat.Type

export const EventSettings = Schema.Struct({
  auditEventRetentionSeconds: explained(
    defaulted(integer(1, 200 * daySeconds), 30 * daySeconds),
    "How long events are kept, 30 days by default; an older one is hidden at once, and deleted within the hour."
  ),
  auditEventMinSeverity: explained(
    defaulted(MinSeverity, "informational"),
    "An event below this is not recorded at all, so anything above the default, `informational`, ends the audit trail of ordinary edits."
  ),
  format: explained(
    defaulted(LogFormat, "JSON"),
    "The layout of the records of all the org's syslog destinations, `JSON` by default."
  )
})
export interface EventSettings extends Schema.Schema.Type<typeof EventSettings> {}

const EventSettingsId = idOf("event_settings", Serial)
export const eventSettingsId = EventSettingsId.make(1)

/** An org has no record until its settings are first changed. */
export const eventSettingsKind = defineKind({
  name: "event_settings",
  schema: Schema.Struct({ id: EventSettingsId, ...EventSettings.fields, ...stamps })
})

const defaults = EventSettings.make({})

export const eventSettingsOf = (view: View): EventSettings => {
  const stored: EventSettings = view.table(eventSettingsKind).get(eventSettingsId) ?? defaults
  const { auditEventRetentionSeconds, auditEventMinSeverity, format } = stored
  return { auditEventRetentionSeconds, auditEventMinSeverity, format }
}

/** The time of the oldest event that the org still keeps. */
export const keptSinceMillis = (view: View, nowMillis: number): number =>
  nowMillis - 1000 * eventSettingsOf(view).auditEventRetentionSeconds

export const settingsChanged = "event_settings.update"

/** A change of these settings is always recorded, so that nobody can silence the trail without a trace. */
export const isRecorded = (view: View, { type, severity = "info" }: EventDraft): boolean =>
  type === settingsChanged || isAtLeast(severity, eventSettingsOf(view).auditEventMinSeverity)
