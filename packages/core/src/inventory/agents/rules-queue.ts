import { Effect, Option } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import { freshRun } from "../../base/runtime/freshRun.js"
import { inOneStep, paced } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { type PreparedRules, prepareRules } from "../../evaluator/host-policy/resolve.js"
import { View } from "../../records/catalog/View.js"
import type { Store } from "../../store/catalog/Store.js"

/** An org with its hosts' rules prepared, at a revision no older than the newest that this process knew at the call. */
export type PreparedView = (orgId: OrgId) => Effect.Effect<View>

export interface RulesQueue {
  readonly prepared: PreparedView
  /** Reads hosts' rules from such a view. After a provision hundreds do so at once, so they take turns. */
  readonly readInTurn: <A>(orgId: OrgId, read: (view: View) => A) => Effect.Effect<A>
}

/**
 * Agents gain nothing from the revision at which they happened to ask, and preparing each such revision would cost a
 * server dearly: in a burst of provisions it would build all their rules side by side. So one revision of an org is
 * prepared at a time, the newest, and it serves all who were in the queue by then.
 */
export const makeRulesQueue = (store: Store): RulesQueue => {
  type Prepared = readonly [View, PreparedRules]
  const queues = new Map<OrgId, Effect.Effect<Prepared>>()
  // Otherwise only weak maps lead to the rules, and the garbage collector follows those while all else stands still.
  const inUse = new Map<OrgId, PreparedRules>()
  const prepare = (orgId: OrgId): Effect.Effect<Prepared> =>
    Effect.gen(function* () {
      const view = new View(yield* store.unchecked.lastKnown, orgId)
      const rules = yield* prepareRules(view)
      inUse.set(orgId, rules)
      return [view, rules] as const
    })
  const queued = (orgId: OrgId): Effect.Effect<Prepared> => ensure(queues, orgId, () => freshRun(prepare(orgId)))
  const prepared: PreparedView = (orgId) => Effect.map(queued(orgId), ([view]) => view)

  return {
    prepared,
    readInTurn: (orgId, read) =>
      Effect.gen(function* () {
        const [view, rules] = yield* queued(orgId)
        const result = yield* paced(inOneStep(() => (rules.areStillReady() ? Option.some(read(view)) : Option.none())))
        // One that a newer revision has overtaken has had its wait, and reads that one at once.
        return Option.isSome(result) ? result.value : read(yield* prepared(orgId))
      })
  }
}
