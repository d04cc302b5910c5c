// Forwarded packets. A host's containers are part of its workload, so what reaches them from outside is the host's
// inbound traffic, and what they send out is its outbound. The first of these that fits a connection holds:
//
//   between containers, or across one bridge          left alone
//   from outside, by DNAT                             inbound, on the port to which it was first sent
//   anything else on a router (`ip_forwarding`)       left alone
//   from outside to a container's own address         inbound
//   from a container, or from outside to outside      outbound
//
// What is left alone still meets quarantine. A quarantined host routes nothing, and its containers are held as it is.
import { families, familyOf } from "../addresses.js"
import type { Direction } from "../outcomes.js"
import type { Policy } from "../protocol.js"
import { anyOf } from "../services.js"
import type { Surroundings } from "../surroundings.js"
import type { Chain } from "../table.js"
import { aboutConnections, shortcut } from "./connections.js"
import { onlyRealDhcp } from "./quarantine.js"
import { firstClientPort, ip, labels, rule, tcpOrUdp, when } from "./words.js"

type Side = "iif" | "oif"

const quoted = (links: ReadonlyArray<string>): string => anyOf(links.map((link) => `"${link}"`))

/**
 * A container's side is any bridge or veth that holds none of the workload's addresses, so a new network of containers
 * is one from its first packet. Before the host has an address nothing can be told, and all counts as outside.
 */
export const inside = (side: Side, { uplinks }: Surroundings): string | null =>
  uplinks.length === 0 ? null : `meta ${side}kind { "bridge", "veth" } ${side}name != ${quoted(uplinks)}`

const ifKnown = (...words: ReadonlyArray<string | null>): Array<string> =>
  words.includes(null) ? [] : [rule(...words.map((word) => word ?? ""))]

/** What the host itself opens to its containers, as Docker's proxy does for a published port. */
export const toOwnContainers = (direction: Direction, { containerLinks }: Surroundings): ReadonlyArray<string> =>
  when(
    containerLinks.length > 0,
    direction === "outbound"
      ? `oifname ${quoted(containerLinks)} ct direction original goto leave_alone`
      : `iifname ${quoted(containerLinks)} ct direction reply goto leave_alone`
  )

/** On a router, only DNAT from an address of its own publishes a port. */
const publishing = ({ ipForwarding }: Policy, { addresses }: Surroundings): Array<string> =>
  ipForwarding
    ? families.flatMap((family) => {
        const own = [...new Set(addresses.flatMap(({ address }) => (familyOf(address) === family ? address : [])))]
        return when(own.length > 0, `ct status dnat ct original ${ip[family]} daddr ${anyOf(own)}`)
      })
    : ["ct status dnat"]

export const forwardChains = (policy: Policy, host: Surroundings): Array<Chain> => {
  const sorted = (name: string, client: Side, server: Side, suffix: string): Array<Chain> => {
    const to = (direction: Direction): string => `goto ${direction}${suffix}`
    const sentOut = policy.ipForwarding ? "goto leave_alone" : to("outbound")
    const checkQuarantine = "jump quarantine_in_transit"
    return [
      {
        name,
        rules: [
          ...ifKnown(inside(client, host), sentOut),
          ...publishing(policy, host).map((match) => `${match} goto ${name}_published`),
          ...(policy.ipForwarding ? [] : [...ifKnown(inside(server, host), to("inbound")), checkQuarantine]),
          policy.quarantined ? "drop" : sentOut
        ]
      },
      {
        name: `${name}_published`,
        rules: [
          ...when(host.uplinks.length > 0, `${server}name ${quoted(host.uplinks)} ${checkQuarantine}`),
          `${tcpOrUdp} goto published`,
          to("inbound")
        ]
      }
    ]
  }
  // With br_netfilter, frames that a bridge only switches come through this hook too.
  const local = [
    ...ifKnown(inside("iif", host), inside("oif", host), "goto leave_alone"),
    ...host.uplinks.flatMap((link) =>
      ["ct status & dnat == 0", "ct state invalid,untracked"].map(
        (plain) => `meta iifkind "bridge" iifname "${link}" oifname "${link}" ${plain} goto leave_alone`
      )
    )
  ]
  const judged = [
    ...aboutConnections,
    ...shortcut("goto forwarded"),
    `ct label ${labels.sawSyn} ct direction original goto forwarded`,
    `ct label ${labels.sawSyn} goto forwarded_replies`,
    // The host has no socket by which to tell the ends of a connection that is older than the tracking.
    `ct status & (snat | dnat) == 0 tcp sport < ${firstClientPort} tcp dport >= ${firstClientPort} goto forwarded_replies`,
    `ct status & (snat | dnat) == 0 tcp sport >= ${firstClientPort} tcp dport < ${firstClientPort} goto forwarded`,
    "ct direction reply goto forwarded_replies",
    "goto forwarded"
  ]
  return [
    {
      name: "forward",
      hook: "forward priority filter",
      rules: [...local, ...onlyRealDhcp(policy, "forward"), ...judged]
    },
    ...sorted("forwarded", "iif", "oif", ""),
    ...sorted("forwarded_replies", "oif", "iif", "_replies"),
    { name: "leave_alone", rules: ["jump quarantine_in_transit", "accept"] }
  ]
}
