import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import { type CompiledRule, compileRules } from "../../evaluator/decisions/compile.js"
import type { Identity } from "../../evaluator/decisions/Identity.js"
import { Policy, preparePolicy } from "../../evaluator/decisions/Policy.js"
import { usesSubnets } from "../../evaluator/decisions/Subnets.js"
import type { PortFilter } from "../../evaluator/exposure/PortFilter.js"
import { SourceCounter } from "../../evaluator/exposure/SourceCounter.js"
import { restrictionsOf } from "../../evaluator/meaning/restrictions.js"
import { entriesOf, fitsPacket } from "../../evaluator/meaning/traffic.js"
import { boundaryKind } from "../../records/boundaries.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { type Rule, type RuleSet, ruleSetKind } from "../../records/rule-sets.js"
import { serviceKind } from "../../records/services.js"
import { type RiskyPort, type RiskyPorts, riskyPortsOf } from "./risky-ports.js"

/** A virtual service brings ports of its own, which a binding may move anywhere. */
const mayOfferVirtualService = ({ providers, resolveLabelsAs }: Rule): boolean =>
  resolveLabelsAs.providers.includes("virtual_services") ||
  providers.some(({ virtualService }) => virtualService !== undefined)

/** Which ports are risky is the active policy's to say. What is kept of each ruleset stands until a service changes. */
const riskyPartsUnder = derivedFromTables([serviceKind, serviceKind.active], (whole) => {
  const view = whole.only([serviceKind])
  const packets = Object.values(riskyPortsOf(whole.provisioned)).flatMap((ports) => ports.map(({ traffic }) => traffic))
  const isRisky = ({ ingressServices }: Pick<Rule, "ingressServices">): boolean =>
    entriesOf(view, ingressServices).some((entry) => packets.some((packet) => fitsPacket(entry, packet)))
  const riskyPartOf = derived((ruleSet: RuleSet): RuleSet => ({
    ...ruleSet,
    rules: ruleSet.rules.filter((rule) => rule.deletedAt === null && (mayOfferVirtualService(rule) || isRisky(rule))),
    denyRules: ruleSet.denyRules.filter((rule) => rule.deletedAt === null && isRisky(rule)),
    ipTablesRules: []
  }))
  return { isRisky, riskyPartOf }
})

function* riskyRulesOf(view: View): Paced<Array<CompiledRule>> {
  const { isRisky, riskyPartOf } = riskyPartsUnder(view)
  if (usesSubnets(view)) {
    return (yield* preparePolicy(view)).rules.filter(
      ({ origin }) =>
        origin.kind !== "ip_tables_rule" &&
        ((origin.kind === "sec_rule" && mayOfferVirtualService(origin.rule)) || isRisky(origin.rule))
    )
  }
  const ruleSets: Array<RuleSet> = []
  for (const ruleSet of view.table(ruleSetKind).allLive()) yield void ruleSets.push(riskyPartOf(ruleSet))
  return yield* compileRules(view, { ruleSets, boundaries: view.table(boundaryKind).allLive().filter(isRisky) })
}

/**
 * The part of a policy that acts on risky ports. It is a small part, which tells fewer workloads apart than the whole,
 * and which most provisions leave as it was, with every score.
 */
export class RiskPolicy {
  readonly counter: SourceCounter
  private readonly filtersByIdentity = new Map<Identity, ReadonlyArray<PortFilter>>()

  private constructor(
    private readonly policy: Policy,
    private readonly ports: RiskyPorts,
    former: RiskPolicy | undefined
  ) {
    this.counter = new SourceCounter(policy, "intended", former?.counter)
  }

  /** That of the view's own version of the policy. One of the `known` ones is used again if it says the same. */
  static *of(view: View, known: ReadonlyArray<RiskPolicy> = []): Paced<RiskPolicy> {
    const [rules, ports] = [yield* riskyRulesOf(view), riskyPortsOf(view.provisioned)]
    const restrictions = restrictionsOf(view).filter((restriction) => restriction === "ipv6")
    for (const other of known) {
      const isAlike = sameData([other.ports, other.policy.restrictions], [ports, restrictions])
      if (isAlike && (yield* other.hasRules(rules))) return other
    }
    yield
    return new RiskPolicy(yield* Policy.of(rules, restrictions), ports, known[0])
  }

  /** How many services have a risky port, on either platform. */
  get numServices(): number {
    return new Set(Object.values(this.ports).flatMap((ports) => ports.map(({ service }) => service))).size
  }

  portsOn({ traits }: Identity): ReadonlyArray<RiskyPort> {
    return this.ports[traits.isWindows ? "windows" : "linux"]
  }

  /** The filter of each of the identity's risky ports, in their order. */
  filtersOn(identity: Identity): ReadonlyArray<PortFilter> {
    return ensure(this.filtersByIdentity, identity, () =>
      this.portsOn(identity).map(({ traffic }) => this.counter.filters.at(identity, traffic))
    )
  }

  private *hasRules(rules: ReadonlyArray<CompiledRule>): Paced<boolean> {
    if (rules.length !== this.policy.rules.length) return false
    // Many rules may name one long IP list or one large group, which is compared for the first of them alone.
    const equals = new Map<object, object>()
    for (const [index, rule] of rules.entries()) {
      if (!sameData({ ...rule, origin: null }, { ...this.policy.rules[index], origin: null }, equals)) return false
      yield
    }
    return true
  }
}
