/**
 * Keeps an org's scores from one request to the next.
 *
 * 1. The rules on risky ports are compiled into a `RiskPolicy`. If the org's last active or draft one says the same, as it
 *    does after most provisions, that one is used again.
 * 2. Its counter brings the counts of workloads up to this revision. After most writes they are the same object.
 * 3. The `Scoreboard` is kept under those counts, so it stands until one of the two steps gives something new.
 */
import { Effect } from "effect"
import { derived, Shared, Turns } from "../../base/runtime/derived.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { SourceCounts } from "../../evaluator/exposure/SourceCounts.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { serviceKind } from "../../records/services.js"
import { workloadKind } from "../../records/workloads.js"
import { RiskPolicy, usesSubnets } from "./RiskPolicy.js"
import { Scoreboard } from "./Scoreboard.js"

type Edition = "active" | "draft"

// The table of orgs outlasts provisions, and so carries an org's latest risk policies from one to the next.
const latestOf = derivedFromTables([orgKind], (): Partial<Record<Edition, RiskPolicy>> => ({}))
const turnsOf = derivedFromTables([orgKind], () => new Turns())
const inputs = [...Object.values(policyKinds), serviceKind.active]
const sharedByPolicy = derivedFromTables(inputs, () => new Shared<RiskPolicy>())
const sharedByWorkloads = derivedFromTables([...inputs, workloadKind], () => new Shared<RiskPolicy>())
const sharedFor = (view: View): Shared<RiskPolicy> => (usesSubnets(view) ? sharedByWorkloads : sharedByPolicy)(view)

const riskPolicyOf = (view: View, edition: Edition): Effect.Effect<RiskPolicy> =>
  sharedFor(view).get(() =>
    turnsOf(view).take(function* () {
      const latest = latestOf(view)
      return (latest[edition] = yield* RiskPolicy.of(view, [...new Set(Object.values(latest))]))
    })
  )

const boardOf = derived((counts: SourceCounts, policy: RiskPolicy) => new Scoreboard(policy, counts))

/** The scores under the active policy or under the draft. It costs what has changed since they were last asked for. */
export const scoreboardOf = (view: View, edition: Edition): Effect.Effect<Scoreboard> =>
  Effect.flatMap(riskPolicyOf(edition === "active" ? view.provisioned : view, edition), (policy) =>
    Effect.map(policy.counter.countsOf(view), (counts) => boardOf(counts, policy))
  )

/** The scores under a what-if's own policy and workloads. They are worked out afresh, so nothing of it stays in memory. */
export function* supposedScoreboard(view: View): Paced<Scoreboard> {
  const policy = yield* RiskPolicy.of(view)
  return new Scoreboard(policy, yield* policy.counter.stepsFor(view))
}

/** Moves what has been counted of the org on to this revision, so that no older one is kept for it. */
export const catchUpScores = (view: View): Effect.Effect<void> =>
  Effect.forEach(Object.values(latestOf(view)), ({ counter }) => counter.catchUp(view), { discard: true })
