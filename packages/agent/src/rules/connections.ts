// How the host's own packets reach the entries. A connection is not judged once but all its life, which is how a new
// policy cuts it. Three things make that right and cheap:
//
// 1. A packet is a request or a reply, by which side opened its connection, and each has its own chain of entries.
// 2. Connection tracking takes the first packet that it sees for the opener's. For a connection that is older than the
//    tracking, that may be the server's. So a TCP connection whose SYN was seen gets a label, and any other is told by
//    the host's listening ports. UDP has no SYN, so for a while after tracking begins, a flow that starts like a reply
//    to one of the host's sockets gets a label that turns it round.
// 3. A connection that has passed is remembered for half a second, and its packets skip the entries meanwhile.
//
// Only three bits of the conntrack label are used. The mark is left to other software.
import { type Direction, isBlocking } from "../outcomes.js"
import type { Policy } from "../protocol.js"
import type { Surroundings } from "../surroundings.js"
import type { Part, TableSet } from "../table.js"
import { isTraceable } from "./verdicts.js"
import { firstClientPort, labels, notSyn, opposite, syn, when } from "./words.js"

export const passedSet = "passed"

/** As long as conntrack keeps a silent UDP flow. After that, any firewall takes the next packet for a new one. */
const udpMemory = "180s"

export const portSet = (name: string, ports: ReadonlyArray<number>): TableSet => ({
  name,
  settings: ["type inet_service"],
  content: { items: ports.map(String), elementsOf: (port) => [port], hasRanges: false }
})

export const connectionParts = (
  { tcpListeners, udpServers, udpClients }: Surroundings,
  sparesOlder: boolean
): Part => ({
  sets: [
    { name: passedSet, settings: ["typeof ct id", "size 65535", "flags dynamic,timeout", "timeout 500ms"] },
    portSet("tcp_listeners", tcpListeners),
    {
      name: "older_udp_servers",
      settings: ["type inet_service", "flags timeout", `timeout ${udpMemory}`],
      seed: udpServers.map(String)
    },
    {
      name: "older_udp_clients",
      settings: ["type inet_service . inet_service", "flags timeout", `timeout ${udpMemory}`],
      seed: [...new Set(udpClients.map(({ local, remote }) => `${local} . ${remote}`))]
    }
  ],
  chains: [
    {
      name: "pass",
      rules: [`ct status confirmed add @${passedSet} { ct id }`, ...when(sparesOlder, "jump remember_older"), "accept"]
    }
  ]
})

/** Errors and resets about a connection, the host's own refusals among them. */
export const aboutConnections = [
  "ct state related meta l4proto { 1, 58 } accept",
  "ct state related tcp flags & rst == rst accept"
]

/** A SYN is always judged, so that it cannot ride on what conntrack remembers of an earlier connection. */
export const shortcut = (onSyn: string): Array<string> => [
  `ct status & confirmed == 0 ct label set ${labels.seen}`,
  `${syn} ct status & confirmed == 0 ct label set ${labels.sawSyn}`,
  `${syn} ${onSyn}`,
  `ct status confirmed ct id @${passedSet} accept`
]

/** Without `allow_traceroute`, no trace gets an answer from the host or to it. */
export const traceRules = (policy: Policy): ReadonlyArray<string> =>
  when(isBlocking(policy) && !isTraceable(policy), "icmp type time-exceeded drop", "icmpv6 type time-exceeded drop")

const startsLikeReply: Record<Direction, string> = {
  inbound: "udp dport . udp sport @older_udp_clients",
  outbound: `udp sport @older_udp_servers udp dport >= ${firstClientPort}`
}

/** Sends a packet of the host's own that is no SYN to the chain for its side of its connection. */
export const sorting = (direction: Direction, untracked: ReadonlyArray<string>): Array<string> => {
  const [request, reply] = [`goto ${direction}`, `goto ${opposite[direction]}_replies`]
  const isIn = direction === "inbound"
  const [local, remote] = isIn ? ["dport", "sport"] : ["sport", "dport"]
  const [served, asked] = isIn ? [request, reply] : [reply, request]
  return [
    `ct label ${labels.sawSyn} ct direction original ${request}`,
    `ct label ${labels.sawSyn} ${reply}`,
    ...untracked,
    `tcp ${local} @tcp_listeners ${served}`,
    // A port can be served without a listener, as by IPVS.
    `ct direction ${isIn ? "original" : "reply"} tcp ${local} < ${firstClientPort} tcp ${remote} >= ${firstClientPort} ${served}`,
    `${notSyn} ${asked}`,
    `ct status & confirmed == 0 ${startsLikeReply[direction]} ct label set ${labels.reversed}`,
    `ct label ${labels.reversed} ct direction original ${reply}`,
    `ct label ${labels.reversed} ${request}`,
    `ct direction reply ${reply}`,
    request
  ]
}
