// The policy's entries as chains. Each direction has one chain for the packets of the side that opened a connection,
// and one for its replies, which holds the same entries seen from the other end. A third, `published`, judges both
// sides of a connection that the host passes on by DNAT, by the port to which it was first sent.
import { Array as Arrays } from "effect"
import type { Family } from "../addresses.js"
import { type Direction, directions, type Outcome, outcomesUnder, quarantined } from "../outcomes.js"
import type { Entry, Policy } from "../protocol.js"
import { matchesOf, originalMatchesOf, replyMatchesOf } from "../services.js"
import type { Chain, Part } from "../table.js"
import { type Peers, sourceOf } from "./peers.js"
import { dhcpPorts } from "./quarantine.js"
import { chainOf } from "./verdicts.js"
import { opposite, peerField, rule, syn, when } from "./words.js"

/** How one chain finds the peer and the service of a packet, and where it sends the packet for each outcome. */
interface View {
  readonly name: string
  readonly direction: Direction
  readonly field: string
  readonly prefix?: string
  readonly services: (entry: Entry, family: Family) => ReadonlyArray<string>
  /** The words before a UDP port of the service. */
  readonly udpPort: string
  readonly target: (outcome: Outcome) => string
}

const isAllowing = ({ action }: Entry): boolean => ["essential", "allow", "allow_open"].includes(action)

const requests = (direction: Direction): View => ({
  name: direction,
  direction,
  field: peerField[direction],
  services: ({ services }, family) => matchesOf(services, family),
  udpPort: "udp dport",
  target: (outcome) => chainOf(direction, outcome)
})

const replies = (direction: Direction): View => ({
  name: `${direction}_replies`,
  direction,
  field: peerField[opposite[direction]],
  services: (entry, family) => replyMatchesOf(entry.services, family, isAllowing(entry)),
  udpPort: "udp sport",
  target: (outcome) => (outcome === quarantined ? "refuse" : outcome.decision === "blocked" ? "refuse_reply" : "pass")
})

const published: View = {
  ...requests("inbound"),
  name: "published",
  prefix: "ct original ",
  services: ({ services }) => originalMatchesOf(services),
  udpPort: "meta l4proto udp ct original proto-dst"
}

const chainsOf = (policy: Policy, peers: Peers, view: View): Array<Chain> => {
  const { name, direction, field, prefix = "", target } = view
  const outcomes = outcomesUnder(policy)

  const rulesOf = (entry: Entry): Array<string> => {
    const source = sourceOf(entry)
    const matching = (names: "live" | "open", verdict: string): Array<string> =>
      peers
        .matches(entry, field, { prefix, names })
        .flatMap(({ family, match }) =>
          view
            .services(entry, family)
            .map((service) => rule(match, service, verdict, source ? `comment "${source}"` : ""))
        )
    const ifOpen = isAllowing(entry) && entry.fqdns.length > 0 ? matching("open", "jump pass_if_open") : []
    if (entry.action === "quarantine") return matching("live", `jump ${name}_quarantine`)
    if (entry.action === "allow_open") return [...matching("live", "jump pass_if_open"), ...ifOpen]
    return [...matching("live", `goto ${target(outcomes[entry.action])}`), ...ifOpen]
  }

  const otherwise = target(outcomes.nothing)
  const all = policy[direction]
  // Entries at the end that lead where no entry leads would change nothing.
  const entries = all.slice(0, all.findLastIndex(({ action }) => target(outcomes[action]) !== otherwise) + 1)
  const [first, rest] = Arrays.splitAt(entries, entries.findLastIndex(({ action }) => action === "quarantine") + 1)
  return [
    {
      name,
      rules: [
        ...first.flatMap(rulesOf),
        // A helper of the kernel's expects these, such as the data connections of FTP.
        ...when(!policy.quarantined, "ct status expected goto pass"),
        ...rest.flatMap(rulesOf),
        `goto ${otherwise}`
      ]
    },
    {
      name: `${name}_quarantine`,
      rules: [...dhcpPorts[direction].map((port) => `${view.udpPort} ${port} return`), `goto ${target(quarantined)}`]
    }
  ]
}

export const entryChains = (policy: Policy, peers: Peers): Part => ({
  chains: [
    ...[...directions.map(requests), ...directions.map(replies), published].flatMap((view) =>
      chainsOf(policy, peers, view)
    ),
    { name: "pass_if_open", rules: [`${syn} return`, "meta l4proto tcp goto pass", "ct status confirmed goto pass"] }
  ]
})
