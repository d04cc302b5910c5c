/**
 * Makes a version without holding the write lock for work that grows with the estate.
 *
 * 1. The changes are chosen on a snapshot, in a transaction that is never committed.
 * 2. Their effects are worked out, and the assertions checked, in slices between other requests.
 * 3. Under the lock the changes are chosen again. If they are the same, and the check stands for the inventory as it is
 *    by then, the version is stored.
 * 4. Otherwise all that is repeated. The last try plans under the lock, so that no stream of writes can starve a provision.
 */
import { Clock, Context, Effect, Either, Predicate } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { atOnce, type Paced, paced } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { stillHold } from "../../inventory/host-policy/staging.js"
import { View } from "../../records/catalog/View.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { PolicyVersion } from "../../records/policy-versions.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import type { Permission } from "../../store/access/roles.js"
import { requireWritable } from "../../store/catalog/listen-only.js"
import type { Store, Write } from "../../store/catalog/Store.js"
import { Transaction } from "../../store/catalog/Transaction.js"
import type { Change } from "./changes.js"
import { activateChanges, commit, type Effects, effectsOf } from "./commit.js"
import { withChanges } from "./impact.js"
import { checkEnforceable } from "./unenforceable.js"

/** What the guard has found of one change of the active policy. */
export interface GuardCheck {
  /** Whether writes since the check may have changed its outcome. It costs only what those writes touched. */
  readonly isOutdated: (head: View) => boolean
  /** May refuse the version, which has been made in `tx`. */
  readonly enforce: (tx: Transaction, made: { readonly override: boolean; readonly version: number }) => OrRefusal<void>
}

/** The engine supplies the check of assertions, which is analysis. */
export class ProvisionGuard extends Context.Tag("firebreak/ProvisionGuard")<
  ProvisionGuard,
  (views: readonly [before: View, after: View]) => Paced<GuardCheck>
>() {}

export interface VersionRequest {
  readonly permission: Permission
  readonly message: string | null
  readonly override: boolean
  /** Gives the changes to make active, and may write to the draft for that. It is called more than once, and must write the same. */
  readonly choose: (tx: Transaction) => Paced<OrRefusal<ReadonlyArray<Change>>>
  /** Whether `choose` may take so long that reads must go on while the write is worked out. */
  readonly isLong?: boolean
  /** The answer when there is no change. Without it, a version is made all the same. */
  readonly whenUnchanged?: (tx: Transaction) => OrRefusal<PolicyVersion>
}

interface Plan {
  readonly changes: ReadonlyArray<Change>
  readonly effects: Effects
  readonly check: GuardCheck
}

/** Refuses changes that lack others or that no host could enforce. It leaves `tx` as it was. */
const checkActivation = (tx: Transaction, changes: ReadonlyArray<Change>): OrRefusal<void> => {
  const trial = Transaction.begin(tx.view.snapshot, tx.orgId, tx.circumstances)
  return Either.flatMap(activateChanges(trial, changes), () => checkEnforceable(tx.view, trial))
}

/** What `choose` writes is stamped anew at each try, with a revision that the head has not reached. */
const storedRevision = ({ snapshot }: View, { draft, updateType }: Change): number | null =>
  updateType === "delete" || draft.revision > snapshot.head.revision ? null : draft.revision

const isSameChange = ([before, after]: readonly [View, View], a: Change | undefined, b: Change): boolean =>
  a?.kind === b.kind &&
  a.updateType === b.updateType &&
  a.draft.id === b.draft.id &&
  storedRevision(before, a) === storedRevision(after, b)

const triesOffTheLock = 4

export const versionMaker = (store: Store) =>
  Effect.gen(function* () {
    const [guard, entropy] = [yield* ProvisionGuard, yield* Entropy]

    function* planFor(view: View, changes: ReadonlyArray<Change>): Paced<Plan> {
      const check = yield* guard([view.provisioned, withChanges(view, changes)])
      return { changes, effects: yield* effectsOf(view, changes), check }
    }

    const fits = ({ changes: planned, effects, check }: Plan, view: View, changes: ReadonlyArray<Change>): boolean =>
      planned.length === changes.length &&
      changes.every((change, index) => isSameChange([effects.planned, view], planned[index], change)) &&
      Object.values(policyKinds).every(({ active }) => view.table(active) === effects.planned.table(active)) &&
      stillHold(effects.staticChanges, effects.planned, view) &&
      !check.isOutdated(view)

    /** Null when there is nothing to plan, which the write then finds too. */
    const planAhead = (
      orgId: OrgId,
      { permission, choose, whenUnchanged }: VersionRequest
    ): Write<Plan | null, Refusal> =>
      Effect.gen(function* () {
        yield* store.unchecked.latest
        const { view } = yield* store.read(orgId, permission)
        yield* requireWritable(view)
        const circumstances = { caller: yield* CurrentCaller, entropy, nowMillis: yield* Clock.currentTimeMillis }
        const tx = Transaction.begin(view.snapshot, orgId, circumstances)
        const changes = yield* Effect.flatten(paced(() => choose(tx)))
        if (changes.length === 0 && whenUnchanged) return null
        yield* checkActivation(tx, changes)
        return yield* paced(() => planFor(tx.view, changes))
      })

    /** It fails with null when the plan does not fit the head, so that nothing is stored. */
    const carryOut = (
      tx: Transaction,
      request: VersionRequest,
      changes: ReadonlyArray<Change>,
      ahead: Plan | null | "here"
    ): Either.Either<PolicyVersion, Refusal | null> =>
      Either.gen(function* () {
        if (changes.length === 0 && request.whenUnchanged) return yield* request.whenUnchanged(tx)
        const before = tx.view
        if (ahead === "here") yield* checkActivation(tx, changes)
        const plan = ahead === "here" ? atOnce(planFor(before, changes)) : ahead
        if (plan === null || !fits(plan, before, changes)) return yield* Either.left(null)
        const version = yield* commit(tx, changes, request.message, plan.effects)
        yield* plan.check.enforce(tx, { override: request.override, version: version.id })
        return version
      })

    return (orgId: OrgId, request: VersionRequest): Write<PolicyVersion, Refusal> =>
      Effect.gen(function* () {
        const call = { permission: request.permission, event: "sec_policy.create" }
        for (let tries = 0; ; tries++) {
          const ahead = tries < triesOffTheLock ? yield* planAhead(orgId, request) : "here"
          const change = function* (tx: Transaction) {
            return Either.flatMap(yield* request.choose(tx), (changes) => carryOut(tx, request, changes, ahead))
          }
          const write = request.isLong
            ? store.writeInSlices(orgId, call, change)
            : store.write(orgId, call, (tx) => atOnce(change(tx)))
          const version = yield* Effect.catchIf(write, Predicate.isNull, Effect.succeed)
          if (version !== null) return version
        }
      })
  })
