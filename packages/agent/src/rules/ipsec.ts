// What keeps the ports of a rule that demands IPsec closed to plain traffic.
//
// The entries judge such traffic like any other, and do not ask how it came. Two more chains stand where packets meet the
// wire, before any NAT on the way in and after it on the way out. They drop each request and each reply of those entries
// that is not in one of the agent's links. They keep no state, and no other entry or mode can open them.
import { families, type Family, familyOf } from "../addresses.js"
import { type Direction, directions } from "../outcomes.js"
import type { Entry, Policy } from "../protocol.js"
import { anyOf, fitsAll, matchesOf, replyMatchesOf } from "../services.js"
import type { Surroundings } from "../surroundings.js"
import type { Chain, Part, TableSet } from "../table.js"
import { type Endpoint, serverMatches } from "./exemptions.js"
import { inside } from "./forwarding.js"
import type { Peers } from "./peers.js"
import { dhcpPorts } from "./quarantine.js"
import { ip, opposite, peerField, rule, when } from "./words.js"

/** The request ids of the agent's links, by which they are told from the operator's. Charon counts those up from 1. */
export const ownRequestIds = { first: 0x40_00_00_00, count: 0x40_00_00_00 } as const

export const demandsIpsec = ({ secConnect, machineAuth }: Entry): boolean => secConnect || machineAuth

/** A quarantined host has no link, and its responders must reach it all the same. */
const isForResponder = ({ action, services }: Entry): boolean => action === "essential" && fitsAll(services)

/** The entries that the two chains go by. They do so in Build too, where the host applies no others. */
export type Guarded = Record<Direction, ReadonlyArray<Entry>>

export const guardedEntries = (policy: Policy): Guarded => {
  const among = (entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> =>
    policy.secureConnect ? entries.filter((entry) => demandsIpsec(entry) || isForResponder(entry)) : []
  return { inbound: among(policy.inbound), outbound: among(policy.outbound) }
}

const farEnds = (family: Family): string => `link_ends_v${family}`

/** IKE and ESP with the far ends of the links. Only root can send them. */
export const linkTraffic = ({ secureConnect }: Policy, direction: Direction): ReadonlyArray<string> =>
  when(secureConnect !== undefined, ...families).flatMap((family) =>
    ["udp sport { 500, 4500 } udp dport { 500, 4500 }", "meta l4proto 50"].map(
      (match) => `${ip[family]} ${peerField[direction]} @${farEnds(family)} ${match} accept`
    )
  )

/** The kernel's own IPsec marks a packet with its link. kernel-libipsec passes it through a TUN device. */
const inLink = (direction: Direction): Array<string> => {
  const [way, device] = direction === "inbound" ? ["in", "iif"] : ["out", "oif"]
  const { first, count } = ownRequestIds
  return [`ipsec ${way} reqid ${first}-${first + count - 1}`, `meta ${device}kind "tun" ${device}name "ipsec*"`]
}

const dhcp = anyOf(Object.values(dhcpPorts).flat())

/** A link cannot come up without these. */
const upkeep = ["icmpv6 type { 130-136, 143 }", `udp sport ${dhcp} udp dport ${dhcp}`]

export const ipsecPart = (
  policy: Policy,
  guarded: Guarded,
  { peers, server, host }: { readonly peers: Peers; readonly server: Endpoint; readonly host: Surroundings }
): Part => {
  const { secureConnect: links } = policy
  if (links === undefined) return {}

  const rulesFor = (direction: Direction, isChosen: (entry: Entry) => boolean, verdict: string): Array<string> =>
    [direction, opposite[direction]].flatMap((side) =>
      guarded[side].filter(isChosen).flatMap((entry) =>
        peers.matches(entry, peerField[direction]).flatMap(({ family, match }) => {
          const { services } = entry
          const shapes = side === direction ? matchesOf(services, family) : replyMatchesOf(services, family, true)
          return shapes.map((shape) => rule(match, shape, verdict))
        })
      )
    )

  const chainsOf = (direction: Direction): Array<Chain> => {
    const [hook, notOwn] =
      direction === "inbound"
        ? ["prerouting priority raw", ['iif "lo"', "fib daddr type unicast"]]
        : ["postrouting priority 200", ['oif "lo"', "fib saddr type != local"]]
    const passing = [...inLink(direction), ...notOwn, ...serverMatches(direction, server), ...upkeep]
    return [
      {
        name: `wire_${direction}`,
        hook,
        rules: [
          ...passing.map((match) => `${match} accept`),
          ...linkTraffic(policy, direction),
          `goto plain_${direction}`
        ]
      },
      {
        name: `plain_${direction}`,
        rules: [...rulesFor(direction, isForResponder, "accept"), ...rulesFor(direction, demandsIpsec, "drop")]
      }
    ]
  }

  // A link carries only the host's own addresses, while the entries also admit traffic to those of its containers.
  const toContainer = policy.ipForwarding ? null : inside("oif", host)
  const containers: Chain = {
    name: "wire_forward",
    hook: "forward priority filter",
    rules: when(toContainer !== null, "ct status snat,dnat accept", `${toContainer} goto plain_inbound`)
  }

  // The entries see a packet after the host's own NAT, which can lead another port to one that demands IPsec.
  const redirected: Chain = {
    name: "wire_redirected",
    hook: "input priority filter",
    rules: [
      ...[...inLink("inbound"), 'iif "lo"'].map((match) => `${match} accept`),
      "ct status dnat ct direction original goto plain_inbound"
    ]
  }

  const addresses = [...new Set([...links.peers, ...links.gateways].map(({ address }) => address))]
  const sets = families.map((family): TableSet => ({
    name: farEnds(family),
    settings: [`type ipv${family}_addr`],
    content: {
      items: addresses,
      elementsOf: (address) => when(familyOf(address) === family, address),
      hasRanges: false
    }
  }))
  return { sets, chains: [...directions.flatMap(chainsOf), containers, redirected] }
}
