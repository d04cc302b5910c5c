/**
 * Brings an org's policy from format 1 to format 2 without changing what any host does.
 *
 * Under format 1 some values were stored and did nothing. They act under format 2, so left in the active policy they would
 * cut or open traffic at the moment of an upgrade. Instead:
 *
 * 1. A new version of the policy says what was really in force.
 * 2. The draft keeps each object as it was written, which makes the values pending changes.
 * 3. Health names those objects, until an operator has previewed and provisioned them, or reverted them.
 */
import { Either } from "effect"
import { digestOf, shortDigestOf } from "../../base/digests.js"
import type { OrRefusal } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import { atOnce } from "../../base/runtime/pacing.js"
import { appliedRulesKind, type HostRules } from "../../evaluator/host-policy/model.js"
import { currentRulesOf } from "../../evaluator/host-policy/resolve.js"
import { applyCurrentRules } from "../../inventory/host-policy/staging.js"
import type { View } from "../../records/catalog/View.js"
import { type Org, orgKind, policyFormat } from "../../records/orgs.js"
import { workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type Change, pendingChanges } from "./changes.js"
import { commit } from "./commit.js"
import { writeWhatWasInForce } from "./format1.js"

const format1DigestOf = ({ blockedConnectionAction, ipTablesRules, inbound, outbound }: HostRules): string =>
  digestOf([
    { blockedConnectionAction, ipTablesRules },
    ...[inbound, outbound].map((entries) =>
      entries.flatMap((entry) => (entry.action === "allow_open" ? [] : shortDigestOf(entry))).join("")
    )
  ])

/** Format 1 hashed a host's rules in another way. A static host that had nothing staged must still have nothing. */
const rehashKeptRules = (tx: Transaction): void => {
  const former = new Map<string, string>()
  for (const kept of tx.view.table(appliedRulesKind).allLive()) {
    const workload = tx.view.table(workloadKind).live(kept.id)
    if (workload === undefined) continue
    const { digest, list } = currentRulesOf(tx.view, workload)
    if (ensure(former, digest, () => format1DigestOf(list())) === kept.digest) applyCurrentRules(tx, workload)
  }
}

const message = "Upgrade: what was in force, without the values that did nothing until now"

export const upgradePolicy = (tx: Transaction, org: Org): OrRefusal<void> =>
  Either.gen(function* () {
    const { view } = tx
    writeWhatWasInForce(tx, view.provisioned)
    const changes = pendingChanges(tx.view).filter(({ draft }) => draft.revision === tx.revision)
    if (changes.length > 0) yield* atOnce(commit(tx, changes, message))
    // The draft gets its own forms back, and has no use for the copied lists.
    for (const { kind, draft } of changes) {
      tx.put(kind, view.table(kind).get(draft.id) ?? { ...draft, ...tx.deleted(draft) })
    }
    rehashKeptRules(tx)
    tx.put(orgKind, { ...org, policyFormat, upgradeRevision: tx.revision })
    tx.conclude("sec_policy.create")
  })

/** The objects whose values an upgrade has made pending, and that are pending still. */
export const pendingSinceUpgrade = (view: View): Array<Change> => {
  const revision = view.table(orgKind).get(view.orgId)?.upgradeRevision ?? null
  if (revision === null) return []
  return pendingChanges(view).filter(
    ({ active, updateType }) => updateType === "update" && active?.revision === revision
  )
}
