import { Either, Schema } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { IdSchema } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import type { Stored } from "../../records/catalog/Kind.js"
import { flawIn } from "../../records/ip-tables-statements.js"
import {
  type DenyRule,
  DenyRuleId,
  DenyRuleInput,
  type IpTablesRule,
  IpTablesRuleId,
  IpTablesRuleInput,
  type Rule,
  RuleId,
  RuleInput,
  type RuleSet
} from "../../records/rule-sets.js"
import { tidyServices } from "../../records/services.js"
import { contains, equals, externalDataFilters, type Filters } from "../../store/resources/filters.js"

/** What sets one of a ruleset's three lists of rules apart. */
export interface RuleType<R extends Stored, Fields, Input, F> {
  readonly name: string
  readonly id: Pick<IdSchema<NoInfer<R>["id"]>, "make">
  readonly input: Schema.Schema<Fields, Input>
  readonly filters: F & Filters<NoInfer<R>>
  readonly of: (ruleSet: RuleSet) => ReadonlyArray<R>
  readonly into: (ruleSet: RuleSet, rules: ReadonlyArray<R>) => RuleSet
  readonly build: (fields: Fields, stored: Stored<R["id"]>, previous?: NoInfer<R>) => Either.Either<R, InvalidInput>
  /** Whether the rule is beyond a limited ruleset manager, who may only connect workloads inside the scope. */
  readonly needsFullManager: (rule: R) => boolean
}

const ruleType = <R extends Stored, Fields, Input, F>(type: RuleType<R, Fields, Input, F>): typeof type => type

/** The kinds of consumer that may lie outside a ruleset's scope. */
export const outsideActors = ["ipList", "labelGroup"] as const

const reachesOutside = (rule: Rule | DenyRule): boolean =>
  rule.unscopedConsumers || rule.consumers.some((actor) => outsideActors.some((kind) => actor[kind] !== undefined))

const filters = {
  description: contains((rule: { readonly description: string | null }) => rule.description),
  enabled: equals(Schema.Boolean, (rule: { readonly enabled: boolean }) => rule.enabled)
}

export const allowRules = ruleType({
  name: "sec_rule",
  id: RuleId,
  input: RuleInput,
  filters: { ...filters, ...externalDataFilters },
  of: (ruleSet: RuleSet): ReadonlyArray<Rule> => ruleSet.rules,
  into: (ruleSet, rules) => ({ ...ruleSet, rules }),
  build: (fields, stored) => {
    if ([fields.secConnect, fields.stateless, fields.machineAuth].filter(Boolean).length > 1) {
      return invalid([], "may set only one of `secConnect`, `stateless` and `machineAuth`")
    }
    const needsServices = fields.resolveLabelsAs.providers.includes("workloads")
    if (needsServices !== fields.ingressServices.length > 0) {
      return needsServices
        ? invalid("ingressServices", "must not be empty when the providers resolve as workloads")
        : invalid(
            "ingressServices",
            "must be empty when the providers are virtual services, which bring their own ports"
          )
    }
    return Either.right({ ...fields, ingressServices: tidyServices(fields.ingressServices), ...stored })
  },
  needsFullManager: (rule) => reachesOutside(rule) || rule.consumingSecurityPrincipals.length > 0
})

export const denyRules = ruleType({
  name: "deny_rule",
  id: DenyRuleId,
  input: DenyRuleInput,
  filters: { ...filters, override: equals(Schema.Boolean, (rule: DenyRule) => rule.override) },
  of: (ruleSet: RuleSet): ReadonlyArray<DenyRule> => ruleSet.denyRules,
  into: (ruleSet, rules) => ({ ...ruleSet, denyRules: rules }),
  build: (fields, stored) =>
    Either.right({ ...fields, ingressServices: tidyServices(fields.ingressServices), ...stored }),
  needsFullManager: reachesOutside
})

export const ipTablesRules = ruleType({
  name: "ip_tables_rule",
  id: IpTablesRuleId,
  input: IpTablesRuleInput,
  filters,
  of: (ruleSet: RuleSet): ReadonlyArray<IpTablesRule> => ruleSet.ipTablesRules,
  into: (ruleSet, rules) => ({ ...ruleSet, ipTablesRules: rules }),
  build: (fields, stored, previous) => {
    // A rule that release 0.1.0 stored with a flaw can still be switched off, and sent back with its ruleset.
    const flaw = sameData(fields.statements, previous?.statements) ? null : flawIn(fields.statements)
    return flaw ? invalid(["statements", ...flaw.path], flaw.reason) : Either.right({ ...fields, ...stored })
  },
  needsFullManager: () => true
})
