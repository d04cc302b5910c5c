import type { Page } from "@firebreak/core"
import { CoverageRequest, CoverageService, list, RuleQuery, SearchedType } from "@firebreak/core/internal"
import { Schema, Struct } from "effect"
import { Deny, inRuleSet } from "../decisions/api.js"
import { body } from "../operations/body.js"
import { countHeaders, created, operation, policy, type Reply } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { IpTablesRuleRecord, RuleRecord } from "../rule-sets/records.js"
import { NestedHref } from "../wire/forms.js"

const SecRules = Schema.Array(inRuleSet(RuleRecord))

/** pylo expects a flat list. Newer clients send `rule_types`, and expect the rules sorted by type. */
const Found = Schema.Union(
  SecRules,
  Schema.Struct({
    secRules: SecRules,
    denyRules: Schema.Array(Deny),
    overrideDenyRules: Schema.Array(Deny),
    ipTablesRules: Schema.Array(inRuleSet(IpTablesRuleRecord))
  })
)

const found = created(Found)

const counted: Reply<Omit<Page<unknown>, "items"> & { readonly found: typeof Found.Type }> = {
  ...found,
  render: (result, place) => ({ ...found.render(result.found, place), headers: countHeaders(result) })
}

const Search = Schema.Struct({
  ...Struct.omit(RuleQuery.fields, "limit", "ruleTypes"),
  maxResults: RuleQuery.fields.limit,
  ruleTypes: Schema.optional(list(SearchedType, { min: 1, max: SearchedType.literals.length }))
})

const CoverageItem = Schema.Struct({
  ...CoverageRequest.fields,
  services: list(
    Schema.Struct({ ...Struct.omit(CoverageService.fields, "proto"), protocol: CoverageService.fields.proto })
  )
})

/** Rule hrefs by an index, and for each service of each request the indexes of the rules that cover it. */
const Hrefs = Schema.Record({ key: Schema.String, value: NestedHref })
const Edges = Schema.Array(Schema.Array(Schema.Array(Schema.String)))

const lookup = { method: "POST", experimental: true, auditable: false } as const

export const ruleSearchApi = {
  search: operation({
    ...lookup,
    path: `${policy}/rule_search`,
    summary: "Find rules by their actors, services and settings",
    body: body(Search),
    reply: counted
  }),
  coverage: operation({
    ...lookup,
    path: `${policy}/rule_coverage`,
    summary: "Find the rules that cover services between pairs of ends",
    query: query(Schema.Struct({ includeDenyRules: Schema.optional(Schema.Boolean) })),
    body: body(list(CoverageItem)),
    reply: created(
      Schema.Struct({
        rules: Hrefs,
        edges: Edges,
        denyRules: Schema.optional(Hrefs),
        denyEdges: Schema.optional(Edges),
        overrideDenyRules: Schema.optional(Hrefs),
        overrideDenyEdges: Schema.optional(Edges)
      })
    )
  })
}
