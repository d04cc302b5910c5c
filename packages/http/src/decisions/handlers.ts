import { type Actor, Decisions, type Explanation, type Question } from "@firebreak/core"
import type { FoundRule, Id, RuleReference } from "@firebreak/core/internal"
import { Effect, Struct } from "effect"
import { type Call, implement } from "../operations/Group.js"
import { presentRule } from "../rule-sets/records.js"
import { type Connection, decisionsApi } from "./api.js"

const questionOf = (connection: typeof Connection.Type): Question => {
  const {
    srcWorkload,
    srcExternalIp,
    srcContainerWorkload,
    dstWorkload,
    dstExternalIp,
    dstContainerWorkload,
    ...traffic
  } = connection
  return {
    ...traffic,
    source: { workload: srcWorkload, containerWorkload: srcContainerWorkload, address: srcExternalIp },
    destination: { workload: dstWorkload, containerWorkload: dstContainerWorkload, address: dstExternalIp }
  }
}

const matchingRules = ({ orgId, version, query }: Call<unknown, typeof Connection.Type>) =>
  Effect.flatMap(Decisions, (decisions) => decisions.matchingRules(orgId, { ...questionOf(query), version }))

/** A rule that was found apart from its ruleset, which it therefore names. */
export const presentFound =
  (kind: string) =>
  <R extends FoundRule<{ readonly id: Id }>>({ ruleSet, ...rule }: R) => ({
    ...rule,
    href: { kind, id: rule.id, parent: ruleSet },
    caps: rule.permitted,
    ruleSet: { ...rule.ruleSetRecord, href: ruleSet }
  })

const refsTo = (rules: ReadonlyArray<RuleReference>) =>
  rules.map(({ kind, id, ruleSet }) => ({ href: { kind, id, parent: ruleSet } }))

const withOlderName = (actor: Actor) =>
  actor.virtualService === undefined ? actor : { ...actor, boundService: actor.virtualService }

const presentEnd = (end: Explanation["inbound"]) => ({ ...end, rules: refsTo(end.rules) })

export const decisions = implement("decisions", decisionsApi, {
  allow: (call) =>
    Effect.map(matchingRules(call), ({ rules }) =>
      rules.map((rule) => ({
        ...presentRule("sec_rule")(rule),
        providers: rule.providers.map(withOlderName),
        consumers: rule.consumers.map(withOlderName),
        service: rule.ingressServices.find((service) => typeof service === "number") ?? null,
        ubService: null
      }))
    ),
  policyCheck: (call) =>
    Effect.map(matchingRules(call), ({ rules, denyRules, boundaries }) => ({
      secRules: rules.map(presentFound("sec_rule")),
      denyRules: [
        ...denyRules.filter(({ override }) => !override).map(presentFound("deny_rule")),
        ...boundaries.map((boundary) => ({ ...boundary, href: boundary.id }))
      ],
      overrideDenyRules: denyRules.filter(({ override }) => override).map(presentFound("deny_rule"))
    })),
  explain: ({ orgId, version, query }) =>
    Effect.flatMap(Decisions, (service) =>
      service.explain(orgId, { ...questionOf(Struct.omit(query, "pversion")), version })
    ).pipe(
      Effect.map((explanation) => ({
        policyDecision: explanation.decision,
        boundaryDecision: explanation.boundary,
        allowingRules: refsTo(explanation.allowingRules),
        outbound: presentEnd(explanation.outbound),
        inbound: presentEnd(explanation.inbound)
      }))
    )
})
