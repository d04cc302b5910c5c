import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { LabelId } from "../../records/labels.js"
import { type RuleSide, scopesFor } from "../meaning/scopes.js"
import type { Selector } from "../meaning/selectors.js"
import type { CompiledRule } from "./compile.js"
import type { RuleGroup } from "./RuleGroup.js"

/** A label id, a workload id or a virtual service id. */
type Key = number | string

interface Anchor {
  readonly labels: ReadonlyArray<LabelId> | undefined
  readonly weight: number
}

const none: Anchor = { labels: undefined, weight: Infinity }

/**
 * Makes a function that gives the lightest choice of labels of which whatever a side selects by label has at least one.
 * That is undefined when the side can select something that has none.
 */
export const anchoring = (
  weightOf: (label: LabelId) => number
): ((rule: CompiledRule, side: RuleSide) => ReadonlyArray<LabelId> | undefined) => {
  const weigh = derived((labels: ReadonlySet<LabelId>): Anchor => anchorOf([...labels]))
  const anchorOf = (labels: ReadonlyArray<LabelId>): Anchor => ({
    labels,
    weight: labels.reduce((sum, label) => sum + weightOf(label), 0)
  })
  const ofSelector = (constraints: Selector): Anchor =>
    lightest(constraints.map(({ included }) => (included === null ? none : weigh(included))))
  const ofScopes = derived((scopes: ReadonlyArray<Selector>): Anchor => {
    const each = scopes.map(ofSelector)
    return each.includes(none) ? none : anchorOf([...new Set(each.flatMap(({ labels }) => labels ?? []))])
  })
  return (rule, side) => {
    const { selector } = rule[side]
    return selector === null ? [] : lightest([ofSelector(selector), ofScopes(scopesFor(rule, side))]).labels
  }
}

const lightest = (anchors: ReadonlyArray<Anchor>): Anchor =>
  anchors.reduce((best, next) => (next.weight < best.weight ? next : best), none)

/**
 * Finds the groups of rules whose one side may match a workload, without trying them all. A group is filed under the
 * rarest labels that a match cannot do without, and under each workload and virtual service that it names.
 */
export class RuleIndex {
  private readonly filed = new Map<Key, Array<RuleGroup>>()
  private readonly unfiled: Array<RuleGroup> = []

  static *of(groups: ReadonlyArray<RuleGroup>): Paced<RuleIndex> {
    const uses = new Map<ReadonlySet<LabelId>, number>()
    const count = (selectors: ReadonlyArray<Selector>, times: number): void => {
      for (const { included } of selectors.flat()) if (included) uses.set(included, (uses.get(included) ?? 0) + times)
    }
    for (const { example, side } of groups) count([example[side].selector ?? []], 1)
    for (const [scopes, same] of groupBy(groups, ({ example, side }) => scopesFor(example, side)))
      count(scopes, same.length)
    const mentions = new Map<LabelId, number>()
    for (const [labels, times] of uses)
      for (const label of labels) mentions.set(label, (mentions.get(label) ?? 0) + times)

    const index = new RuleIndex()
    const anchorOf = anchoring((label) => mentions.get(label) ?? 0)
    for (const group of groups) {
      const { example, side } = group
      const anchor = anchorOf(example, side)
      if (anchor === undefined) index.unfiled.push(group)
      for (const key of anchor
        ? [...anchor, ...example[side].workloads, ...example[side].virtualServices.keys()]
        : []) {
        ensure(index.filed, key, () => []).push(group)
      }
      yield
    }
    return index
  }

  /** Every group that may match something with these labels and ids, once each. */
  candidates(keys: ReadonlyArray<Key>): ReadonlySet<RuleGroup> {
    const found = new Set(this.unfiled)
    for (const key of keys) for (const group of this.filed.get(key) ?? []) found.add(group)
    return found
  }
}
