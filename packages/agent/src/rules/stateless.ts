// A stateless entry takes the host's own TCP and UDP out of connection tracking. Its packets are still judged by every
// entry in order: requests as any request is, and packets that have the shape of a reply by the chain for replies.
//
// NAT needs tracking, and the choice not to track comes before the kernel knows whether it will translate. So on a host
// that translates anything, outbound traffic stays tracked, and a port of its own is left untracked only for a few
// seconds after a tracked packet has shown that nothing redirects it.
import { families } from "../addresses.js"
import { type Direction, directions } from "../outcomes.js"
import type { Policy } from "../protocol.js"
import { anyOf, transportsOf } from "../services.js"
import type { Surroundings } from "../surroundings.js"
import type { Chain, Part, TableSet } from "../table.js"
import { portSet } from "./connections.js"
import type { Peers } from "./peers.js"
import { firstClientPort, ip, notSyn, opposite, peerField, rule, when } from "./words.js"

export const hasStateless = (policy: Policy): boolean =>
  directions.some((direction) => policy[direction].some(({ action, stateless }) => action === "allow" && stateless))

const learnedSets: ReadonlyArray<TableSet> = families.flatMap((family) =>
  Object.entries({ direct: "5s", redirected: "5d" }).map(([kind, timeout]) => ({
    name: `${kind}_ports_v${family}`,
    settings: [
      `type ipv${family}_addr . inet_proto . inet_service`,
      "size 65535",
      "flags dynamic,timeout",
      `timeout ${timeout}`
    ]
  }))
)

const ownPort = (header: string, direction: Direction): string =>
  direction === "inbound" ? `${header} daddr . meta l4proto . th dport` : `${header} saddr . meta l4proto . th sport`

const learning: Chain = {
  name: "learn_port",
  rules: families.flatMap((family) => [
    `ct status dnat update @redirected_ports_v${family} { ${ownPort(ip[family], "inbound")} }`,
    `ct status & dnat == 0 add @direct_ports_v${family} { ${ownPort(ip[family], "inbound")} }`
  ])
}

export class Stateless {
  constructor(
    private readonly policy: Policy,
    private readonly peers: Peers,
    private readonly host: Surroundings
  ) {}

  /** The first rules for the host's incoming packets. */
  get lessons(): Array<string> {
    if (!this.host.isTranslating) return []
    return this.matches("inbound", "request").map((match) => `${match} jump ${learning.name}`)
  }

  /** Sends the untracked packets that travel in a direction to their chains. */
  sorting(direction: Direction): Array<string> {
    const replies = this.matches(opposite[direction], "reply")
    return [
      ...this.matches(direction, "request").map((match) => `${match} goto ${direction}`),
      ...when(
        replies.length > 0,
        ...this.overridden(direction).map((match) => `ct state untracked ${match} goto ${direction}`)
      ),
      ...replies.map((match) => `${match} goto ${opposite[direction]}_replies`),
      // The kernel cannot relate these to an untracked connection, whose long packets would then be lost.
      ...when(
        direction === "inbound" && hasStateless(this.policy),
        "ct state invalid icmp type destination-unreachable icmp code 4 accept",
        "ct state invalid icmpv6 type packet-too-big accept"
      )
    ]
  }

  get part(): Part {
    if (!hasStateless(this.policy)) return {}
    const { isTranslating, udpServers } = this.host
    const chainsOf = (direction: Direction): Array<Chain> => [
      {
        name: `stateless_${direction}`,
        hook: `${direction === "inbound" ? "prerouting" : "output"} priority raw`,
        rules: [
          direction === "inbound" ? "fib daddr type != local accept" : 'oif "lo" accept',
          ...[...this.matches(direction, "request"), ...this.matches(opposite[direction], "reply")].map(
            (match) => `${match} goto untrack_${direction}`
          )
        ]
      },
      {
        name: `untrack_${direction}`,
        rules: isTranslating
          ? families.map((family) => {
              const port = ownPort(ip[family], direction)
              return `${port} @direct_ports_v${family} ${port} != @redirected_ports_v${family} notrack`
            })
          : ["notrack"]
      }
    ]
    return {
      sets: [portSet("udp_servers", udpServers), ...when(isTranslating, ...learnedSets)],
      chains: [...directions.flatMap(chainsOf), learning]
    }
  }

  /** A datagram to a server's port that an override deny names is a request, whatever port it comes from. */
  private overridden(direction: Direction): Array<string> {
    return this.policy[direction].flatMap((entry) => {
      const named = entry.services.filter(({ port, toPort }) => port !== null && (toPort ?? port) < firstClientPort)
      const udp = transportsOf(named).find(({ name }) => name === "udp")
      if (entry.action !== "override_deny" || udp === undefined) return []
      return this.peers
        .matches(entry, peerField[direction])
        .map(({ match }) => `${match} udp dport ${anyOf(udp.ports)}`)
    })
  }

  /**
   * The requests or the replies of the stateless entries of a direction. A SYN is never a reply. Nor is a datagram to a
   * port on which a server could be listening, so a client that asks from such a port stays tracked.
   */
  private matches(direction: Direction, side: "request" | "reply"): Array<string> {
    if (direction === "outbound" && this.host.isTranslating) return []
    const [service, client] = side === "request" ? ["dport", "sport"] : ["sport", "dport"]
    const field = peerField[side === "request" ? direction : opposite[direction]]
    const guards = {
      tcp: side === "reply" ? notSyn : "",
      udp: rule(`udp ${client} >= 1024`, direction === "outbound" ? `udp ${client} != @udp_servers` : "")
    }
    // The sets of a name hold an address for its lifetime only, which a connection may outlive.
    return this.policy[direction]
      .filter(({ action, stateless, fqdns }) => action === "allow" && stateless && fqdns.length === 0)
      .flatMap((entry) =>
        this.peers
          .matches(entry, field)
          .flatMap(({ match }) =>
            transportsOf(entry.services).map(({ name, ports }) =>
              rule(match, `${name} ${service} ${anyOf(ports)}`, guards[name])
            )
          )
      )
  }
}
