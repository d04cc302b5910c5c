import { Clock, Effect, Either } from "effect"
import { startTimer } from "../../base/runtime/exclusive.js"
import { EventLog } from "../../base/storage/EventLog.js"
import { orgViews } from "../../records/org-views.js"
import { keptSinceMillis } from "../../store/audit/settings.js"
import { Store } from "../../store/catalog/Store.js"
import { whileLeading } from "../../store/regions/OwnRegion.js"

const type = "system_task.prune_old_log_events"

const prune = Effect.gen(function* () {
  const store = yield* Store
  const log = yield* EventLog
  const nowMillis = yield* Clock.currentTimeMillis
  for (const view of orgViews(yield* store.unchecked.latest)) {
    const { orgId } = view
    const beforeMillis = keptSinceMillis(view, nowMillis)
    const expired = { orgId, toMillis: beforeMillis - 1 }
    if ((yield* log.read(expired, { order: "oldest_first", limit: 1 })).length === 0) continue
    const ownEvents = yield* log.count({ ...expired, type })
    const deleted = yield* log.prune(orgId, beforeMillis)
    // Otherwise each of these events would leave a successor when it expires, for ever.
    if (deleted <= ownEvents) continue
    const notifications = [{ type: "system_task.event_pruning_completed", info: { num_deleted: deleted } }]
    yield* store.unchecked.write(orgId, (tx) => Either.right(tx.raise({ type, notifications })))
  }
})

/** Deletes the events that are older than their org's retention. */
export const startRetention = startTimer("prune_events", "1 hour", whileLeading(prune))
