import { formatAddress } from "../../base/addresses/address.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import type { Judgement } from "../../evaluator/decisions/Evaluator.js"
import { actsAt, type End } from "../../evaluator/decisions/matching.js"
import { type Basis, outranks, type Verdict, verdictOf } from "../../evaluator/meaning/precedence.js"
import { isIpsec } from "../../evaluator/meaning/secure-connect.js"
import type { Direction, Traffic } from "../../evaluator/meaning/traffic.js"
import { hasPorts, protocolName } from "../../records/services.js"
import type { EnforcementMode } from "../../records/workloads.js"
import type { Disclosure } from "./disclosure.js"

export const trafficName = ({ proto, port, icmpType }: Traffic): string => {
  const name = protocolName(proto) ?? `protocol ${proto}`
  if (hasPorts(proto)) return `${name} ${port}`
  return icmpType === undefined ? name : `${name} type ${icmpType}`
}

export const endName = (disclosure: Disclosure, end: End): string => {
  const { workload, container } = end
  const own = container ? `${container.namespace}/${container.name}` : workload?.name || workload?.hostname
  const name = disclosure.showsEnd(end) ? own : "a workload outside your scope"
  const address = disclosure.addressOf(end)
  if (address === null) return name ?? disclosure.domainOf(end) ?? "the host"
  return name ? `${name} (${formatAddress(address)})` : formatAddress(address)
}

export const ruleName = (disclosure: Disclosure, rule: CompiledRule): string => {
  const { origin } = rule
  if (origin.kind === "enforcement_boundary") return `the boundary "${origin.rule.name}"`
  const type = origin.kind === "deny_rule" ? `${origin.rule.override ? "override " : ""}deny rule` : "rule"
  const ruleSet = disclosure.showsRuleSet(rule)
    ? `the ruleset "${origin.ruleSet.name}"`
    : "a ruleset outside your scope"
  return `${type} ${origin.rule.id} of ${ruleSet}`
}

/** The settings of a rule that a host acts on, and that a question says nothing of. */
const extrasOf = ({ origin, demands }: CompiledRule): Array<string> => {
  if (origin.kind !== "sec_rule") return []
  return [...(demands?.needs ?? []).filter((need) => !isIpsec(need)), ...(origin.rule.stateless ? ["stateless"] : [])]
}

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`

const usesSubnets = ({ origin }: CompiledRule): boolean =>
  origin.kind === "sec_rule" && origin.rule.useWorkloadSubnets.length > 0

const cause = (
  disclosure: Disclosure,
  basis: Basis,
  what: string,
  [rule, ...others]: ReadonlyArray<CompiledRule>
): string => {
  const by =
    rule === undefined ? "" : ruleName(disclosure, rule) + (others.length > 0 ? ` (and ${others.length} more)` : "")
  switch (basis) {
    case "essential":
    case "upkeep":
      return `${what} is essential traffic, which needs no rule and which no deny can stop`
    case "dns":
      return `${what} is essential traffic, which needs no rule and which only an override deny can stop`
    case "responder":
      return `${what} is between a quarantined host and a responder, which needs no rule`
    case "quarantine":
      return `a quarantine blocks ${what}`
    case "ipv6_blocked":
      return `the firewall settings block IPv6, and so ${what}`
    case "allow":
      return `${by} allows ${what}${rule && usesSubnets(rule) ? ", and with use_workload_subnets takes in whole subnets" : ""}`
    case "override_deny":
    case "deny":
      return `${by} denies ${what}, and no allow rule ${outranks(basis, "allow") ? "can outrank it" : "makes an exception"}`
    case "nothing":
      return `no rule allows ${what}`
  }
}

const effect = (basis: Basis, mode: EnforcementMode, host: string): string | undefined => {
  const verdict = verdictOf(basis, mode)
  if (verdict === "allowed") return undefined
  if (basis === "quarantine") return `The ${host} enforces a quarantine in every mode.`
  if (verdict === "blocked") return `The ${host} is in ${mode} enforcement, so it blocks the connection.`
  return mode === "selective"
    ? `The ${host} is in selective enforcement and no deny covers the connection, so it passes. Full enforcement would block it.`
    : `The ${host} only reports (visibility_only), so the connection passes. Full enforcement would block it.`
}

/** All that is said of an end outside the caller's scope, whose mode and state are not theirs to read. */
const outcomes: Readonly<Record<Verdict, string>> = {
  allowed: "lets the connection pass",
  potentially_blocked: "lets the connection pass, although full enforcement would block it",
  blocked: "blocks the connection",
  unknown: "enforces nothing"
}

/** Why an end gives no real verdict, if it does not. */
const abstention = ({ workload, container, mode }: End, host: string): string | undefined => {
  if (container !== undefined && (mode === null || mode === "idle")) {
    return `The profile of the pod ${host} is ${mode ?? "unmanaged"}, so the pod enforces nothing.`
  }
  if (workload?.agent === null) return `The host ${host} is unmanaged and enforces nothing.`
  if (workload?.agent.hasNoPolicy) return `The agent of ${host} could not apply any policy, so the host blocks nothing.`
  if (mode === null) return `The agent of ${host} is suspended and enforces nothing.`
  return mode === "idle" ? `The agent of ${host} is idle and leaves the firewall alone.` : undefined
}

/** Explains an allow rule that matches and yet does not act at this end. */
const nearMiss = (
  disclosure: Disclosure,
  { matches, source, destination }: Judgement,
  direction: Direction,
  peer: End
): string | undefined => {
  const misses = matches.filter((match) => match.rule.action === "allow" && !actsAt(match, direction))
  const withdrawn = misses.find((match) =>
    direction === "outbound" ? match.atSourceIfOnline : match.atDestinationIfOnline
  )
  // Where another record holds an address, a rule may act at one end alone for that reason instead.
  const miss = withdrawn ?? misses.find(({ onPaper }) => onPaper && !source.holder && !destination.holder)
  if (miss === undefined) return undefined
  return sentence(
    miss === withdrawn
      ? `${ruleName(disclosure, miss.rule)} would, but ${endName(disclosure, peer.holder ?? peer)} is offline, so its addresses are withdrawn from policy`
      : `${ruleName(disclosure, miss.rule)} matches this host only by address, so it acts at the other end alone; add a rule that selects this host`
  )
}

/** One end's verdict in words that an operator can act on. */
export const reasonFor = (
  disclosure: Disclosure,
  judgement: Judgement,
  direction: Direction,
  rules: ReadonlyArray<CompiledRule>
): string => {
  const { source, destination, traffic } = judgement
  const [end, peer] = direction === "outbound" ? [source, destination] : [destination, source]
  const host = endName(disclosure, end)
  if (disclosure.domainOf(end) !== undefined)
    return `The name ${host} is taken to lead outside the inventory, where nothing enforces policy.`
  if (end.identity === null) return `No workload has the address ${host}, so nothing enforces policy there.`

  const basis = direction === "outbound" ? judgement.outboundBasis : judgement.inboundBasis
  const what = `${direction} ${trafficName(traffic)} ${direction === "outbound" ? "to" : "from"} ${endName(disclosure, peer)}`
  const why = cause(disclosure, basis, what, rules)
  const miss = outranks("allow", basis) ? nearMiss(disclosure, judgement, direction, peer) : undefined
  if (!disclosure.showsEnd(end)) {
    const outcome = `This end is ${host}, which ${outcomes[judgement[direction] ?? "unknown"]}.`
    return [sentence(why), ...(miss ? [miss] : []), outcome].join(" ")
  }
  const abstains = judgement[direction] === "blocked" ? undefined : abstention(end, host)
  const extras = [...new Set(rules.flatMap(extrasOf))]
  const sentences = [
    abstains === undefined
      ? sentence(why)
      : `${abstains} Full enforcement would ${verdictOf(basis, "full") === "allowed" ? "allow" : "block"} the connection: ${why}.`,
    miss,
    abstains === undefined && end.mode !== null
      ? effect(basis, end.mode, `${end.container ? "pod" : "host"} ${host}`)
      : undefined,
    extras.length > 0 ? `The policy also sets ${extras.join(", ")}, which this decision does not test.` : undefined
  ]
  return sentences.filter((text) => text !== undefined).join(" ")
}
