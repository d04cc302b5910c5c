// A chain for each outcome, which notes the flow and then passes or refuses the packet.
//
// The kernel notes flows in sets, with a counter for each. There are two banks of those sets. The agent has the kernel
// turn to the other bank before it reads and empties one, so no connection falls between the reading and the emptying.
import { families, type Family } from "../addresses.js"
import { type Direction, isBlocking, notedKinds, type Outcome, quarantined, whenRecorded } from "../outcomes.js"
import type { Policy } from "../protocol.js"
import type { Chain, Part, TableSet } from "../table.js"
import { ip, notSyn, tcpOrUdp, when } from "./words.js"

/** The flows that one set holds between two readings. Once it is full, packets are judged as ever but not noted. */
export const flowSetSize = 16_384

export type Bank = "a" | "b"
export const banks: ReadonlyArray<Bank> = ["a", "b"]

/** The kernel notes flows in bank b while this set holds the two families, and in bank a while it is empty. */
export const bankSwitch = "noting_in_b"

// What strangers send has sets of its own, so that a scan cannot crowd out the flows that matter.
type Group = "unwanted" | "usual"
const groups: ReadonlyArray<Group> = ["unwanted", "usual"]

const flowSetName = (bank: Bank, group: Group, family: Family): string => `seen_${bank}_${group}_v${family}`

export const flowSetsOf = (bank: Bank): Array<TableSet> =>
  groups.flatMap((group) =>
    families.map((family) => ({
      name: flowSetName(bank, group, family),
      settings: [
        `type ipv${family}_addr . ipv${family}_addr . inet_proto . inet_service . mark`,
        `size ${flowSetSize}`,
        "flags dynamic",
        "counter"
      ]
    }))
  )

export const notingSets: ReadonlyArray<TableSet> = [
  { name: bankSwitch, settings: ["type nf_proto"] },
  ...banks.flatMap(flowSetsOf)
]

export const chainOf = (direction: Direction, { name }: Outcome): string => `${direction}_${name}`

/** Only a packet that the host forwards has both a way in and a way out. */
export const isForwarded = "meta iif != 0 meta oif != 0"

/** ICMP has its type and code where TCP has its source port. */
const notedPorts = [
  [tcpOrUdp, "th dport"],
  ["meta l4proto { 1, 58 }", "th sport"],
  ["meta l4proto != { 1, 6, 17, 58 }", "0"]
]

const noteChains = (direction: Direction, outcome: Outcome, isTracking: boolean): Array<Chain> => {
  const kind = notedKinds.findIndex((each) => each.direction === direction && each.outcome === outcome)
  const group = direction === "inbound" && outcome.decision !== "allowed" ? "unwanted" : "usual"
  const rulesIn = (bank: Bank): Array<string> =>
    families.flatMap((family) => {
      const note = (prefix: string, port = ""): string =>
        `update @${flowSetName(bank, group, family)} ` +
        `{ ${prefix}${ip[family]} saddr . ${prefix}${ip[family]} daddr . meta l4proto . ${port} . ${kind} }`
      const published = `meta nfproto ipv${family} ${isForwarded} ct status dnat ${tcpOrUdp}`
      return [
        ...when(
          direction === "inbound" && isTracking,
          `${published} ${note("ct original ", "ct original proto-dst")} return`
        ),
        ...notedPorts.map(([match, port]) => `${match} ${note("", port)}`)
      ]
    })
  const name = `note_${chainOf(direction, outcome)}`
  return [
    { name, rules: [`meta nfproto @${bankSwitch} goto ${name}_b`, ...rulesIn("a")] },
    { name: `${name}_b`, rules: rulesIn("b") }
  ]
}

const isReported = ({ visibilityLevel }: Policy, { decision }: Outcome): boolean =>
  visibilityLevel === "flow_drops" ? decision !== "allowed" : visibilityLevel !== "flow_off"

/**
 * The packets that are not noted. A connection that passes counts once, at its first packet. One that is blocked counts
 * for each packet from the side that opened it. A stray packet would show its connection the wrong way round.
 */
const unnoted = ({ decision }: Outcome, isTracking: boolean): Array<string> => {
  if (!isTracking) return [notSyn]
  const strays = ["ct state invalid", "ct state untracked meta l4proto 58"]
  return decision === "blocked"
    ? [...strays, "ct direction reply", `ct state != established ${notSyn}`]
    : ["ct status confirmed", notSyn, ...strays]
}

// An invalid packet is never answered, since a reset could end the sound connection that it strayed from.
const refusals = {
  drop: ["drop"],
  reject: ["ct state invalid drop", "meta l4proto tcp reject with tcp reset", "reject with icmpx type admin-prohibited"]
}

export const isTraceable = (policy: Policy): boolean => policy.allowTraceroute && !policy.quarantined

/** The chains of every outcome, and `refuse`. A table that tracks nothing could not let its own refusals out. */
export const verdicts = (
  policy: Policy,
  { isTracking, sparesOlder }: Record<"isTracking" | "sparesOlder", boolean>
): Part => {
  const chainsOf = (direction: Direction, outcome: Outcome): Array<Chain> => {
    const isBlocked = outcome.decision === "blocked"
    const verdict = isBlocked ? "goto refuse" : "goto pass"
    const milder = isBlocked && policy.forwardedTraffic === "record" ? whenRecorded(outcome) : undefined
    const endsTraces = direction === "inbound" && isBlocked && outcome !== quarantined && isTraceable(policy)
    const name = chainOf(direction, outcome)
    const rules = [
      ...(milder ? [`${isForwarded} goto ${chainOf(direction, milder)}`] : []),
      ...when(sparesOlder && isBlocked && outcome !== quarantined, "jump spare_older"),
      ...when(
        isReported(policy, outcome),
        ...unnoted(outcome, isTracking).map((match) => `${match} ${verdict}`),
        `jump note_${name}`
      ),
      ...when(endsTraces, "udp dport 33434-33523 reject with icmpx type port-unreachable"),
      verdict
    ]
    return [{ name, rules }, ...noteChains(direction, outcome, isTracking)]
  }
  return {
    sets: policy.visibilityLevel === "flow_off" ? [] : notingSets,
    chains: [
      ...notedKinds.flatMap(({ direction, outcome }) => chainsOf(direction, outcome)),
      { name: "refuse", rules: refusals[isTracking ? policy.blockedConnectionAction : "drop"] },
      {
        name: "refuse_reply",
        rules: [
          ...when(isBlocking(policy) && policy.forwardedTraffic === "record", `${isForwarded} goto pass`),
          ...when(sparesOlder, "jump spare_older"),
          "goto refuse"
        ]
      }
    ]
  }
}
