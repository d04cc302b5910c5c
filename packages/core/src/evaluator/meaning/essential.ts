// Traffic that a host cannot work without, and that so needs no rule. Beside what is listed here, a host may always talk
// to itself.
import { type Address, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import { noServer, type ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { Agent } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { serversIn } from "../../records/regions.js"
import { hasPorts, protocols } from "../../records/services.js"
import { can } from "./capabilities.js"
import type { Basis } from "./precedence.js"
import type { Restriction } from "./restrictions.js"
import { type Direction, type Entry, entryOf, type Traffic } from "./traffic.js"

const on = (proto: number, ...ports: Array<number>): Array<Entry> =>
  ports.map((port) => entryOf({ proto, port, toPort: null }))

const [dns, dhcpServer, dhcpClient, dhcpv6Client, dhcpv6Server] = [53, 67, 68, 546, 547]

/** Listener and neighbour discovery. Ping is not essential. */
const discovery = [130, 131, 132, 133, 134, 135, 136, 143].map((icmpType) =>
  entryOf({ proto: protocols.icmpv6, port: null, toPort: null, icmpType })
)

/** Some traffic with some peers. */
export interface Opening {
  readonly addresses: AddressSet
  readonly fqdns?: ReadonlyArray<string>
  readonly entries: ReadonlyArray<Entry>
}

/** The three kinds of essential traffic, which differ in what outranks them. */
export interface Exemption extends Opening {
  readonly kind: Extract<Basis, "essential" | "upkeep" | "dns">
}

const withAnyPeer = (kind: Exemption["kind"], entries: ReadonlyArray<Entry>): Exemption => ({
  kind,
  addresses: AddressSet.everywhere,
  entries
})

const dhcpRequests = on(protocols.udp, dhcpServer, dhcpv6Server)
const dhcpAnswers = on(protocols.udp, dhcpClient, dhcpv6Client)

export const dnsQueries: ReadonlyArray<Entry> = [...on(protocols.tcp, dns), ...on(protocols.udp, dns)]

/** What a DHCP server takes in and sends out. */
export const dhcpService: Record<Direction, ReadonlyArray<Entry>> = { inbound: dhcpRequests, outbound: dhcpAnswers }

/** Where an exemption ranks at one host. An agent that opens these ports by itself lets nothing stop them. */
export const basisOfExemption = (
  { kind }: Exemption,
  restrictions: ReadonlyArray<Restriction>,
  agent: Agent | null
): Basis => {
  if (kind === "essential" || (agent !== null && !can(agent, "essential_traffic"))) return "essential"
  if (kind === "upkeep") return restrictions.includes("dhcp_client") ? "nothing" : "upkeep"
  return restrictions.includes("dns") ? "dns" : "upkeep"
}

/** The same at a quarantined host, which keeps its address whatever the settings say, and has no DNS. */
export const basisInQuarantine = (exemption: Exemption, agent: Agent | null): Basis => {
  const basis = basisOfExemption(exemption, ["dns"], agent)
  return basis === "dns" ? "nothing" : basis
}

/** A small integer, which is the quickest key that a map can have. */
const keyOf = (direction: Direction, proto: number, portOrType = 65_536): number =>
  (proto << 18) | (portOrType << 1) | (direction === "inbound" ? 1 : 0)

type Servers = Pick<ServerFacts, "endpoints">

export class EssentialTraffic {
  private static readonly toward = derived((servers: Servers) => new EssentialTraffic(servers))
  /** Nothing inbound depends on where the server is. */
  static readonly withoutServer = new EssentialTraffic(noServer)

  /** The server's addresses, with the port that it has on each. */
  readonly toServers: ReadonlyArray<Exemption>
  readonly exemptions: Readonly<Record<Direction, ReadonlyArray<Exemption>>>
  /** The ports on which some traffic is essential, so that a verdict there says nothing of the next port. */
  readonly ports: ReadonlyArray<Entry>
  /** The exemptions of each protocol and port, since every decision asks. */
  private readonly byPort = new Map<number, Array<Exemption>>()

  private constructor({ endpoints }: Servers) {
    // Sorted, so that servers which resolved their name in different orders give hosts the same policy.
    this.toServers = [...groupBy(endpoints, ({ port }) => port)]
      .sort(([a], [b]) => a - b)
      .map(([port, same]) => ({
        kind: "essential",
        addresses: AddressSet.ofAddresses(same.flatMap(({ address }) => parseAddress(address) ?? [])),
        entries: on(protocols.tcp, port)
      }))
    const neighbours = withAnyPeer("essential", discovery)
    this.exemptions = {
      outbound: [...this.toServers, neighbours, withAnyPeer("upkeep", dhcpRequests), withAnyPeer("dns", dnsQueries)],
      inbound: [neighbours, withAnyPeer("upkeep", dhcpAnswers)]
    }
    const ports = new Set<number>()
    for (const direction of ["outbound", "inbound"] as const) {
      for (const exemption of this.exemptions[direction]) {
        for (const entry of exemption.entries) {
          const key = keyOf(direction, entry.proto ?? 0, entry.ports?.first ?? entry.icmpType ?? 0)
          ensure(this.byPort, key, () => []).push(exemption)
          if (entry.ports !== null) ports.add(entry.ports.first)
        }
      }
    }
    this.ports = [...ports].sort((a, b) => a - b).map((port) => entryOf({ proto: null, port, toPort: null }))
  }

  static of(view: View, server: ServerFacts): EssentialTraffic {
    return EssentialTraffic.toward(serversIn(view, server))
  }

  exemptionOf(direction: Direction, { proto, port, icmpType }: Traffic, peer: Address | null): Exemption | undefined {
    return this.byPort
      .get(keyOf(direction, proto, hasPorts(proto) ? port : icmpType))
      ?.find(({ addresses }) => addresses === AddressSet.everywhere || (peer !== null && addresses.has(peer)))
  }

  has(direction: Direction, traffic: Traffic, peer: Address | null): boolean {
    return this.exemptionOf(direction, traffic, peer) !== undefined
  }
}
