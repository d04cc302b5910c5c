// The addresses of a whole environment are in most hosts' policies. Putting such a set together, and hashing it, takes
// long. So wherever its parts are what they were, these give the very set that they gave before.
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import { sameData } from "../../base/runtime/sameData.js"

/** The union of many sets of which no two share an address, so that one which has changed can be taken out and put back. */
export class DisjointUnion {
  private parts: ReadonlySet<AddressSet> = new Set()
  private whole = AddressSet.empty

  of(sets: ReadonlyArray<AddressSet>): AddressSet {
    const parts = new Set(sets.filter(({ ranges }) => ranges.length > 0))
    const gone = [...this.parts].filter((part) => !parts.has(part))
    const come = [...parts].filter((part) => !this.parts.has(part))
    if (gone.length >= this.parts.size / 2) this.whole = AddressSet.union(parts)
    else if (gone.length + come.length > 0) {
      const [left, joined] = [AddressSet.union(gone), AddressSet.union(come)]
      // A relabelled host often stays in the set, as a member of another part.
      if (!sameData(left.ranges, joined.ranges)) this.whole = AddressSet.union([this.whole.without(left), joined])
    }
    this.parts = parts
    return this.whole
  }
}

const unionOfTwo = derived((a: AddressSet) => derived((b: AddressSet) => AddressSet.union([a, b])))

const longRanges = 500

/** The union of any sets. That of a few, of which one is long, is kept for as long as they are. */
export const sharedUnion = (sets: ReadonlyArray<AddressSet>): AddressSet => {
  const parts = sets.filter(({ ranges }) => ranges.length > 0)
  return parts.length <= 4 && parts.some(({ ranges }) => ranges.length >= longRanges)
    ? parts.reduce((sum, part) => unionOfTwo(sum)(part))
    : AddressSet.union(parts)
}
