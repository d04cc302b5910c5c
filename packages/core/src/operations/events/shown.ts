import { Predicate } from "effect"
import { parseOwnJson } from "../../base/runtime/json.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { StoredEvent } from "../../base/storage/EventLog.js"
import { agentCredentialKind } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, labelKind } from "../../records/labels.js"
import { WorkloadId } from "../../records/workloads.js"
import type { AuditEvent } from "../../store/audit/events.js"

/** An event as a reader sees it. */
export interface ShownEvent extends AuditEvent {
  /** Positions rise in commit order. A follower resumes after the last one that it has dealt with. */
  readonly position: number
  /** The labels that the changed records carry. */
  readonly labels: ReadonlyArray<Label>
  /** For an event that an agent caused, its workload, while that still exists. */
  readonly authorWorkload: WorkloadId | null
}

export const showEvent = (view: View, { body, position }: StoredEvent): ShownEvent =>
  shown(view, JSON.parse(body), position)

/** The event of a long IP list holds all its ranges, so one event can take long. */
export function* showEvents(view: View, page: ReadonlyArray<StoredEvent>): Paced<Array<ShownEvent>> {
  const events: Array<ShownEvent> = []
  for (const { body, position } of page) events.push(shown(view, (yield* parseOwnJson(body)) as AuditEvent, position))
  return events
}

const shown = (view: View, event: AuditEvent, position: number): ShownEvent => {
  const { type, id } = event.author
  const labelIds = new Set(event.changes.flatMap(({ summary }) => summary["labels"]).filter(Predicate.isNumber))
  const labels = view.table(labelKind)
  const agent = type === "agent" && id !== null ? view.table(agentCredentialKind).get(id) : undefined
  return {
    ...event,
    position,
    labels: [...labelIds].flatMap((label) => labels.get(label) ?? []),
    authorWorkload: agent === undefined ? null : WorkloadId.make(agent.workload)
  }
}
