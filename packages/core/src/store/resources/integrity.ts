import { Either } from "effect"
import { Duplicate, InUse, type Reference, UnknownReference } from "../../base/errors.js"
import { claimKey, type Kind, type Stored } from "../../records/catalog/Kind.js"
import type { Holder, View } from "../../records/catalog/View.js"
import { changeOf } from "../audit/events.js"
import type { Transaction } from "../catalog/Transaction.js"

export const checkReferences = (
  view: View,
  references: ReadonlyArray<Reference>
): Either.Either<void, UnknownReference> => {
  const unknown = references.find((reference) => !view.resolves(reference))
  return unknown === undefined ? Either.void : Either.left(new UnknownReference(unknown))
}

/** Refuses a value that another record holds. What the record already held is its to keep. */
export const checkClaims = <A extends Stored>(view: View, kind: Kind<A>, record: A): Either.Either<void, Duplicate> => {
  const table = view.table(kind)
  const previous = table.get(record.id)
  const held = new Set(previous === undefined ? [] : kind.claims(previous).map(claimKey))
  const seen = new Set<string>()
  for (const claim of kind.claims(record)) {
    const key = claimKey(claim)
    const rival = seen.has(key) ? record : held.has(key) ? undefined : table.first(key)
    if (rival !== undefined) return Either.left(new Duplicate({ kind: kind.name, id: rival.id, constraint: claim[0] }))
    seen.add(key)
  }
  return Either.void
}

/**
 * The records that keep one from being deleted. Only the draft holds on to a provisionable record, because provisioning
 * keeps the active policy whole by itself.
 */
export function* holdersKeeping(view: View, kind: Kind, id: Stored["id"]): Generator<Holder, void> {
  for (const holder of view.holders({ kind: kind.name, id })) {
    if (!holder.kind.dependent && (kind.deletion !== "draft" || holder.kind.deletion === "draft")) yield holder
  }
}

/** Refuses to delete a record that another refers to. */
export const checkUnused = (view: View, kind: Kind, id: Stored["id"]): Either.Either<void, InUse> => {
  const [holder] = holdersKeeping(view, kind, id)
  return holder === undefined
    ? Either.void
    : Either.left(new InUse({ kind: kind.name, id, holder: { kind: holder.kind.name, id: holder.record.id } }))
}

/** Removes the dependent records that refer to a record which is going. */
export const removeDependents = (tx: Transaction, target: Reference): void => {
  for (const { kind, record } of tx.view.holders(target)) {
    if (!kind.dependent) continue
    tx.remove(kind, record.id)
    tx.audit(changeOf(kind.name, [record, null]))
  }
}
