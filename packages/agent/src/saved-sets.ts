// A long address set is saved in a file of its own, and the state holds only how the set differs from that file. So a
// change of one peer writes a few bytes, and the state still changes in one step.
import { Schema } from "effect"
import { randomUUID } from "node:crypto"
import { Span } from "./addresses.js"
import type { AddressSet } from "./held-sets.js"
import { longListItems, revisionOf } from "./revisions.js"

export const setFilePattern = /^addresses-[\da-f-]{36}\.json$/

export const SavedSet = Schema.Struct({
  id: Schema.String,
  file: Schema.String.pipe(Schema.pattern(setFilePattern)),
  removed: Schema.Array(Span),
  added: Schema.Array(Span)
})

const files = new WeakMap<ReadonlyArray<string>, string>()

export const rememberFile = (addresses: ReadonlyArray<string>, file: string): void => void files.set(addresses, file)

export const isLong = ({ addresses }: AddressSet): boolean => addresses.length >= longListItems

/** How a long set is saved, and what its file holds. */
export const savedFormOf = ({ id, addresses }: AddressSet): { readonly saved: typeof SavedSet.Encoded; readonly content: ReadonlyArray<string> } => {
  const { origin, removed, added } = revisionOf(addresses)
  const file = files.get(origin) ?? `addresses-${randomUUID()}.json`
  rememberFile(origin, file)
  return { saved: { id, file, removed, added }, content: origin }
}
