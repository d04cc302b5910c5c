// What an explanation adds to an end's reason, where a rule demands IPsec.
import type { CompiledRule, Remote } from "../../evaluator/decisions/compile.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import { rulesOf } from "../../evaluator/decisions/Identity.js"
import { matchesOf } from "../../evaluator/decisions/matching.js"
import { outranks } from "../../evaluator/meaning/precedence.js"
import { isIpsec } from "../../evaluator/meaning/secure-connect.js"
import { type Direction, fitsPacket, type Traffic } from "../../evaluator/meaning/traffic.js"
import { protocols } from "../../records/services.js"
import type { Disclosure } from "./disclosure.js"
import { ruleName, sentence } from "./reasons.js"

const needOf = ({ demands }: CompiledRule): string | undefined => demands?.needs.find(isIpsec)

const esp = 50

const carriesLinks = ({ proto, port }: Traffic): boolean =>
  proto === esp || (proto === protocols.udp && (port === 500 || port === 4500))

/** A rule that names the other end by an address or a name to which no gateway leads. */
const unreaching = ({ source, destination, traffic }: Judgement, direction: Direction): CompiledRule | undefined => {
  const [own, { address }, near, far] =
    direction === "outbound"
      ? ([source, destination, "consumers", "providers"] as const)
      : ([destination, source, "providers", "consumers"] as const)
  const isNamed = (rule: CompiledRule, { addresses, fqdns, entries }: Remote): boolean =>
    ((address !== null && addresses.has(address)) || fqdns.some((pattern) => pattern.matches(traffic.fqdn ?? ""))) &&
    ((far === "providers" && entries) || rule.entries).some((entry) => fitsPacket(entry, traffic))
  return rulesOf(own.identity?.membershipsOn(near) ?? []).find(
    (rule) =>
      rule.demands?.tunnelled &&
      (address === null || !rule.demands.tunnelled.has(address)) &&
      rule.demands.named[far].some((remote) => isNamed(rule, remote))
  )
}

export const ipsecCaveats = (
  { policy }: Evaluator,
  disclosure: Disclosure,
  judgement: Judgement,
  direction: Direction
): Array<string> => {
  if (!policy.classifier.needs.some(isIpsec)) return []
  const { source, destination, traffic, matches } = judgement
  const [end, basis] =
    direction === "outbound" ? [source, judgement.outboundBasis] : [destination, judgement.inboundBasis]
  if (!outranks("quarantine", basis)) return []

  const demanding = matches.find(
    (match) => needOf(match.rule) && (direction === "outbound" ? match.atSourceIfOnline : match.atDestinationIfOnline)
  )?.rule
  if (demanding !== undefined && judgement[direction] !== "blocked" && end.mode !== null && end.mode !== "idle") {
    const isFaulty =
      disclosure.showsEnd(end) && end.workload?.agent?.faults.some(({ type }) => type === "secure_connect")
    return [
      sentence(
        `${ruleName(disclosure, demanding)} sets ${needOf(demanding)}, so the connection passes only inside IPsec, whatever other rules allow`
      ),
      ...(isFaulty ? ["The agent reports a faulty link. If it is this one, nothing passes until it is mended."] : [])
    ]
  }
  if (!outranks("allow", basis)) return []

  const unmet = unreaching(judgement, direction)
  const why =
    unmet && needOf(unmet) === "sec_connect"
      ? "no secure connect gateway leads to the address by which it names the other end"
      : "it names the other end only by address, which proves no machine"
  const isLinked =
    carriesLinks(traffic) &&
    [...matchesOf(source, destination, null), ...matchesOf(destination, source, null)].some(({ rule }) => needOf(rule))
  return [
    ...(unmet
      ? [
          sentence(
            `${ruleName(disclosure, unmet)} matches, but allows nothing here: it needs ${needOf(unmet)}, and ${why}`
          )
        ]
      : []),
    ...(isLinked ? ["The IKE and ESP of secure connect's own link between the two need no rule."] : [])
  ]
}
