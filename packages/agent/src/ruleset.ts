// Policy as an nftables table. Nothing reaches its text but this package's own words, numbers, parsed addresses and
// plain names of links. The files in `rules` each explain their part.
import { isEnforceable } from "./gaps.js"
import { type Direction, directions, isBuild } from "./outcomes.js"
import type { Entry, Policy } from "./protocol.js"
import { aboutConnections, connectionParts, shortcut, sorting, traceRules } from "./rules/connections.js"
import { entryChains } from "./rules/entries.js"
import { type Endpoint, exemptions, ownQueries } from "./rules/exemptions.js"
import { forwardChains, toOwnContainers } from "./rules/forwarding.js"
import { type Guarded, guardedEntries, ipsecPart, linkTraffic } from "./rules/ipsec.js"
import { sparing } from "./rules/older.js"
import { Peers } from "./rules/peers.js"
import { hasQuarantine, onlyRealDhcp, quarantineChains, quarantineEntries } from "./rules/quarantine.js"
import { Stateless } from "./rules/stateless.js"
import { verdicts } from "./rules/verdicts.js"
import { when } from "./rules/words.js"
import { type Surroundings, unknownSurroundings } from "./surroundings.js"
import { type Chain, noRules, Ruleset } from "./table.js"

const hooked = (direction: Direction, rules: ReadonlyArray<string>): Chain => {
  const name = direction === "inbound" ? "input" : "output"
  return { name, hook: `${name} priority filter`, rules }
}

/** An idle host blocks quarantined hosts, and turns no connection tracking on. */
const renderIdle = (policy: Policy, server: Endpoint): Ruleset => {
  if (!hasQuarantine(policy)) return noRules
  const peers = new Peers(policy)
  const chains = [
    ...directions.map((direction) =>
      hooked(direction, [...exemptions(direction, server, false), `goto untracked_${direction}`])
    ),
    { name: "forward", hook: "forward priority filter", rules: ["goto quarantine_in_transit"] },
    ...quarantineChains(policy, peers, server)
  ]
  return new Ruleset([
    { sets: [...peers.sets, ownQueries], chains },
    verdicts(policy, { isTracking: false, sparesOlder: false })
  ])
}

const renderActive = (
  policy: Policy,
  guarded: Guarded,
  server: Endpoint,
  host: Surroundings,
  sparesOlder: boolean
): Ruleset => {
  const withGuarded = (direction: Direction): Array<Entry> => [...policy[direction], ...guarded[direction]]
  const peers = new Peers({ ...policy, inbound: withGuarded("inbound"), outbound: withGuarded("outbound") })
  const stateless = new Stateless(policy, peers, host)
  const ownTraffic = (direction: Direction): Chain =>
    hooked(direction, [
      ...exemptions(direction, server, true),
      ...linkTraffic(policy, direction),
      ...onlyRealDhcp(policy, direction),
      ...traceRules(policy),
      ...aboutConnections,
      ...toOwnContainers(direction, host),
      ...when(direction === "inbound", ...stateless.lessons),
      ...shortcut(`goto ${direction}`),
      ...sorting(direction, stateless.sorting(direction))
    ])
  return new Ruleset(
    [
      { sets: [...peers.sets, ownQueries], chains: [...directions.map(ownTraffic), ...forwardChains(policy, host)] },
      entryChains(policy, peers),
      { chains: quarantineChains(policy, peers, server) },
      stateless.part,
      ipsecPart(policy, guarded, { peers, server, host }),
      verdicts(policy, { isTracking: true, sparesOlder }),
      connectionParts(host, sparesOlder),
      ...when(sparesOlder, sparing)
    ],
    peers.nameSets
  )
}

/** The ruleset that enforces a policy. An idle or suspended host gets no table unless some host is quarantined. */
export const render = (
  policy: Policy,
  server: Endpoint,
  host: Surroundings = unknownSurroundings,
  sparesOlder = false
): Ruleset => {
  const isIdle = policy.enforcementMode === "idle"
  const applied = (entries: ReadonlyArray<Entry>): Array<Entry> =>
    isIdle || isBuild(policy) ? quarantineEntries(entries) : entries.filter((entry) => isEnforceable(policy, entry))
  const own = { ...policy, inbound: applied(policy.inbound), outbound: applied(policy.outbound) }
  return isIdle ? renderIdle(own, server) : renderActive(own, guardedEntries(policy), server, host, sparesOlder)
}

/** What an unpaired host keeps: no rules, or rules that close every inbound port but the given TCP ports. */
export const renderUnpaired = (portsLeftOpen: ReadonlyArray<number> | null): Ruleset => {
  if (portsLeftOpen === null) return noRules
  const open = [
    "ct state established,related",
    'iif "lo"',
    "icmpv6 type { 130-136, 143 }",
    "udp dport { 68, 546 }",
    ...portsLeftOpen.map((port) => `tcp dport ${port}`)
  ]
  return new Ruleset([{ chains: [hooked("inbound", [...open.map((match) => `${match} accept`), "drop"])] }])
}
