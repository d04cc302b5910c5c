// A long list of addresses changes by a few items at a time. So that nothing need compare two long lists to find those
// few, a list that was made by `revise` remembers an earlier list, its origin, and how it differs from that.

export interface Difference<A> {
  readonly removed: ReadonlyArray<A>
  readonly added: ReadonlyArray<A>
}

export interface Revision<A> extends Difference<A> {
  readonly origin: ReadonlyArray<A>
}

/** A shorter list costs less to handle whole. */
export const longListItems = 100

/** A list that has come further than this from its origin becomes an origin itself. */
const mostChanges = 2000

const revisions = new WeakMap<ReadonlyArray<string>, Revision<string>>()

export const revisionOf = (list: ReadonlyArray<string>): Revision<string> =>
  revisions.get(list) ?? { origin: list, removed: [], added: [] }

const without = <A>(items: ReadonlyArray<A>, others: ReadonlyArray<A>): Array<A> => {
  const unwanted = new Set(others)
  return items.filter((item) => !unwanted.has(item))
}

/** Leaves out what is both removed and added. */
export const net = <A>({ removed, added }: Difference<A>): Difference<A> => ({
  removed: without(removed, added),
  added: without(added, removed)
})

/** The changed list, or null unless the list has all that is to be removed and none of what is to be added. */
export const revise = <A extends string>(
  list: ReadonlyArray<A>,
  { removed, added }: Difference<A>
): ReadonlyArray<A> | null => {
  if (removed.length + added.length === 0) return list
  const touched = new Set([...removed, ...added])
  const found = new Set<A>()
  const kept = list.filter((item) => !touched.has(item) || !found.add(item))
  if (found.size !== removed.length || !removed.every((item) => found.has(item))) return null
  const next: ReadonlyArray<A> = kept.concat(added)
  const past = revisionOf(list)
  const whole = net({ removed: [...past.removed, ...removed], added: [...past.added, ...added] })
  if (past.removed.length + past.added.length <= mostChanges) revisions.set(next, { origin: past.origin, ...whole })
  else revisions.set(next, { origin: list, removed, added })
  return next
}

export const differenceBetween = (from: ReadonlyArray<string>, to: ReadonlyArray<string>): Difference<string> => {
  const [before, after] = [revisionOf(from), revisionOf(to)]
  if (after.origin === from) return after
  if (before.origin !== after.origin) return net({ removed: from, added: to })
  return net({ removed: [...before.added, ...after.removed], added: [...before.removed, ...after.added] })
}
