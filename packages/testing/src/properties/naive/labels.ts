import type { Actor, LabelId, Scope } from "@firebreak/core"
import { byId, type Copy, kept, type World } from "./world.js"

type Entry = Scope[number]

export interface Labelled {
  readonly labels: ReadonlyArray<LabelId>
}

const keyOf = (world: World, { label, labelGroup }: Entry): string =>
  (label === undefined ? byId(world.groups, labelGroup) : byId(world.labels, label)).key

const membersOf = (world: World, { label, labelGroup }: Omit<Entry, "exclusion">): Array<LabelId> => {
  if (label !== undefined) return [label]
  const { labels, subGroups } = byId(world.groups, labelGroup)
  return [...labels, ...subGroups.flatMap((labelGroup) => membersOf(world, { labelGroup }))]
}

/** For each key that the entries name, the labels that they admit. */
const choicesOf = (world: World, entries: Scope): Array<Array<LabelId>> =>
  [...new Set(entries.map((entry) => keyOf(world, entry)))].map((key) => {
    const ofKey = entries.filter((entry) => keyOf(world, entry) === key)
    const [plain, excluded] = [ofKey.filter((e) => !e.exclusion), ofKey.filter((e) => e.exclusion)]
    const among = (some: Scope, id: LabelId): boolean => some.some((entry) => membersOf(world, entry).includes(id))
    return world.labels
      .filter((label) => label.key === key && (plain.length === 0 || among(plain, label.id)))
      .map((label) => label.id)
      .filter((id) => !among(excluded, id))
  })

/** A ruleset is copied once for each way of choosing one label for each key of one of its scopes. */
export const copiesOf = (world: World, scopes: ReadonlyArray<Scope>): Array<Copy> =>
  (scopes.length > 0 ? scopes : [[]]).flatMap((scope) =>
    choicesOf(world, scope).reduce<Array<Copy>>(
      (copies, ids) => copies.flatMap((copy) => ids.map((id) => [...copy, id])),
      [[]]
    )
  )

export const inScope = (copy: Copy, { labels }: Labelled): boolean =>
  copy.every((id) => id !== null && labels.includes(id))

export const selects = kept((world, side: ReadonlyArray<Actor>, { labels }: Labelled): boolean => {
  const everything = side.some((actor) => actor.actors === "ams")
  const entries = side.filter((actor) => (actor.label ?? actor.labelGroup) && (actor.exclusion || !everything))
  if (entries.length === 0) return everything
  return choicesOf(world, entries).every((ids) => ids.some((id) => labels.includes(id)))
})
