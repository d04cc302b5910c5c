// What passes whatever the policy says: loopback, the connection to the server, and the agent's own DNS.
import { type Address, familyOf } from "../addresses.js"
import type { Direction } from "../outcomes.js"
import { agentGroup } from "../own-group.js"
import type { TableSet } from "../table.js"
import { ip, notSyn, peerField, tcpOrUdp, when } from "./words.js"

/** Where the agent connects to its server. */
export interface Endpoint {
  readonly addresses: ReadonlyArray<Address>
  readonly port: number
}

/**
 * Packets to the server, or from it. Its answers are known by their address, since connection tracking may be off or
 * know nothing of a request that is under way. A SYN is no answer, so its port opens no connection to the host.
 */
export const serverMatches = (direction: Direction, { addresses, port }: Endpoint): Array<string> =>
  addresses.map((address) => {
    const peer = `${ip[familyOf(address)]} ${peerField[direction]} ${address}`
    return direction === "outbound" ? `${peer} tcp dport ${port}` : `${peer} tcp sport ${port} ${notSyn}`
  })

/** The host's own NAT, as for a Kubernetes service, rewrites a request before this table sees it. */
const translatedMatches = ({ addresses, port }: Endpoint): Array<string> =>
  addresses.map(
    (address) =>
      `meta l4proto tcp ct status dnat ct original ${ip[familyOf(address)]} daddr ${address} ct original proto-dst ${port}`
  )

/** The ports from which the agent has just asked, by which the answers are known. */
export const ownQueries: TableSet = {
  name: "own_queries",
  settings: ["type inet_proto . inet_service", "size 65535", "flags dynamic,timeout", "timeout 10s"]
}

const ownDns: Record<Direction, ReadonlyArray<string>> = {
  inbound: ["udp sport 53", `tcp sport 53 ${notSyn}`].map((answer) => `${answer} meta l4proto . th dport @own_queries`),
  outbound: [
    `meta skgid ${agentGroup} ${tcpOrUdp} th dport 53 update @own_queries { meta l4proto . th sport }`,
    `meta skgid ${agentGroup} ${tcpOrUdp} th sport 53`,
    // The last packets of a connection come from a socket that no process holds any more.
    `tcp dport 53 ${notSyn} meta l4proto . th sport @own_queries`
  ]
}

export const exemptions = (direction: Direction, server: Endpoint, isTracking: boolean): Array<string> => [
  `${direction === "inbound" ? "iif" : "oif"} "lo" accept`,
  ...[
    ...serverMatches(direction, server),
    ...when(isTracking, ...translatedMatches(server)).map(
      (match) => `ct direction ${direction === "inbound" ? "reply" : "original"} ${match}`
    )
  ].map((match) => `${match} accept comment "server"`),
  ...ownDns[direction].map((match) => `${match} accept`)
]
