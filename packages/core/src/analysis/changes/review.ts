/**
 * How a provision, a rollback and an apply of files each become a version, with a look at the harm first.
 *
 * 1. The caller makes a `Proposal` on a snapshot, in a transaction that is never committed.
 * 2. Recorded traffic is replayed against it. A break is an obstacle, unless the request overrides it.
 * 3. The proposal is made again in the real transaction. If it would no longer be the same, or another version has been
 *    made since the preview, nothing is stored.
 */
import { Clock, Effect, Either } from "effect"
import { Conflict, type OrRefusal, type Refusal } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { type Change, pendingChanges, visible } from "../../policy/provisioning/changes.js"
import { tryActivation } from "../../policy/provisioning/commit.js"
import { versionMaker } from "../../policy/provisioning/plan.js"
import type { View } from "../../records/catalog/View.js"
import { policyVersionKind } from "../../records/policy-versions.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import type { Permission } from "../../store/access/roles.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import { type Reading, Transaction } from "../../store/catalog/Transaction.js"
import { latestVersion } from "../../store/versions/history.js"
import { type Preview, Previews } from "../preview/Previews.js"
import type { ObjectDiff, Obstacle, Review, ReviewOptions } from "./model.js"

export interface Proposal {
  /** The org with the proposal written to its draft. */
  readonly drafted: View
  readonly changes: ReadonlyArray<Change>
  readonly diff: ReadonlyArray<ObjectDiff>
  readonly digest: string
  readonly obstacles?: ReadonlyArray<Obstacle>
  /** Whether there is something to store although the diff is empty. */
  readonly hasBookkeeping?: boolean
  /** Writes the same in another transaction, or refuses. */
  readonly repeat: (tx: Transaction) => Paced<OrRefusal<ReadonlyArray<Change>>>
}

type Options = typeof ReviewOptions.Type

export const activeVersionOf = (view: View): number => latestVersion(view)?.id ?? 0

export const outdated = (what: string): Either.Either<never, Conflict> =>
  Either.left(new Conflict({ code: "pending_changes_differ", message: `${what}, so nothing was changed. Look again` }))

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

/** The flows that would show a break may be just those that are missing. */
export const lacksRegion = ({ outcome, unansweredRegions }: Preview): boolean =>
  outcome !== "pass" && unansweredRegions.length > 0

const obstaclesIn = (preview: Preview, options: Options): Array<Obstacle> => {
  const [{ flows }, { length }] = [preview.newlyBlocked, preview.brokenAssertions]
  const obstacles: Array<Obstacle> = []
  if (flows > 0 && !options.force) {
    obstacles.push({ cause: "blocks_flows", reason: `It would block ${counted(flows, "recorded flow")}` })
  }
  if (lacksRegion(preview) && !options.force) {
    const regions = preview.unansweredRegions.join(", ")
    obstacles.push({
      cause: "region_unanswered",
      reason: `It may block flows of regions that did not respond: ${regions}`
    })
  }
  if (length > 0 && !options.overrideAssertions) {
    obstacles.push({ cause: "breaks_assertions", reason: `It would break ${counted(length, "assertion")}` })
  }
  return obstacles
}

const numLeftPending = (reading: Reading, changes: ReadonlyArray<Change>): number => {
  const keyOf = ({ kind, draft }: Change): string => `${kind.name} ${draft.id}`
  const taken = new Set(changes.map(keyOf))
  return visible(reading, pendingChanges(reading.view)).filter((change) => !taken.has(keyOf(change))).length
}

export const makeReviewer = Effect.gen(function* () {
  const [store, entropy, previews] = [yield* Store, yield* Entropy, yield* Previews]
  const makeVersion = yield* versionMaker(store)

  /** A transaction that is never committed. */
  const trialOn = ({ snapshot, orgId }: View): Effect.Effect<Transaction, never, CurrentCaller> =>
    Effect.zipWith(CurrentCaller, Clock.currentTimeMillis, (caller, nowMillis) =>
      Transaction.begin(snapshot, orgId, { caller, entropy, nowMillis })
    )

  /** The active policy as a proposal would leave it. It refuses what a provision would refuse. */
  const outcomeOf = ({ drafted, changes }: Pick<Proposal, "drafted" | "changes">): Read<View, Refusal> =>
    Effect.gen(function* () {
      const tx = yield* trialOn(drafted)
      yield* Effect.flatten(paced(() => tryActivation(tx, changes)))
      return tx.view.provisioned
    })

  const commit = (
    { view }: Reading,
    { repeat }: Proposal,
    { permission, options, preview }: { permission: Permission; options: Options; preview: Preview | null }
  ) =>
    makeVersion(view.orgId, {
      permission,
      message: options.message,
      override: options.overrideAssertions,
      *choose(tx) {
        if (activeVersionOf(tx.view) !== activeVersionOf(view)) return outdated("Another version was made meanwhile")
        const blockedFlows = preview?.newlyBlocked.flows ?? 0
        const type = "sec_policy.force"
        const info = { version: activeVersionOf(view) + 1, blockedFlows }
        const isForced = blockedFlows > 0 || (preview !== null && lacksRegion(preview))
        if (isForced) tx.raise({ type, severity: "warning", notifications: [{ type, info }] })
        return yield* repeat(tx)
      },
      whenUnchanged: (tx) => tx.view.require(policyVersionKind, activeVersionOf(tx.view))
    })

  const review = (
    reading: Reading,
    permission: Permission,
    proposal: Proposal,
    options: Options
  ): Write<Review, Refusal> =>
    Effect.gen(function* () {
      const { changes, diff, digest } = proposal
      if ((options.digest ?? digest) !== digest) return yield* outdated("The changes are not the ones that were shown")
      if (options.overrideAssertions) yield* reading.access.require(["assertions", "write"])
      const preview = changes.length === 0 ? null : yield* previews.previewOf(reading, yield* outcomeOf(proposal))
      const obstacles = [...(proposal.obstacles ?? []), ...(preview === null ? [] : obstaclesIn(preview, options))]
      const shown = {
        changes: diff,
        preview: preview && { ...preview, changesDigest: digest },
        obstacles,
        digest,
        activeVersion: activeVersionOf(reading.view),
        numLeftPending: numLeftPending(reading, changes)
      }
      const isUnchanged = changes.length + diff.length === 0
      if (obstacles.length > 0) return { outcome: "refused", ...shown }
      if (options.dryRun) return { outcome: isUnchanged ? "unchanged" : "planned", ...shown }
      if (isUnchanged && !proposal.hasBookkeeping) return { outcome: "unchanged", ...shown }
      const { id } = yield* commit(reading, proposal, { permission, options, preview })
      return { outcome: isUnchanged ? "unchanged" : "applied", ...shown, activeVersion: id }
    })

  return { trialOn, outcomeOf, review }
})
