// A region that does not respond matters to an org's traffic only if it may have had an agent of the org. It may be cut off
// by the time that it hears from one, so the leader notes that as soon as an agent pairs there or is told to move there.
import type { View } from "../../records/catalog/View.js"
import { regionNamed, regionUseKind } from "../../records/regions.js"
import type { Transaction } from "../../store/catalog/Transaction.js"

/** The id of the named region, if its use has not been noted yet. */
export const unusedRegion = (view: View, name: string | null): string | undefined => {
  const id = regionNamed(view, name)?.id
  return id !== undefined && view.table(regionUseKind).get(id) === undefined ? id : undefined
}

export const noteRegionUse = (tx: Transaction, name: string | null): void => {
  const id = unusedRegion(tx.view, name)
  if (id !== undefined) tx.put(regionUseKind, tx.created(id))
}
