/** Fits rules to the scopes of their rulesets, and makes one rule of those that are the same in several environments. */
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { RuleSide } from "../../evaluator/meaning/scopes.js"
import type { LabelId } from "../../records/labels.js"
import type { TierOf } from "./merge.js"
import { type Candidate, isOutside, labelsOfInstance, portsKey, scopedSideOf } from "./parties.js"
import type { Home, RuleSetPicker } from "./RuleSetPicker.js"

export interface Placed {
  readonly home: Home
  /** One for each environment. They have the same ports and the same doubts. */
  readonly parts: readonly [Candidate, ...Array<Candidate>]
  readonly unscopedConsumers: boolean
  /** Those of each side that the scopes do not supply. Null is a side that names its hosts or its list. */
  readonly labels: Readonly<Record<RuleSide, ReadonlyArray<LabelId> | null>>
}

/** A rule as it would stand in a ruleset that had only its own scope. */
const withinScope = (candidate: Candidate, picker: RuleSetPicker): Placed => {
  const { consumers, providers } = candidate
  const { instance, isShared } = candidate[scopedSideOf(candidate)]
  const home = instance ? picker.of(instance) : picker.general(isShared ? "Shared services" : "Unlabelled workloads")
  const hasScope = home.scopes.some(({ length }) => length > 0)
  const supplied = instance ? labelsOfInstance(instance).filter((id) => home.scopes.some((s) => s.includes(id))) : []
  // With unscoped consumers, a rule whose provider is an IP list would be scoped on neither side.
  const isInside = !hasScope || isOutside(consumers) || isOutside(providers) || consumers.instance === instance
  const beyondScope = (labels: ReadonlyArray<LabelId> | null) => labels && labels.filter((id) => !supplied.includes(id))
  return {
    home,
    parts: [candidate],
    unscopedConsumers: !isInside,
    labels: {
      providers: beyondScope(providers.labels),
      consumers: isInside ? beyondScope(consumers.labels) : consumers.labels
    }
  }
}

/** A rule applies in every scope of its ruleset, so one that is for only some of them names their environments. */
const joined = (same: readonly [Placed, ...Array<Placed>]): Array<Placed> => {
  const [first, ...others] = same
  const side = scopedSideOf(first.parts[0])
  const own = first.labels[side]
  const whole: Placed = { ...first, parts: [first.parts[0], ...others.map(({ parts }) => parts[0])] }
  const environments = new Set(whole.parts.map((part) => part[side].instance?.environment ?? []))
  if (own === null || environments.size >= first.home.scopes.length) return [whole]
  // Lists of labels of two keys would take in their other combinations too.
  if (others.length > 0 && [...environments].some(({ length }) => length > 1))
    return same.flatMap((one) => joined([one]))
  return [
    { ...whole, labels: { ...first.labels, [side]: [...own, ...[...environments].flat().sort((a, b) => a - b)] } }
  ]
}

export function* placed(
  candidates: ReadonlyArray<Candidate>,
  picker: RuleSetPicker,
  tierOf: TierOf
): Paced<Array<Placed>> {
  const rules: Array<Placed> = []
  for (const candidate of candidates) yield void rules.push(withinScope(candidate, picker))
  const keyOf = ({ parts: [part], labels, unscopedConsumers }: Placed): string => {
    const textOf = (side: RuleSide): string => (part[side].isShared ? null : labels[side]?.join()) ?? part[side].key
    return `${textOf("consumers")} ${textOf("providers")} ${unscopedConsumers} ${portsKey(part.ports)} ${tierOf(part)}`
  }
  const result: Array<Placed> = []
  for (const ofHome of groupBy(rules, ({ home }) => home).values()) {
    for (const same of groupBy(ofHome, keyOf).values()) for (const rule of joined(same)) result.push(rule)
    yield
  }
  return result
}
