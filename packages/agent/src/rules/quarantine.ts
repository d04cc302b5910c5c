// Blocking quarantined hosts by address alone, without connection tracking. That is all that an idle host does, and all
// that any host does to the forwarded traffic which policy leaves alone.
import { Schema } from "effect"
import { type Direction, directions, quarantined } from "../outcomes.js"
import { type Entry, Policy } from "../protocol.js"
import { anyOf, matchesOf, replyMatchesOf, transportsOf } from "../services.js"
import type { Chain } from "../table.js"
import { type Endpoint, serverMatches } from "./exemptions.js"
import type { Peers } from "./peers.js"
import { chainOf } from "./verdicts.js"
import { firstClientPort, notSyn, opposite, peerField, rule, when } from "./words.js"

/** A quarantine entry does not match these, so that a DHCP server goes on serving the quarantined host. */
export const dhcpPorts: Readonly<Record<Direction, ReadonlyArray<number>>> = { inbound: [67, 547], outbound: [68, 546] }

/** A quarantined host keeps DHCP only from a client's own port, which just root can bind, and not for its containers. */
export const onlyRealDhcp = ({ quarantined }: Policy, hook: Direction | "forward"): ReadonlyArray<string> => {
  const notOwn = hook === "forward" ? "" : `udp sport != ${anyOf(dhcpPorts.outbound)}`
  return when(quarantined && hook !== "inbound", rule(`udp dport ${anyOf(dhcpPorts.inbound)}`, notOwn, "drop"))
}

const echoReplies = { 4: "icmp type echo-reply", 6: "icmpv6 type echo-reply" }

/** The quarantine entries of a direction, and the essential ones that outrank them. */
export const quarantineEntries = (entries: ReadonlyArray<Entry>): Array<Entry> =>
  entries
    .slice(0, entries.findLastIndex(({ action }) => action === "quarantine") + 1)
    .filter(({ action }) => action === "quarantine" || action === "essential")

const chainsFor = (policy: Policy, peers: Peers, direction: Direction, name: string, verdict: string): Array<Chain> => {
  const field = peerField[direction]
  const request = (entry: Entry): Array<string> =>
    peers
      .matches(entry, field)
      .flatMap(({ family, match }) =>
        matchesOf(entry.services, family).map((service) =>
          rule(match, service, entry.action === "quarantine" ? `goto ${name}_blocked` : "return")
        )
      )
  // Only its shape shows that a packet answers a responder.
  const answer = (entry: Entry): Array<string> =>
    peers.matches(entry, field).flatMap(({ family, match }) => {
      const shapes = transportsOf(entry.services).map(
        ({ name, ports }) =>
          `${name} sport ${anyOf(ports)} ${name === "tcp" ? notSyn : `udp dport >= ${firstClientPort}`}`
      )
      const pings = replyMatchesOf(entry.services, family, false).some((each) => /^$|^meta l4proto (1|58)$/.test(each))
      return [...shapes, ...(pings ? [echoReplies[family]] : [])].map((shape) => rule(match, shape, "return"))
    })
  const answered = quarantineEntries(policy[opposite[direction]]).filter(({ action }) => action === "essential")
  return [
    { name, rules: [...answered.flatMap(answer), ...quarantineEntries(policy[direction]).flatMap(request)] },
    { name: `${name}_blocked`, rules: [`udp dport ${anyOf(dhcpPorts[direction])} return`, verdict] }
  ]
}

export const hasQuarantine = (policy: Policy): boolean =>
  directions.some((direction) => policy[direction].some(({ action }) => action === "quarantine"))

/**
 * `untracked_inbound` and `untracked_outbound` are for the host's own packets. `quarantine_in_transit` is for those of
 * others, which are not the host's flows and so are not noted. Each returns what it does not block.
 */
export const quarantineChains = (policy: Policy, peers: Peers, server: Endpoint): Array<Chain> => [
  ...directions.flatMap((direction) => [
    ...chainsFor(policy, peers, direction, `untracked_${direction}`, `goto ${chainOf(direction, quarantined)}`),
    ...chainsFor(policy, peers, direction, `transit_${direction}`, "drop")
  ]),
  {
    name: "quarantine_in_transit",
    rules: hasQuarantine(policy)
      ? [
          // A router must not cut a quarantined host off from the server.
          ...directions.flatMap((direction) => serverMatches(direction, server)).map((match) => `${match} return`),
          `udp dport ${anyOf(Object.values(dhcpPorts).flat())} return`,
          ...directions.map((direction) => `jump transit_${direction}`)
        ]
      : []
  }
]

const upkeep = (udpPorts: ReadonlyArray<number>) => {
  const open = { port: null, toPort: null, icmpType: null, icmpCode: null, processName: null, windowsServiceName: null }
  const services = [
    ...udpPorts.map((port) => ({ ...open, proto: 17, port })),
    ...[130, 131, 132, 133, 134, 135, 136, 143].map((icmpType) => ({ ...open, proto: 58, icmpType }))
  ]
  const plain = { rule: null, fqdns: [], stateless: false, secConnect: false, machineAuth: false }
  return [{ ...plain, action: "essential", addressSet: "any", services } as const]
}

/** For a host that was unpaired before it was sent the policy of its quarantine: only DHCP and neighbour discovery. */
export const bareQuarantine: Policy = Schema.decodeSync(Policy)({
  digest: "quarantine",
  suspended: false,
  quarantined: true,
  enforcementMode: "full",
  visibilityLevel: "flow_off",
  blockedConnectionAction: "drop",
  inbound: upkeep(dhcpPorts.outbound),
  outbound: upkeep(dhcpPorts.inbound),
  addressSets: [{ id: "any", addresses: ["0.0.0.0/0", "::/0"] }],
  ipTablesRules: []
})
