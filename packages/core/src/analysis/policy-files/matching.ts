/** Finds which stored object each entry of the files stands for, and which owned objects have left the files. */
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Id } from "../../base/schema/ids.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { ownedKey, type Ownership, ownershipKind } from "./ownership.js"
import { nameOf, type Section } from "./sections.js"
import type { Entry } from "./source.js"

export interface Match {
  readonly entry: Entry
  /** The active object. */
  readonly active: Stored | undefined
  /** The id of that, or else of an object of this name that is only in the draft. */
  readonly id: Id | undefined
  readonly isAmbiguous: boolean
  /** Whether the files owned an object of this name, which is gone. */
  readonly wasDeleted: boolean
}

export interface Matching {
  readonly section: Section
  readonly matches: ReadonlyArray<Match>
  /** The owner's records, of which `left` are those whose objects the files do not hold. */
  readonly owned: ReadonlyArray<Ownership>
  readonly left: ReadonlyArray<Ownership>
  /** The active objects that are neither in the files nor theirs. */
  readonly others: ReadonlyArray<Stored>
}

/** Orders items so that each comes after those that it needs. Those in a cycle come last. */
export const inDependencyOrder = <A, K>(
  items: ReadonlyArray<A>,
  keyOf: (item: A) => K,
  needsOf: (item: A) => Iterable<K>
): Array<A> => {
  const keys = new Set(items.map(keyOf))
  const missing = new Map(items.map((item) => [item, new Set([...needsOf(item)].filter((key) => keys.has(key)))]))
  const waiting = groupBy(
    [...missing].flatMap(([item, needs]) => [...needs].map((key) => ({ key, item, needs }))),
    ({ key }) => key
  )
  const ordered = new Set(items.filter((item) => missing.get(item)?.size === 0))
  for (const done of ordered) {
    for (const { key, item, needs } of waiting.get(keyOf(done)) ?? []) {
      if (needs.delete(key) && needs.size === 0) ordered.add(item)
    }
  }
  return [...new Set([...ordered, ...items])]
}

/** An entry is the object that has its name, or else the one that had it at the last apply and was renamed since. */
export const match = (view: View, section: Section, entries: ReadonlyArray<Entry>, owner: string): Matching => {
  const [draft, active] = [view.table(section.kind), view.provisioned.table(section.kind)]
  const owned = [...view.table(ownershipKind).find(ownedKey(owner, section.kind.name))]
  const [ownedIds, names] = [new Set(owned.map(({ objectId }) => objectId)), new Set(entries.map(({ name }) => name))]
  const [activeByName, ownedByName] = [
    groupBy(active.allLive(), nameOf),
    groupBy(owned, ({ objectName }) => objectName)
  ]
  const newByName = groupBy(
    draft.allLive().filter(({ id }) => active.get(id) === undefined),
    nameOf
  )
  const ordered = inDependencyOrder(
    entries,
    ({ name }) => name,
    ({ needs }) => needs
  )
  const matches = ordered.map((entry): Match => {
    const namesakes = activeByName.get(entry.name) ?? []
    const former = (ownedByName.get(entry.name) ?? []).flatMap(({ objectId }) => active.get(objectId) ?? [])
    const candidates = [
      namesakes.filter(({ id }) => ownedIds.has(id)),
      namesakes,
      former.filter((record) => !names.has(nameOf(record))),
      newByName.get(entry.name) ?? []
    ].find(({ length }) => length > 0)
    const id = candidates?.[0]?.id
    const wasDeleted = id === undefined && former.length === 0 && ownedByName.has(entry.name)
    return {
      entry,
      id,
      active: id === undefined ? id : active.get(id),
      isAmbiguous: (candidates?.length ?? 0) > 1,
      wasDeleted
    }
  })
  const matched = new Set(matches.map(({ id }) => id))
  return {
    section,
    matches,
    owned,
    left: owned.filter(({ objectId }) => !matched.has(objectId)),
    others: active.allLive().filter(({ id }) => !matched.has(id) && !ownedIds.has(id))
  }
}
