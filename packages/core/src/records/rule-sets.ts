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
import { type Branded, idOf, type IdSchema, partId, Serial } from "../base/schema/ids.js"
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

export const RuleId: IdSchema<RuleId> = partId("sec_rule", Serial)
export type RuleId = Branded<number, "sec_rule">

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
export interface RuleInput extends Schema.Schema.Encoded<typeof RuleInput> {}

export const Rule = Schema.Struct({ id: RuleId, ...RuleInput.fields, ...stamps })
export interface Rule extends Schema.Schema.Type<typeof Rule> {}

export const DenyRuleId: IdSchema<DenyRuleId> = partId("deny_rule", Serial)
export type DenyRuleId = Branded<number, "deny_rule">

export const DenyRuleInput = Schema.Struct({
  ...trafficRule,
  providers: side("workload", "ipList"),
  consumers: side("workload", "ipList"),
  ingressServices: list(IngressService, { min: 1 }),
  /** Whether this is an override deny. `evaluator/meaning/precedence.ts` says what each kind outranks. */
  override: flag(false)
})
export interface DenyRuleInput extends Schema.Schema.Encoded<typeof DenyRuleInput> {}

export const DenyRule = Schema.Struct({ id: DenyRuleId, ...DenyRuleInput.fields, ...stamps })
export interface DenyRule extends Schema.Schema.Type<typeof DenyRule> {}

export const IpTablesRuleId: IdSchema<IpTablesRuleId> = partId("ip_tables_rule", Serial)
export type IpTablesRuleId = Branded<number, "ip_tables_rule">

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
export interface IpTablesRuleInput extends Schema.Schema.Encoded<typeof IpTablesRuleInput> {}

export const IpTablesRule = Schema.Struct({ id: IpTablesRuleId, ...IpTablesRuleInput.fields, ...stamps })
export interface IpTablesRule extends Schema.Schema.Type<typeof IpTablesRule> {}

export const RuleSetId: IdSchema<RuleSetId> = idOf("rule_set", Serial)
export type RuleSetId = Branded<number, "rule_set">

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
export interface RuleSetInput extends Schema.Schema.Encoded<typeof RuleSetInput> {}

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
