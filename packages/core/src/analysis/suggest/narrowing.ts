/** Proposes taking away what nothing used in the window: whole allow rules, or some of their services and peers. */
import { Either } from "effect"
import { inOneStep, type Paced } from "../../base/runtime/pacing.js"
import { type CompiledRule, referenceToRule } from "../../evaluator/decisions/compile.js"
import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { type Identity, rulesOf } from "../../evaluator/decisions/Identity.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import { editors, ruleSets } from "../../policy/rule-sets/RuleSets.js"
import type { Actor } from "../../records/actors.js"
import type { View } from "../../records/catalog/View.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { labelKind } from "../../records/labels.js"
import { allowRuleNotation } from "../../records/notation/rules.js"
import { type Rule, scopesOf } from "../../records/rule-sets.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Flow } from "../../traffic/model.js"
import type { Connection, Host } from "../connections/Connection.js"
import { type IsChosen, isChosenAt } from "../connections/selection.js"
import { type RuleUsage, RuleUsageCounter } from "../preview/rule-usage.js"
import { scopeLines } from "./allow-rules.js"
import type { Suggestion } from "./model.js"
import { blank, idOf, type Proposal, termsOf } from "./Proposal.js"

const flowOf = ({ source, destination, proto, port, traits, firstSeconds, lastSeconds, count }: Connection): Flow => ({
  source: source.end,
  destination: destination.end,
  proto,
  port,
  decision: "unknown",
  traits,
  firstSeconds,
  lastSeconds,
  state: null,
  connections: count,
  bytesIn: 0,
  bytesOut: 0
})

/** The rules that some chosen host with traffic is subject to. Of any other, silence proves nothing. */
function* observedRules(
  { policy, view }: Evaluator,
  real: ReadonlyArray<Connection>,
  isChosen: IsChosen
): Paced<Set<CompiledRule>> {
  const [hosts, identities] = [new Set<Host>(), new Set<Identity>()]
  for (const [index, { source, destination }] of real.entries()) {
    for (const endpoint of [source, destination]) {
      const { host } = endpoint
      if (host.occupant === null || hosts.has(host) || !isChosenAt(isChosen, endpoint)) continue
      hosts.add(host)
      identities.add(policy.identityOf(view, host.occupant))
    }
    if (index % 256 === 0) yield
  }
  const on = (side: "providers" | "consumers"): Array<CompiledRule> =>
    rulesOf([...identities].flatMap((identity) => identity.membershipsOn(side)))
  return new Set([...on("providers"), ...on("consumers").filter(({ providers }) => providers.remotes.length > 0)])
}

const keyOf = (view: View, { label, labelGroup }: Actor): string | undefined =>
  (label === undefined ? labelGroup && view.table(labelGroupKind).get(labelGroup) : view.table(labelKind).get(label))
    ?.key

/** Taking away the last label of a key would widen the side, so the labels then go altogether. */
const usedActors = (view: View, actors: ReadonlyArray<Actor>, usage: RuleUsage["providers"]): ReadonlyArray<Actor> => {
  const unused = new Set(usage.filter(({ lastSeconds }) => lastSeconds === null).map(({ actor }) => actor))
  const kept = actors.filter((actor) => !unused.has(actor))
  const selects = (actor: Actor): boolean => actor.actors === "ams" || keyOf(view, actor) !== undefined
  if (kept.some((actor) => actor.actors === "ams")) return kept
  const isLast = (gone: Actor): boolean =>
    selects(gone) &&
    !kept.some((actor) => !actor.exclusion && selects(actor) && keyOf(view, actor) === keyOf(view, gone))
  return [...unused].some(isLast) ? kept.filter((actor) => !selects(actor)) : kept
}

type Narrowed = Pick<Rule, "consumers" | "providers" | "ingressServices">

/** Null removes the rule, and undefined leaves it. */
const narrowed = (view: View, rule: Rule, usage: RuleUsage): Narrowed | null | undefined => {
  if (usage.lastSeconds === null) return null
  const used = new Set(usage.ports.filter(({ lastSeconds }) => lastSeconds !== null).map(({ service }) => service))
  const patch = {
    consumers: usedActors(view, rule.consumers, usage.consumers),
    providers: usedActors(view, rule.providers, usage.providers),
    ingressServices: rule.ingressServices.filter((service) => used.has(service))
  }
  const fields = ["consumers", "providers", "ingressServices"] as const
  const isWhole = fields.every((field) => patch[field].length > 0)
  return isWhole && fields.some((field) => patch[field].length < rule[field].length) ? patch : undefined
}

/** Flows do not show all the use of these. */
const isOpaque = ({ demands, providers, consumers }: CompiledRule, rule: Rule): boolean =>
  demands !== null ||
  rule.stateless ||
  rule.useWorkloadSubnets.length > 0 ||
  [providers, consumers].some((side) => side.virtualServices.size + side.virtualServers.length > 0)

export function* narrowingProposals(
  reading: Reading,
  evaluator: Evaluator,
  {
    real,
    isChosen,
    numDays
  }: { readonly real: ReadonlyArray<Connection>; readonly isChosen: IsChosen; readonly numDays: number }
): Paced<Array<Proposal>> {
  if (!evaluator.policy.rules.some(({ action }) => action === "allow")) return []
  const counter = new RuleUsageCounter(evaluator)
  for (const [index, connection] of real.entries()) {
    counter.add(flowOf(connection))
    if (index % 64 === 0) yield
  }
  const [observed, namer] = [yield* observedRules(evaluator, real, isChosen), namerFor(reading)]
  const days = `the ${numDays === 1 ? "one day" : `${numDays} days`} of traffic`
  const proposals: Array<Proposal> = []
  for (const usage of yield* counter.usage()) {
    yield
    const { origin } = usage.rule
    if (origin.kind !== "sec_rule" || !observed.has(usage.rule) || isOpaque(usage.rule, origin.rule)) continue
    const { rule, ruleSet } = origin
    const patch = ruleSets.may(reading, "read", ruleSet) ? narrowed(reading.view, rule, usage) : undefined
    if (patch === undefined) continue
    const id = idOf([ruleSet.id, ruleSet.scopes, rule.id, rule.revision, patch])
    const show = inOneStep((): Suggestion => ({
      ...blank,
      id,
      kind: patch === null ? "remove" : "narrow",
      isRecommended: false,
      reasons: [{ cause: "unused", reason: `Nothing used ${patch === null ? "it" : "the rest of it"} in ${days}` }],
      ruleSet: { id: ruleSet.id, name: ruleSet.name, scopes: scopeLines(namer, scopesOf(ruleSet)) },
      line: patch && allowRuleNotation.line(namer, { ...rule, ...patch }),
      terms: termsOf(allowRuleNotation.write(namer, { ...rule, ...patch })),
      replaces: { rule: referenceToRule(usage.rule), line: allowRuleNotation.line(namer, rule) },
      mayApply:
        ruleSets.may(reading, "write", ruleSet) && Either.isRight(editors.rules.authorizeAll(reading, ruleSet, [rule]))
    }))
    const change = { kind: "edit", ruleSet: ruleSet.id, rule: rule.id, patch } as const
    proposals.push({ id, isRecommended: false, heading: ruleSet.name, requires: [], change, connections: [], show })
  }
  return proposals
}
