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
import type { OrRefusal } from "../../base/errors.js"
import type { View } from "../../records/catalog/View.js"
import { type Org, orgKind, policyFormat } from "../../records/orgs.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type Change, pendingChanges } from "./changes.js"
import { commit } from "./commit.js"
import { writeWhatWasInForce } from "./format1.js"

const message = "Upgrade: what was in force, without the values that did nothing until now"

export const upgradePolicy = (tx: Transaction, org: Org): OrRefusal<void> =>
  Either.gen(function* () {
    const { view } = tx
    writeWhatWasInForce(tx, view.provisioned)
    const changes = pendingChanges(tx.view).filter(({ draft }) => draft.revision === tx.revision)
    if (changes.length > 0) yield* commit(tx, changes, message)
    // The draft gets its own forms back, and has no use for the copied lists.
    for (const { kind, draft } of changes) {
      tx.put(kind, view.table(kind).get(draft.id) ?? { ...draft, ...tx.deleted(draft) })
    }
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
