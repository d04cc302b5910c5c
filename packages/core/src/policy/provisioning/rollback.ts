import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { quoted } from "../../base/yaml/write.js"
import { claimKey, referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { hasCycle } from "../../records/label-group-members.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { policyKinds } from "../../records/policy-kinds.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { type Change, collections, describeChange, pendingChange, pendingChanges } from "./changes.js"
import { checkRestorable, writeVersion } from "./commit.js"
import { referenceTo } from "./dependencies.js"

/** The pending changes that the rollback would overwrite, or leave referring to nothing, or rob of their names. */
const inTheWay = (before: View, changes: ReadonlyArray<Change>): Array<Change> => {
  const keyOf = (change: Change): string => referenceKey(referenceTo(change))
  const rolled = new Map(changes.map((change) => [keyOf(change), change.updateType]))
  const restored = changes.filter(({ updateType }) => updateType !== "delete")
  const needed = new Set(restored.flatMap(({ kind, draft }) => kind.references(draft).map(referenceKey)))
  const claimsOf = ({ kind, draft }: Change): Array<string> =>
    kind.claims(draft).map((claim) => kind.name + claimKey(claim))
  const claimed = new Set(restored.flatMap(claimsOf))
  return pendingChanges(before).filter((pending) => {
    const [own, isDeletion] = [rolled.get(keyOf(pending)), pending.updateType === "delete"]
    if (own !== undefined) return !(isDeletion && own === "delete")
    if (isDeletion && needed.has(keyOf(pending))) return true
    return (
      claimsOf(pending).some((claim) => claimed.has(claim)) ||
      pending.kind.references(pending.draft).some((target) => rolled.get(referenceKey(target)) === "delete")
    )
  })
}

const mostNamed = 10

/** Writes an older version's objects to the draft, and gives those changes. Other pending changes stay as they are. */
export const rollBack = (tx: Transaction, older: View, number: number): OrRefusal<Array<Change>> =>
  Either.gen(function* () {
    const before = tx.view
    writeVersion(tx, older, number)
    const changes = collections.flatMap((collection) => {
      const kind = policyKinds[collection]
      const ids = new Set(
        before
          .table(kind)
          .differences(tx.view.table(kind))
          .map(({ id }) => id)
      )
      return [...ids].flatMap((id) => pendingChange(tx.view, collection, id) ?? [])
    })
    const related = inTheWay(before, changes)
    if (related.length === 0 && hasCycle(tx.view.table(labelGroupKind))) {
      related.push(...pendingChanges(before).filter(({ kind }) => kind === labelGroupKind))
    }
    if (related.length > 0) {
      const names = related.slice(0, mostNamed).map((change) => quoted(describeChange(change).name))
      const more = related.length > mostNamed ? ` and ${related.length - mostNamed} more` : ""
      const message = `Version ${number} clashes with the pending changes to ${names.join(", ")}${more}. Provision or revert those first`
      return yield* illegal("changes_pending", message)
    }
    return yield* checkRestorable(tx.view, [older, number], changes)
  })
