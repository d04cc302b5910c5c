import { RuleSearch } from "@firebreak/core"
import type { RuleReference } from "@firebreak/core/internal"
import { Effect } from "effect"
import { presentFound } from "../decisions/handlers.js"
import { implement } from "../operations/Group.js"
import { defaultLimit } from "../operations/resource.js"
import type { NestedHref } from "../wire/forms.js"
import { ruleSearchApi } from "./api.js"

type Answers<A> = ReadonlyArray<ReadonlyArray<A>>

/** Numbers each distinct rule, and puts the numbers in the place of the rules. */
const numbered = <A>(
  answers: Answers<A>,
  rulesOf: (answer: A) => ReadonlyArray<RuleReference>
): [hrefs: Record<string, typeof NestedHref.Type>, edges: Answers<ReadonlyArray<string>>] => {
  const known = new Map<string, readonly [string, typeof NestedHref.Type]>()
  const numberOf = ({ kind, id, ruleSet }: RuleReference): string => {
    const entry = known.get(`${kind}/${id}`) ?? [String(known.size), { kind, id, parent: ruleSet }]
    known.set(`${kind}/${id}`, entry)
    return entry[0]
  }
  const edges = answers.map((services) => services.map((answer) => rulesOf(answer).map(numberOf)))
  return [Object.fromEntries(known.values()), edges]
}

export const ruleSearch = implement("rule_search", ruleSearchApi, {
  search: ({ orgId, version, body: { maxResults = defaultLimit, ...criteria } }) =>
    Effect.flatMap(RuleSearch, ({ search }) => search(orgId, { ...criteria, limit: maxResults, version })).pipe(
      Effect.map(({ rules, denyRules, ipTablesRules, total, matched }) => {
        const secRules = rules.map(presentFound("sec_rule"))
        const denies = denyRules.map(presentFound("deny_rule"))
        const byType = {
          secRules,
          denyRules: denies.filter(({ override }) => !override),
          overrideDenyRules: denies.filter(({ override }) => override),
          ipTablesRules: ipTablesRules.map(presentFound("ip_tables_rule"))
        }
        return { total, matched, found: criteria.ruleTypes === undefined ? secRules : byType }
      })
    ),
  coverage: ({ orgId, version, query, body }) => {
    const requests = body.map((request) => ({
      ...request,
      services: request.services.map(({ protocol, ...service }) => ({ ...service, proto: protocol }))
    }))
    return Effect.flatMap(RuleSearch, ({ coverage }) => coverage(orgId, requests, { version })).pipe(
      Effect.map((answers) => {
        const [rules, edges] = numbered(answers, (answer) => answer.rules)
        if (!query.includeDenyRules) return { rules, edges }
        const [denyRules, denyEdges] = numbered(answers, (answer) => answer.denyRules)
        const [overrideDenyRules, overrideDenyEdges] = numbered(answers, (answer) => answer.overrideDenyRules)
        return { rules, edges, denyRules, denyEdges, overrideDenyRules, overrideDenyEdges }
      })
    )
  }
})
