import type { View } from "../../records/catalog/View.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import type { CompiledRule } from "./compile.js"

/**
 * Tells the labels that make a difference to some rule. To every rule, any other label is as good as none, so a label
 * for each rack or each host does not multiply the identities.
 */
export class Relevance {
  private readonly included = new Set<LabelId>()
  /** The keys of which some selector admits any label that it does not exclude. */
  private readonly openKeys = new Set<string>()

  constructor(rules: ReadonlyArray<CompiledRule>) {
    const selectors = [
      ...[...new Set(rules.map(({ scopes }) => scopes))].flat(),
      ...rules.flatMap(({ providers, consumers }) => [providers.selector ?? [], consumers.selector ?? []])
    ]
    const sets = new Set<ReadonlySet<LabelId>>()
    for (const selector of new Set(selectors)) {
      for (const { key, included } of selector) {
        if (included === null) this.openKeys.add(key)
        else sets.add(included)
      }
    }
    for (const labels of sets) for (const label of labels) this.included.add(label)
  }

  /** Those of the labels that make a difference, in ascending order. */
  among(view: View, labels: ReadonlyArray<LabelId>): Array<LabelId> {
    return labels.filter((label) => this.included.has(label) || this.hasOpenKey(view, label)).sort(ascending)
  }

  /**
   * Names some labels that make a difference. Forks of one store share a policy, and each may have given the same id to
   * a new label of another key, so the id alone will do only for a label that some rule includes.
   */
  nameOf(view: View, labels: ReadonlyArray<LabelId>): string {
    if (this.openKeys.size === 0) return labels.join()
    return labels.map((id) => (this.included.has(id) ? id : JSON.stringify([id, keyOf(view, id)]))).join()
  }

  private hasOpenKey(view: View, label: LabelId): boolean {
    return this.openKeys.size > 0 && this.openKeys.has(keyOf(view, label))
  }
}

const keyOf = (view: View, label: LabelId): string => view.table(labelKind).get(label)?.key ?? ""

const ascending = (a: number, b: number): number => a - b
