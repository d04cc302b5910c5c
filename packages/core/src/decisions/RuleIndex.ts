import type { LabelId } from "../labels/model.js"
import type { CompiledRule, Side } from "./compile.js"
import type { Selector } from "./selectors.js"

/** A label id, a workload id or a virtual service id. */
type Key = number | string

/**
 * Finds the rules whose one side may match a workload, without trying them all. A rule is filed under the rarest labels
 * that a match cannot do without, and under each workload and virtual service that it names.
 */
export class RuleIndex {
  private readonly filed = new Map<Key, Array<CompiledRule>>()
  private readonly unfiled: Array<CompiledRule> = []

  constructor(rules: ReadonlyArray<CompiledRule>, role: "providers" | "consumers") {
    const scopesFor = (rule: CompiledRule): ReadonlyArray<Selector> =>
      role === "providers" || rule.intraScope ? rule.scopes : [[]]
    const mentions = new Map<LabelId, number>()
    for (const rule of rules) {
      for (const { included } of [rule[role].selector ?? [], ...scopesFor(rule)].flat()) {
        for (const label of included ?? []) mentions.set(label, (mentions.get(label) ?? 0) + 1)
      }
    }
    const cost = (labels: ReadonlyArray<LabelId>): number =>
      labels.reduce((sum, id) => sum + (mentions.get(id) ?? 0), 0)
    const rarest = (options: ReadonlyArray<Array<LabelId> | undefined>): Array<LabelId> | undefined =>
      options.reduce(
        (best, next) => (next !== undefined && (best === undefined || cost(next) < cost(best)) ? next : best),
        undefined
      )
    const anchorOf = (selector: Selector): Array<LabelId> | undefined =>
      rarest(selector.map(({ included }) => (included === null ? undefined : [...included])))

    for (const rule of rules) {
      const side: Side = rule[role]
      for (const id of [...side.workloads, ...side.virtualServices.keys()]) this.file(id, rule)
      if (side.selector === null) continue
      const perScope = scopesFor(rule).map(anchorOf)
      const ofScopes = perScope.includes(undefined) ? undefined : perScope.flatMap((labels) => labels ?? [])
      const anchor = rarest([anchorOf(side.selector), ofScopes])
      if (anchor === undefined) this.unfiled.push(rule)
      for (const label of anchor ?? []) this.file(label, rule)
    }
  }

  /** Every rule that may match something with these labels and ids, once each. */
  candidates(keys: ReadonlyArray<Key>): ReadonlySet<CompiledRule> {
    return new Set([...this.unfiled, ...keys.flatMap((key) => this.filed.get(key) ?? [])])
  }

  private file(key: Key, rule: CompiledRule): void {
    if (this.filed.get(key)?.push(rule) === undefined) this.filed.set(key, [rule])
  }
}
