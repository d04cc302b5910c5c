import { Schema } from "effect"
import {
  defaulted,
  described,
  externalData,
  flag,
  list,
  LongText,
  many,
  nullable,
  patchOf,
  text,
  Timestamp
} from "../base/schema/fields.js"
import { idOf, partId, Serial } from "../base/schema/ids.js"
import { Scope, side } from "./actors.js"
import { definePolicyKind, externalClaim, nameAndExternalClaims, stamps, type Stored } from "./catalog/Kind.js"
import { UpdateType } from "./pending.js"
import { SecurityPrincipalId } from "./security-principals.js"
import { IngressService, ServiceId } from "./services.js"

export const NetworkType = Schema.Literal("brn", "non_brn", "all")

/** What labels are tested against. */
export const Resolution = list(Schema.Literal("workloads", "virtual_services"), { min: 1, max: 2 })

const anyRule = { enabled: flag(true), description: nullable(LongText) }
const trafficRule = {
  ...anyRule,
  /** Lets the consumers be anywhere in the org, rather than in the provider's scope. */
  unscopedConsumers: flag(false),
  networkType: defaulted(NetworkType, "brn"),
  egressServices: many(ServiceId)
}

export const RuleId = partId("sec_rule", Serial)
export type RuleId = typeof RuleId.Type

export const RuleInput = Schema.Struct({
  ...trafficRule,
  providers: side("workload", "ipList", "virtualService", "virtualServer"),
  consumers: side("workload", "ipList", "virtualService", "container_host"),
  ingressServices: list(IngressService),
  /** What each side's labels are tested against. */
  resolveLabelsAs: defaulted(Schema.Struct({ providers: Resolution, consumers: Resolution }), {
    providers: ["workloads"],
    consumers: ["workloads"]
  }),
  secConnect: flag(false),
  stateless: flag(false),
  machineAuth: flag(false),
  consumingSecurityPrincipals: many(SecurityPrincipalId),
  useWorkloadSubnets: many(Schema.Literal("providers", "consumers"), 2),
  ...externalData
})
export type RuleInput = typeof RuleInput.Encoded

export const Rule = Schema.Struct({ id: RuleId, ...RuleInput.fields, ...stamps })
export type Rule = typeof Rule.Type

export const DenyRuleId = partId("deny_rule", Serial)
export type DenyRuleId = typeof DenyRuleId.Type

export const DenyRuleInput = Schema.Struct({
  ...trafficRule,
  providers: side("workload", "ipList"),
  consumers: side("workload", "ipList"),
  ingressServices: list(IngressService, { min: 1 }),
  /** Whether this is an override deny. `evaluator/meaning/precedence.ts` says what each kind outranks. */
  override: flag(false)
})
export type DenyRuleInput = typeof DenyRuleInput.Encoded

export const DenyRule = Schema.Struct({ id: DenyRuleId, ...DenyRuleInput.fields, ...stamps })
export type DenyRule = typeof DenyRule.Type

export const IpTablesRuleId = partId("ip_tables_rule", Serial)
export type IpTablesRuleId = typeof IpTablesRuleId.Type

export const IpTablesStatement = Schema.Struct({
  tableName: Schema.Literal("nat", "mangle", "filter"),
  chainName: Schema.Literal("PREROUTING", "INPUT", "OUTPUT", "FORWARD", "POSTROUTING"),
  parameters: text(0, 4096)
})

export const IpTablesRuleInput = Schema.Struct({
  ...anyRule,
  ipVersion: Schema.Literal("4", "6"),
  statements: list(IpTablesStatement, { min: 1 }),
  actors: side("workload")
})
export type IpTablesRuleInput = typeof IpTablesRuleInput.Encoded

export const IpTablesRule = Schema.Struct({ id: IpTablesRuleId, ...IpTablesRuleInput.fields, ...stamps })
export type IpTablesRule = typeof IpTablesRule.Type

export const RuleSetId = idOf("rule_set", Serial)
export type RuleSetId = typeof RuleSetId.Type

export const ruleSetFields = {
  ...described,
  enabled: flag(true),
  /** Each scope is applied on its own. No scope at all is the same as one empty scope: the whole org. */
  scopes: list(Scope, { max: 1000 }),
  ...externalData
}

/**
 * A listed rule may have the marks with which it was read. One that is marked for deletion is never made anew, and one
 * that has changed since its `updatedAt` is not changed back.
 */
const ruleMark = { updateType: Schema.NullOr(UpdateType), updatedAt: Timestamp }

/** A list replaces the ruleset's rules of its type: an item with an id patches that rule, and one without is new. */
export const RuleSetInput = Schema.Struct({
  ...ruleSetFields,
  rules: Schema.optional(list(patchOf(Schema.Struct({ id: RuleId, ...ruleMark, ...RuleInput.fields })))),
  denyRules: Schema.optional(list(patchOf(Schema.Struct({ id: DenyRuleId, ...ruleMark, ...DenyRuleInput.fields })))),
  ipTablesRules: Schema.optional(
    list(patchOf(Schema.Struct({ id: IpTablesRuleId, ...ruleMark, ...IpTablesRuleInput.fields })))
  )
})
export type RuleSetInput = typeof RuleSetInput.Encoded

/** A ruleset holds its rules, because it is the unit that is provisioned and reverted. */
export const RuleSet = Schema.Struct({
  id: RuleSetId,
  ...ruleSetFields,
  rules: Schema.Array(Rule),
  denyRules: Schema.Array(DenyRule),
  ipTablesRules: Schema.Array(IpTablesRule),
  ...stamps
})
export type RuleSet = typeof RuleSet.Type

export const scopesOf = ({ scopes }: Pick<RuleSet, "scopes">): ReadonlyArray<Scope> =>
  scopes.length > 0 ? scopes : [[]]

const isLive = (rule: Stored): boolean => rule.deletedAt === null

export const ruleSetKind = definePolicyKind({
  name: "rule_set",
  schema: RuleSet,
  unique: (ruleSet) => [
    ...nameAndExternalClaims(ruleSet),
    ...ruleSet.rules.filter(isLive).flatMap((rule) => externalClaim(rule, "rule_external_data"))
  ],
  settled: (ruleSet) => ({
    ...ruleSet,
    rules: ruleSet.rules.filter(isLive),
    denyRules: ruleSet.denyRules.filter(isLive),
    ipTablesRules: ruleSet.ipTablesRules.filter(isLive)
  })
})
