import { DenyRuleId, IpTablesRuleId, RuleId, RuleSetId } from "@firebreak/core"
import {
  DenyRuleInput,
  IpTablesRuleInput,
  list,
  patchOf,
  queries,
  RuleInput,
  ruleSetFields
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { tolerated } from "../operations/body.js"
import { FetchedAt } from "../operations/conditions.js"
import { inPieces } from "../operations/in-pieces.js"
import { policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { policyStamps } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { DenyRuleRecord, IpTablesRuleRecord, RuleRecord, RuleSetRecord } from "./records.js"

const path = `${policy}/rule_sets` as const
const parents = { ruleSet: RuleSetId }

/** A rule that a search or a check found names its ruleset, and clients send it back as they got it. */
const asFound = [tolerated("rule_set")]

/** Newer servers can invert a deny rule's addresses. We cannot, so these are taken only when they are off. */
const inversions = {
  allIpsExceptForInConsumers: Schema.optional(Schema.Literal(false)),
  allIpsExceptForInProviders: Schema.optional(Schema.Literal(false))
}

const DenyRuleBody = Schema.Struct({ ...DenyRuleInput.fields, ...inversions })

/** Of a fetched rule's read-only fields, these are passed on, so that neither a deletion nor a later change is undone. */
const ruleMark = { updateType: policyStamps.updateType, updatedAt: FetchedAt }

export const ruleSetsApi = inPieces(
  resourceApi({
    path,
    nouns: ["a ruleset", "rulesets"],
    id: RuleSetId,
    query: query(queries.ruleSets),
    input: Schema.Struct({
      ...ruleSetFields,
      rules: Schema.optional(
        list(patchOf(Schema.Struct({ href: href(RuleId, "sec_rule"), ...ruleMark, ...RuleInput.fields })))
      ),
      denyRules: Schema.optional(
        list(patchOf(Schema.Struct({ href: href(DenyRuleId, "deny_rule"), ...ruleMark, ...DenyRuleBody.fields })))
      ),
      ipTablesRules: Schema.optional(
        list(
          patchOf(
            Schema.Struct({ href: href(IpTablesRuleId, "ip_tables_rule"), ...ruleMark, ...IpTablesRuleInput.fields })
          )
        )
      )
    }),
    record: RuleSetRecord
  })
)

export const rulesApi = resourceApi({
  path: `${path}/:ruleSet/sec_rules`,
  nouns: ["a rule", "the rules of a ruleset"],
  id: RuleId,
  parents,
  // Terraform repeats the path's ruleset as a filter.
  query: query(Schema.extend(queries.rules, Schema.Struct({ ruleSetHref: Schema.optional(RuleSetId) }))),
  input: RuleInput,
  required: ["enabled", "resolveLabelsAs"],
  echoes: [...asFound, tolerated("service", "ub_service")],
  record: RuleRecord
})

export const denyRulesApi = resourceApi({
  path: `${path}/:ruleSet/deny_rules`,
  nouns: ["a deny rule", "the deny rules of a ruleset"],
  id: DenyRuleId,
  parents,
  query: query(queries.denyRules),
  input: DenyRuleBody,
  echoes: asFound,
  record: DenyRuleRecord
})

export const ipTablesRulesApi = resourceApi({
  path: `${path}/:ruleSet/ip_tables_rules`,
  nouns: ["an iptables rule", "the iptables rules of a ruleset"],
  id: IpTablesRuleId,
  parents,
  query: query(queries.ipTablesRules),
  input: IpTablesRuleInput,
  required: ["enabled"],
  echoes: asFound,
  record: IpTablesRuleRecord
})
