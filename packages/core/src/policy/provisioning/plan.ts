/**
 * Makes a version without holding the write lock for work that grows with the estate.
 *
 * 1. The changes are chosen on a snapshot, in a transaction that is never committed.
 * 2. Their effects are worked out, and the assertions checked, in slices between other requests.
 *    What readers will need of the new policy is prepared too, while they still have the old one.
 * 3. In the write, the changes are chosen again. If they are the same, and the check stands for the inventory as it is
 *    by then, the version is stored, with the very tables that were prepared.
 * 4. Otherwise all that is repeated. The last try plans within the write, while other writes wait, so that no stream of
 *    them can starve a provision.
 */
import { Clock, Context, Effect, Either } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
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
import { commit, type Effects, effectsOf, tryActivation } from "./commit.js"
import { withChanges } from "./impact.js"

/** What the guard has found of one change of the active policy. */
export interface GuardCheck {
  /** If so, `enforce` refuses unless it is overridden. */
  readonly hasBreaches: boolean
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

/** Does ahead what the first readers of a coming policy would otherwise wait for. The engine supplies it. */
export class PolicyPreparer extends Context.Tag("firebreak/PolicyPreparer")<
  PolicyPreparer,
  (coming: View) => Effect.Effect<void>
>() {}

export interface VersionRequest {
  readonly permission: Permission
  readonly message: string | null
  readonly override: boolean
  /** Gives the changes to make active, and may write to the draft for that. It is called more than once, and must write the same. */
  readonly choose: (tx: Transaction) => Paced<OrRefusal<ReadonlyArray<Change>>>
  /** The answer when there is no change. Without it, a version is made all the same. */
  readonly whenUnchanged?: (tx: Transaction) => OrRefusal<PolicyVersion>
}

interface Plan {
  readonly changes: ReadonlyArray<Change>
  readonly effects: Effects
  readonly check: GuardCheck
}

/** What `choose` writes is stamped anew at each try, with a revision that the head has not reached. */
const storedRevision = ({ snapshot }: View, { draft, updateType }: Change): number | null =>
  updateType === "delete" || draft.revision > snapshot.head.revision ? null : draft.revision

const isSameChange = ([before, after]: readonly [View, View], a: Change | undefined, b: Change): boolean =>
  a?.kind === b.kind &&
  a.updateType === b.updateType &&
  a.draft.id === b.draft.id &&
  storedRevision(before, a) === storedRevision(after, b)

const triesAhead = 4

export const versionMaker = (store: Store) =>
  Effect.gen(function* () {
    const [guard, prepare, entropy] = [yield* ProvisionGuard, yield* PolicyPreparer, yield* Entropy]

    /** It leaves `tx` as it was. */
    function* planFor(
      { view, orgId, circumstances }: Transaction,
      changes: ReadonlyArray<Change>
    ): Paced<OrRefusal<Plan>> {
      const tried = yield* tryActivation(Transaction.begin(view.snapshot, orgId, circumstances), changes)
      if (Either.isLeft(tried)) return Either.left(tried.left)
      const after = yield* withChanges(view, changes)
      const check = yield* guard([view.provisioned, after])
      return Either.right({ changes, effects: yield* effectsOf(view, changes, after), check })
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
        return yield* Effect.flatten(paced(() => planFor(tx, changes)))
      })

    /** Fails with null when the plan does not fit the head. */
    function* carryOut(
      tx: Transaction,
      request: VersionRequest,
      ahead: Plan | null | "here"
    ): Paced<Either.Either<PolicyVersion, Refusal | null>> {
      const chosen = yield* request.choose(tx)
      if (Either.isLeft(chosen)) return Either.left(chosen.left)
      const changes = chosen.right
      if (changes.length === 0 && request.whenUnchanged) return request.whenUnchanged(tx)
      const planned = ahead === "here" ? yield* planFor(tx, changes) : Either.right(ahead)
      if (Either.isLeft(planned)) return Either.left(planned.left)
      const plan = planned.right
      if (plan === null || !fits(plan, tx.view, changes)) return Either.left(null)
      return Either.flatMap(yield* commit(tx, changes, request.message, plan.effects), (version) =>
        Either.map(plan.check.enforce(tx, { override: request.override, version: version.id }), () => version)
      )
    }

    return (orgId: OrgId, request: VersionRequest): Write<PolicyVersion, Refusal> =>
      Effect.gen(function* () {
        const call = { permission: request.permission, event: "sec_policy.create" } as const
        for (let tries = 0; ; tries++) {
          const ahead = tries < triesAhead ? yield* planAhead(orgId, request) : "here"
          // It makes a plan likelier to be outdated, so it is done once.
          const isLikely = ahead !== null && ahead !== "here" && (request.override || !ahead.check.hasBreaches)
          if (tries === 0 && isLikely) yield* prepare(ahead.effects.after)
          const write = store.writeInSlices(orgId, call, (tx) => carryOut(tx, request, ahead))
          const version = yield* Effect.catchAll(write, (error) =>
            error === null ? Effect.succeed(null) : Effect.fail(error)
          )
          if (version !== null) return version
        }
      })
  })
