// What an explanation adds to an end's reason, where the host's agent carries out less than the policy says.
import { asSeenAtEachEnd } from "../../evaluator/decisions/holders.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import { customRulesOf } from "../../evaluator/decisions/custom-rules.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import { actsAt, type End } from "../../evaluator/decisions/matching.js"
import { isInScopes } from "../../evaluator/firewall-scopes.js"
import { can, forwardsUnfiltered, isTestedAtSource } from "../../evaluator/meaning/capabilities.js"
import { outranks } from "../../evaluator/meaning/precedence.js"
import { isIpsec } from "../../evaluator/meaning/secure-connect.js"
import { type Direction, fitsPacket } from "../../evaluator/meaning/traffic.js"
import { isPolicyFailure } from "../../inventory/agents/heartbeat.js"
import type { Capability } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { flawIn } from "../../records/ip-tables-statements.js"
import type { Disclosure } from "./disclosure.js"
import { endName, ruleName, sentence } from "./reasons.js"
import { ipsecCaveats } from "./secure-connect.js"

/** The rules that would settle the connection at this end, or rank with what does, if every agent could carry them out. */
const lostRules = (evaluator: Evaluator, judgement: Judgement, direction: Direction): Array<CompiledRule> => {
  if (evaluator.policy.classifier.needs.length === 0) return []
  const { source, destination, traffic } = judgement
  const [from, to] = [evaluator.asIfCapable(source), evaluator.asIfCapable(destination)]
  const matching = evaluator.judge(from, to, traffic).matches.filter((match) => actsAt(match, direction))
  const offered = direction === "inbound" ? (to.identity?.offers.lists.flat() ?? []) : []
  const byAddress = offered.filter(
    ({ rule, entry }) =>
      fitsPacket(entry, traffic) &&
      rule.demands?.unqualified.some(({ addresses }) => source.address !== null && addresses.has(source.address))
  )
  const basis = judgement[`${direction}Basis`]
  const rules = new Set([...matching, ...byAddress].map(({ rule }) => rule))
  return evaluator.policy.inOrder(rules).filter(({ action }) => action !== "custom" && outranks(action, basis))
}

const lacking = (disclosure: Disclosure, end: End, needs: ReadonlyArray<Capability>): string => {
  const host = endName(disclosure, end)
  if (!disclosure.showsEnd(end)) return `${host} cannot carry it out`
  return `it needs ${needs.join(" and ")}, ${end.workload?.agent ? `which the agent of ${host} lacks` : `and ${host} has no agent to ${needs.some(isIpsec) ? "set IPsec up" : "test that"}`}`
}

const whyLost = (disclosure: Disclosure, judgement: Judgement, direction: Direction, rule: CompiledRule): string => {
  const [source, destination] = asSeenAtEachEnd(judgement.source, judgement.destination)[
    direction === "outbound" ? 0 : 1
  ]
  const atSource = source.identity?.lackedFor(rule, "consumers") ?? []
  const atDestination = destination.identity?.lackedFor(rule, "providers") ?? []
  const untested = rule.demands?.needs.filter(isTestedAtSource) ?? []
  if (atDestination.length > 0) return lacking(disclosure, destination, atDestination)
  if (atSource.length > 0) return lacking(disclosure, source, atSource)
  return untested.length > 0 && direction === "inbound"
    ? `it needs ${untested.join(" and ")}, which nothing can test for a source that it matches only by address`
    : lacking(disclosure, source, ["fqdns"])
}

/** What may make packets fare otherwise at a host than its verdict says. */
const doubtsAbout = (view: View, { workload }: End, verdict: Judgement["inbound"]): Array<string> => {
  const agent = workload?.agent
  if (!agent || verdict === null) return []
  const doubts: Array<string> = []
  if (verdict === "blocked" && forwardsUnfiltered(agent)) {
    const why = can(agent, "forwarded_traffic") ? "it is set only to record" : "its agent does not filter"
    doubts.push(`That does not hold for a container behind this host, since ${why} what the host forwards.`)
  }
  const isRouter =
    agent.isForwarding && !workload.quarantine && isInScopes(view, "ipForwardingEnabledScopes", workload.labels)
  if (verdict === "blocked" && isRouter) {
    doubts.push(
      "The host is in ip_forwarding_enabled_scopes, so what it routes, for its containers too, is left alone."
    )
  }
  if (workload.quarantine && agent.absence !== null) {
    doubts.push("Its agent is not being heard, so its own rules may have been removed. Its peers still block it.")
  }
  if (agent.faults.some(isPolicyFailure)) {
    doubts.push("Its agent could not apply the latest policy and keeps an earlier one, which may decide otherwise.")
  }
  return doubts
}

/** What the custom iptables rules that select a host may do to its verdict. */
const aboutCustomRules = (
  { policy }: Evaluator,
  disclosure: Disclosure,
  { workload, identity, mode }: End,
  verdict: Judgement["inbound"]
): Array<string> => {
  if (!workload?.agent || workload.quarantine || identity === null || mode === null || mode === "idle") return []
  const rules = policy.inOrder(customRulesOf(identity))
  const [first] = rules
  if (first === undefined) return []
  const more = rules.length > 1 ? `, and ${rules.length - 1} more` : ""
  const has = `The host has custom ip_tables_rules (${ruleName(disclosure, first)}${more})`
  if (!can(workload.agent, "ip_tables_rules")) return [`${has}, which do nothing, since its agent does not apply them.`]
  const flawed = rules.find(({ origin }) => origin.kind === "ip_tables_rule" && flawIn(origin.rule.statements))
  if (flawed)
    return [`${has}, which are not applied until the statements of ${ruleName(disclosure, flawed)} are corrected.`]
  const effect =
    verdict === "blocked"
      ? "An ACCEPT there cannot open the connection, but NAT can turn it into one that is allowed"
      : "They can still drop the connection, or send it elsewhere"
  return [`${has}, which this decision does not test. ${effect}.`]
}

export const caveatsFor = (
  evaluator: Evaluator,
  disclosure: Disclosure,
  judgement: Judgement,
  direction: Direction
): Array<string> => {
  const end = direction === "outbound" ? judgement.source : judgement.destination
  if (end.identity === null) return []
  const [lost] = lostRules(evaluator, judgement, direction)
  const effect = lost?.action === "allow" ? "allows nothing here" : "blocks nothing here"
  return [
    ...(lost
      ? [
          sentence(
            `${ruleName(disclosure, lost)} matches, but ${effect}: ${whyLost(disclosure, judgement, direction, lost)}`
          )
        ]
      : []),
    ...ipsecCaveats(evaluator, disclosure, judgement, direction),
    ...(disclosure.showsEnd(end) ? doubtsAbout(evaluator.view, end, judgement[direction]) : []),
    ...(disclosure.showsEnd(end) ? aboutCustomRules(evaluator, disclosure, end, judgement[direction]) : [])
  ]
}
