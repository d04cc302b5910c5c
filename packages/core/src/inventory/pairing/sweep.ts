import { Array as Arr, Clock, Duration, Effect, Either } from "effect"
import { View } from "../../records/catalog/View.js"
import { orgViews } from "../../records/org-views.js"
import { workloadKind } from "../../records/workloads.js"
import { Store } from "../../store/catalog/Store.js"
import { termsOf, usesAllowed } from "./keys.js"
import { type PairingKey, pairingKeyKind } from "./model.js"

/** A profile's present limits apply to all its keys, so raising one brings dead keys back. It does for this long. */
const keptMillis = Duration.toMillis("7 days")
const keysPerWrite = 1000

const isLongDead = (view: View, key: PairingKey, nowMillis: number): boolean => {
  const profile = termsOf(view, key)
  if (profile === undefined) return true
  if (key.workload !== null && view.table(workloadKind).live(key.workload) === undefined) return true
  const [uses, seconds] = [usesAllowed(key, profile), profile.keyLifespan]
  const spentMillis = uses !== "unlimited" && key.uses >= uses ? Date.parse(key.updatedAt) : Infinity
  const expiredMillis = seconds === "unlimited" ? Infinity : Date.parse(key.createdAt) + seconds * 1000
  return Math.min(spentMillis, expiredMillis) + keptMillis <= nowMillis
}

/** Removes the keys that were spent, or that expired, a week ago, and those whose workload is gone. */
export const sweepPairingKeys = Effect.gen(function* () {
  const store = yield* Store
  const snapshot = yield* store.unchecked.latest
  const nowMillis = yield* Clock.currentTimeMillis
  for (const view of orgViews(snapshot)) {
    const dead = view
      .table(pairingKeyKind)
      .allLive()
      .filter((key) => isLongDead(view, key, nowMillis))
    for (const batch of Arr.chunksOf(dead, keysPerWrite)) {
      yield* store.unchecked.write(view.orgId, (tx) => {
        // The profile's limits may have been raised since the look above.
        for (const key of batch) if (isLongDead(tx.view, key, nowMillis)) tx.remove(pairingKeyKind, key.id)
        return Either.void
      })
    }
  }
})
