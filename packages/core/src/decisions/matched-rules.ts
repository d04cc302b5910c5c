import type { Boundary } from "../boundaries/model.js"
import type { Reading } from "../catalog/Transaction.js"
import type { DenyRule, IpTablesRule, Rule, RuleSet, RuleSetId } from "../rule-sets/model.js"
import type { ShownRule } from "../rule-sets/rule-edits.js"
import { editors } from "../rule-sets/RuleSets.js"
import type { CompiledRule, Origin } from "./compile.js"

/** Names a rule of any type, or a boundary. */
export interface RuleReference {
  readonly kind: Origin["kind"]
  readonly id: number
  /** Null for a boundary. */
  readonly ruleSet: RuleSetId | null
}

export const referenceToRule = ({ origin }: Pick<CompiledRule, "origin">): RuleReference => ({
  kind: origin.kind,
  id: origin.rule.id,
  ruleSet: origin.ruleSet?.id ?? null
})

/** A rule that was found apart from its ruleset. */
export type FoundRule<R> = ShownRule<R> & {
  readonly ruleSetRecord: Pick<RuleSet, "id" | "name" | "enabled" | "scopes">
}

export interface MatchedRules {
  readonly rules: ReadonlyArray<FoundRule<Rule>>
  readonly denyRules: ReadonlyArray<FoundRule<DenyRule>>
  readonly ipTablesRules: ReadonlyArray<FoundRule<IpTablesRule>>
  readonly boundaries: ReadonlyArray<Boundary>
}

export const matchedRules = (reading: Reading, origins: ReadonlyArray<Origin>): MatchedRules => {
  const within = ({ id, name, enabled, scopes }: RuleSet): Pick<FoundRule<unknown>, "ruleSetRecord"> => ({
    ruleSetRecord: { id, name, enabled, scopes }
  })
  return {
    rules: origins.flatMap(({ kind, rule, ruleSet }) =>
      kind === "sec_rule" ? { ...editors.rules.presenter(reading, ruleSet)(rule), ...within(ruleSet) } : []
    ),
    denyRules: origins.flatMap(({ kind, rule, ruleSet }) =>
      kind === "deny_rule" ? { ...editors.denyRules.presenter(reading, ruleSet)(rule), ...within(ruleSet) } : []
    ),
    ipTablesRules: origins.flatMap(({ kind, rule, ruleSet }) =>
      kind === "ip_tables_rule"
        ? { ...editors.ipTablesRules.presenter(reading, ruleSet)(rule), ...within(ruleSet) }
        : []
    ),
    boundaries: origins.flatMap(({ kind, rule }) => (kind === "enforcement_boundary" ? rule : []))
  }
}
