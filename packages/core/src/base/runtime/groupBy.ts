import type { Array as Arr } from "effect"
import type { Paced } from "./pacing.js"

/** `Map.groupBy`, which Node 20 lacks. Unlike Effect's `groupBy`, it takes any key and keeps the order of first sight. */
export const groupBy = <K, A>(items: Iterable<A>, keyOf: (item: A) => K): Map<K, Arr.NonEmptyArray<A>> => {
  const groups = new Map<K, Arr.NonEmptyArray<A>>()
  for (const item of items) {
    const key = keyOf(item)
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item])
  }
  return groups
}

/** The same for a list that grows with the estate. */
export function* groupInSlices<K, A>(items: Iterable<A>, keyOf: (item: A) => K): Paced<Map<K, Arr.NonEmptyArray<A>>> {
  const groups = new Map<K, Arr.NonEmptyArray<A>>()
  let count = 0
  for (const item of items) {
    const key = keyOf(item)
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item])
    if (++count % 512 === 0) yield
  }
  return groups
}
