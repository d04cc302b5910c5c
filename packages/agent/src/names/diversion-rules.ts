// The tables that bring DNS queries to the agent's relays.
//
// 1. A query passes every firewall on the host as it was sent, so policy judges and records it like any packet.
// 2. After that, its destination is rewritten to the relay for its resolver. A container's query is already on its way
//    out by then, so a copy is sent over loopback and the original is dropped.
// 3. The relay's answer is rewritten to come from the resolver, before any firewall sees it.
//
// This is not NAT, which would go on sending a socket's queries to a relay that has ended. Each packet is diverted only
// while the set `alive` has elements, which time out unless the agent keeps sending itself a renewal.
import { type Address, families, type Family } from "../addresses.js"
import { agentGroup } from "../own-group.js"
import type { Relay } from "./relay.js"

export const aliveSeconds = 3

export const loopback = { 4: "127.0.0.1", 6: "::1" } as const

/** What is diverted in one family. */
export interface Diverted {
  readonly family: Family
  readonly relays: ReadonlyArray<Relay>
  /** The port from which and to which renewals are sent. */
  readonly renewalPort: number
  /** An address of the host at which forwarded queries are taken, or null to leave them alone. */
  readonly addressForContainers: Address | null
}

const ipOf = { 4: "ip", 6: "ip6" } as const

const tableOf = (family: Family): string => `${ipOf[family]} firebreak_dns`

/** Declaring a table first lets its deletion succeed when there is none. */
export const noDiversion = families
  .map((family) => `table ${tableOf(family)}\ndelete table ${tableOf(family)}\n`)
  .join("")

/** Marks the copies of queries. A priority means nothing on loopback, and unlike a mark no other firewall reads it. */
const copyPriority = `${agentGroup.toString(16)}:1`

const chain = (name: string, hook: string, rules: ReadonlyArray<string>): string =>
  `  chain ${name} {\n${[`type ${hook}; policy accept;`, ...rules].map((line) => `    ${line}\n`).join("")}  }\n`

const textOf = ({ family, relays, renewalPort, addressForContainers }: Diverted): string => {
  const ip = ipOf[family]
  const ways = relays.flatMap(({ resolver: { address }, ports }) =>
    (["udp", "tcp"] as const).map((proto) => ({ address, proto, port: ports[proto] }))
  )
  const datagramWays = ways.filter(({ proto }) => proto === "udp")
  const whileAlive = (rules: ReadonlyArray<string>): Array<string> => ["meta l4proto != @alive accept", ...rules]
  const renewal = `${ip} daddr ${loopback[family]} udp sport ${renewalPort} udp dport ${renewalPort}`
  const asCopy = `meta priority set ${copyPriority} dup to ${loopback[family]} device "lo" drop`
  const toRelay = (proto: string, port: number): string =>
    `${ip} daddr set ${ip} saddr ${proto} dport set ${port} accept`

  const chains = [
    chain("answers", "filter hook output priority -350", [
      `${renewal} meta skgid ${agentGroup} update @alive { 6 } update @alive { 17 } notrack accept`,
      ...whileAlive([
        "fib saddr type != local accept",
        // Connection tracking follows a TCP query of the host's own, and must see both of its sides.
        ...ways.flatMap(({ address, proto, port }) => [
          `${proto} sport ${port} ${proto === "tcp" ? "fib daddr type != local " : ""}notrack`,
          `${proto} sport ${port} ${ip} saddr set ${address} ${proto} sport set 53 accept`
        ])
      ])
    ]),
    chain(
      "queries",
      "route hook output priority 300",
      whileAlive([
        `meta skgid ${agentGroup} accept`,
        `meta priority ${copyPriority} accept`,
        // No policy judges what is sent straight to a relay, so that must not become a way out.
        ...ways.map(({ proto, port }) => `${proto} dport ${port} fib daddr type local drop`),
        ...ways.map(({ address, proto, port }) => `${ip} daddr ${address} ${proto} dport 53 ${toRelay(proto, port)}`),
        // The host's own NAT may lead a resolver's address elsewhere, as Consul's and Docker's do.
        ...datagramWays.map(
          ({ address, port }) =>
            `meta l4proto udp ct direction original ct original ${ip} daddr ${address} ct original proto-dst 53 ${toRelay("udp", port)}`
        )
      ])
    ),
    // That NAT would rewrite the query once more as it comes in over loopback, but leaves an untracked copy alone.
    chain(
      "translated_queries",
      "filter hook prerouting priority -350",
      whileAlive(datagramWays.map(({ port }) => `iif "lo" udp dport ${port} ct status dnat ${asCopy}`))
    ),
    chain("relay_ports", "filter hook input priority -350", [
      `${renewal} drop`,
      ...whileAlive(ways.map(({ proto, port }) => `iif != "lo" ${proto} dport ${port} drop`))
    ]),
    addressForContainers === null
      ? ""
      : chain(
          "forwarded_queries",
          "filter hook forward priority 300",
          whileAlive(
            ways.map(
              ({ address, proto, port }) =>
                `${ip} daddr ${address} ${proto} dport 53 ${ip} daddr set ${addressForContainers} ${proto} dport set ${port} ${asCopy}`
            )
          )
        )
  ]
  const alive = `type inet_proto; size 8; flags dynamic,timeout; timeout ${aliveSeconds}s; elements = { 6, 17 };`
  return `table ${tableOf(family)} {\n  set alive { ${alive} }\n${chains.join("")}}\n`
}

/** One transaction, which replaces the tables whatever state they are in. */
export const renderDiversion = (all: ReadonlyArray<Diverted>): string => noDiversion + all.map(textOf).join("")
