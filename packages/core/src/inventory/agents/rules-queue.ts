import { Effect } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import { freshRun } from "../../base/runtime/freshRun.js"
import type { OrgId } from "../../base/schema/ids.js"
import { prepareRules } from "../../evaluator/host-policy/resolve.js"
import { View } from "../../records/catalog/View.js"
import type { Store } from "../../store/catalog/Store.js"

/** An org with its hosts' rules prepared, at a revision no older than the newest that this process knew at the call. */
export type PreparedView = (orgId: OrgId) => Effect.Effect<View>

/**
 * Agents gain nothing from the revision at which they happened to ask, and preparing each such revision would cost a
 * server dearly: in a burst of provisions it would build all their rules side by side. So one revision of an org is
 * prepared at a time, the newest, and it serves all who were in the queue by then.
 */
export const makeRulesQueue = (store: Store): PreparedView => {
  const queues = new Map<OrgId, Effect.Effect<View>>()
  // Otherwise only weak maps lead to the rules, and the garbage collector follows those while all else stands still.
  const inUse = new Map<OrgId, object>()
  const prepare = (orgId: OrgId): Effect.Effect<View> =>
    Effect.tap(
      Effect.map(store.unchecked.lastKnown, (snapshot) => new View(snapshot, orgId)),
      (view) => Effect.map(prepareRules(view), (rules) => inUse.set(orgId, rules))
    )
  return (orgId) => ensure(queues, orgId, () => freshRun(prepare(orgId)))
}
