import { Array as Arr } from "effect"
import type { Paced } from "../../base/runtime/pacing.js"
import { lineOf } from "../../base/yaml/write.js"
import type { Origin } from "../../evaluator/decisions/compile.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import type { RuleSpec } from "../../records/notation/model.js"
import type { Namer } from "../../records/notation/Names.js"
import { allowRuleNotation, boundaryNotation, denyRuleNotation } from "../../records/notation/rules.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { formatSeconds } from "../../traffic/time.js"
import { mayReadRule, showRule } from "../decisions/names.js"
import type { RuleUsageCounter } from "../preview/rule-usage.js"
import { Rows } from "./hosts.js"
import type { RolloutReport, UsedRule } from "./model.js"
import { sideWords } from "./rule-words.js"

type Wording = Pick<UsedRule, "description" | "from" | "to" | "services" | "text">

const worded = (spec: Pick<RuleSpec, "name" | "from" | "to" | "services">): Wording => ({
  description: spec.name || null,
  from: sideWords(spec.from),
  to: sideWords(spec.to),
  services: Arr.ensure(spec.services ?? []).join(", "),
  text: lineOf(spec)
})

const wordingOf = (namer: Namer, origin: Exclude<Origin, { kind: "ip_tables_rule" }>): Wording => {
  switch (origin.kind) {
    case "sec_rule":
      return worded(allowRuleNotation.write(namer, origin.rule))
    case "deny_rule":
      return worded(denyRuleNotation.write(namer, origin.rule))
    case "enforcement_boundary":
      return worded(boundaryNotation.write(namer, origin.rule))
  }
}

/**
 * The rules that the caller may read, with the hits of the flows that the caller may see. A rule that only other flows used
 * is left out, since it is needed and must not look unused.
 */
export function* rulePart(
  reading: Reading,
  counters: Readonly<Record<"visible" | "hidden", RuleUsageCounter>>,
  limit: number
): Paced<RolloutReport["rules"]> {
  const [usage, hidden] = [yield* counters.visible.usage(), yield* counters.hidden.usage()]
  const usedElsewhere = new Set(hidden.flatMap(({ rule, lastSeconds }) => (lastSeconds === null ? [] : rule)))
  const namer = namerFor(reading, reading.view.provisioned)
  const [unused, used] = [new Rows<UsedRule>(limit), new Rows<UsedRule>(limit)]
  for (const { rule, hits, lastSeconds } of usage.toSorted((a, b) => b.hits - a.hits)) {
    const { action, origin } = rule
    if (action === "custom" || origin.kind === "ip_tables_rule" || !mayReadRule(reading, rule)) continue
    if (lastSeconds === null && usedElsewhere.has(rule)) continue
    const [rows, lastUsed] = lastSeconds === null ? [unused, null] : [used, formatSeconds(lastSeconds)]
    yield rows.add(() => ({ rule: showRule(reading, rule), action, ...wordingOf(namer, origin), hits, lastUsed }))
  }
  return { unused: unused.listing, used: used.listing }
}
