import { Array as Arr, Effect, Either } from "effect"
import { type Paced, paced } from "../base/runtime/pacing.js"
import { daySeconds } from "../base/runtime/time.js"
import { addressHistoryKind } from "../records/address-history.js"
import type { View } from "../records/catalog/View.js"
import { orgViews } from "../records/org-views.js"
import { Store } from "../store/catalog/Store.js"
import { expired } from "../store/handovers/next-history.js"
import { trafficLimits } from "./model.js"
import { currentSeconds } from "./time.js"

/** A flow may be dated a day ahead, and may stay a day beyond its time, and its holder must outlast it. */
const keptSeconds = (trafficLimits.retentionDays + 2) * daySeconds
const addressesPerWrite = 1000

function* outdated(view: View, beforeSeconds: number): Paced<Array<string>> {
  const found: Array<string> = []
  for (const history of view.table(addressHistoryKind).values()) {
    yield void (expired(history, beforeSeconds) !== history && found.push(history.id))
  }
  return found
}

/** Forgets the holders of addresses once their flows have expired. */
export const expireAddressHistory = Effect.gen(function* () {
  const store = yield* Store
  const beforeSeconds = (yield* currentSeconds) - keptSeconds
  for (const view of orgViews(yield* store.unchecked.latest)) {
    for (const addresses of Arr.chunksOf(yield* paced(() => outdated(view, beforeSeconds)), addressesPerWrite)) {
      yield* store.unchecked.write(view.orgId, (tx) => {
        // An address may have changed hands again since the look above.
        for (const history of addresses.flatMap((address) => tx.view.table(addressHistoryKind).get(address) ?? [])) {
          const left = expired(history, beforeSeconds)
          if (left === null) tx.remove(addressHistoryKind, history.id)
          else tx.put(addressHistoryKind, { ...left, ...tx.updated(history) })
        }
        return Either.void
      })
    }
  }
})
