// Which side of a rule its ruleset's scopes narrow, and when two ends share a scope.
//
// Think of a ruleset as copied once for each scope, and again for each label that a group or an exclusion in that scope
// can stand for. Traffic never crosses from one copy to another.
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { LabelId } from "../../records/labels.js"
import { admits, type LabelSet, type Selector } from "./selectors.js"

export type RuleSide = "providers" | "consumers"

export const ruleSides: ReadonlyArray<RuleSide> = ["providers", "consumers"]

export interface Scoped {
  readonly scopes: ReadonlyArray<Selector>
  /** Whether the consumer must share a copy of a scope with the provider. Otherwise it may be anywhere in the org. */
  readonly intraScope: boolean
}

export const wholeOrg: ReadonlyArray<Selector> = [[]]

/** The provider must always be in scope. The consumer must too, unless the rule has unscoped consumers. */
export const scopesFor = (rule: Scoped, side: RuleSide): ReadonlyArray<Selector> =>
  side === "providers" || rule.intraScope ? rule.scopes : wholeOrg

/** Files each scope's place in the list under the labels of its narrowest key. */
const indexOf = derived((scopes: ReadonlyArray<Selector>) => {
  const index = { byLabel: new Map<LabelId, Array<number>>(), unfiled: Array.of<number>() }
  for (const [place, scope] of scopes.entries()) {
    const [narrowest] = scope.flatMap(({ included }) => included ?? []).sort((a, b) => a.size - b.size)
    if (narrowest === undefined) index.unfiled.push(place)
    for (const label of narrowest ?? []) ensure(index.byLabel, label, () => []).push(place)
  }
  return index
})

/** Trying this many scopes is quicker than looking them up. */
const fewScopes = 8

/** At least those of the scopes that admit the labels, in their order. */
const likely = (scopes: ReadonlyArray<Selector>, labels: LabelSet): ReadonlyArray<Selector> => {
  if (scopes.length <= fewScopes) return scopes
  const { byLabel, unfiled } = indexOf(scopes)
  const places = unfiled.concat(...Array.from(labels.values(), (label) => byLabel.get(label) ?? []))
  return places.sort((a, b) => a - b).map((place) => scopes[place] ?? [])
}

export const isInScope = (rule: Scoped, side: RuleSide, labels: LabelSet): boolean =>
  likely(scopesFor(rule, side), labels).some((scope) => admits(scope, labels))

/** Names the copies that an end is in, each by the end's labels of the scope's keys. With unscoped consumers there is one. */
export const copiesOf = (rule: Scoped, labels: LabelSet): Array<string> => {
  const copies: Array<string> = []
  for (const scope of likely(scopesFor(rule, "consumers"), labels)) {
    if (admits(scope, labels)) copies.push(scope.reduce((name, { key }) => `${name}${labels.get(key)},`, ""))
  }
  return copies
}

/** Hosts that are in the same copies of a rule have the same peers under it. */
export const scopeKey = (rule: Scoped, labels: LabelSet): string => copiesOf(rule, labels).join("|")

/** Whether two ends have one of `copiesOf` in common. An IP list has no labels, and no scope narrows it. */
export const shareCopy = (rule: Scoped, a: LabelSet | null, b: LabelSet | null): boolean => {
  if (a === null || b === null) return true
  for (const scope of likely(scopesFor(rule, "consumers"), a)) {
    if (scope.every(({ key }) => a.get(key) === b.get(key)) && admits(scope, a)) return true
  }
  return false
}
