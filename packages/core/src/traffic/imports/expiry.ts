import { Effect } from "effect"
import { daySeconds } from "../../base/runtime/time.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import { orgViews } from "../../records/org-views.js"
import { Store } from "../../store/catalog/Store.js"
import { trafficLimits } from "../model.js"
import { currentSeconds } from "../time.js"
import { remove } from "./lifecycle.js"
import { flowImportKind } from "./model.js"

/** Forgets the imports whose flows have expired, and finishes any undoing that was cut short. */
export const expireImports = Effect.gen(function* () {
  const store = yield* Store
  const flows = yield* FlowStore
  const beforeSeconds = (yield* currentSeconds) - trafficLimits.retentionDays * daySeconds
  for (const view of orgViews(yield* store.unchecked.latest)) {
    for (const { id, status, toSeconds, updatedAt } of view.table(flowImportKind).allLive()) {
      // A flow that is dated more than a day ahead was refused, and keeps nothing.
      const lastSeconds = Math.min(toSeconds, Date.parse(updatedAt) / 1000 + daySeconds)
      if (status !== "undoing" && lastSeconds >= beforeSeconds) continue
      if (status === "undoing") yield* flows.forget(view.orgId, id)
      yield* store.unchecked.write(view.orgId, (tx) => remove(tx, id))
    }
  }
})
