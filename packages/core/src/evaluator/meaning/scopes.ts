// Which side of a rule its ruleset's scopes narrow, and when two ends share a scope.
//
// Think of a ruleset as copied once for each scope, and again for each label that a group or an exclusion in that scope
// can stand for. Traffic never crosses from one copy to another.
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

export const isInScope = (rule: Scoped, side: RuleSide, labels: LabelSet): boolean =>
  scopesFor(rule, side).some((scope) => admits(scope, labels))

/** Names the copies that an end is in, each by the end's labels of the scope's keys. With unscoped consumers there is one. */
export const copiesOf = (rule: Scoped, labels: LabelSet): Array<string> => {
  const copies: Array<string> = []
  for (const scope of scopesFor(rule, "consumers")) {
    if (admits(scope, labels)) copies.push(scope.reduce((name, { key }) => `${name}${labels.get(key)},`, ""))
  }
  return copies
}

/** Hosts that are in the same copies of a rule have the same peers under it. */
export const scopeKey = (rule: Scoped, labels: LabelSet): string => copiesOf(rule, labels).join("|")

/** Whether two ends have one of `copiesOf` in common. An IP list has no labels, and no scope narrows it. */
export const shareCopy = (rule: Scoped, a: LabelSet | null, b: LabelSet | null): boolean => {
  if (a === null || b === null) return true
  for (const scope of scopesFor(rule, "consumers")) {
    if (scope.every(({ key }) => a.get(key) === b.get(key)) && admits(scope, a)) return true
  }
  return false
}
