// Policy as nftables text. Nothing reaches the text but this package's own words, numbers and parsed addresses.
import { type Address, families, type Family, familyOf } from "./addresses.js"
import { isEnforceable } from "./gaps.js"
import { type Direction, directions, flowSetName, type Outcome, outcomesUnder } from "./outcomes.js"
import type { Entry, Policy } from "./protocol.js"
import { matchesOf } from "./services.js"

export const table = "inet firebreak"

/** The flows that one set holds between two readings. Once it is full, packets are judged as ever but not noted. */
export const flowSetSize = 4096

/** One transaction, which replaces the agent's table whatever state that is in. */
export interface Ruleset {
  readonly text: string
  readonly ruleCount: number
}

/** Where the agent connects to its server. */
export interface Endpoint {
  readonly addresses: ReadonlyArray<Address>
  readonly port: number
}

interface Block {
  readonly head: string
  readonly settings?: ReadonlyArray<string>
  readonly rules?: ReadonlyArray<string>
}

// Declaring the table first lets the deletion succeed when there is none.
export const noRules: Ruleset = { text: `table ${table}\ndelete table ${table}\n`, ruleCount: 0 }

const tableOf = (blocks: ReadonlyArray<Block>): Ruleset => {
  const texts = blocks.map(
    ({ head, settings = [], rules = [] }) =>
      `  ${head} {\n${[...settings, ...rules].map((line) => `    ${line}\n`).join("")}  }\n`
  )
  return {
    text: `${noRules.text}table ${table} {\n${texts.join("\n")}}\n`,
    ruleCount: blocks.reduce((sum, { rules = [] }) => sum + rules.length, 0)
  }
}

const ip = { 4: "ip", 6: "ip6" } as const

// prettier-ignore
const sides = {
  inbound:  { hook: "input",  device: "iif", peer: "saddr", asClient: ["udp dport { 68, 546 }"] },
  outbound: { hook: "output", device: "oif", peer: "daddr", asClient: ["udp dport { 53, 67, 547 }", "tcp dport 53"] }
} as const

/**
 * A hooked chain. It begins with what the host needs to reach its server, whatever the policy holds: DNS, DHCP and
 * IPv6 discovery. Its own policy is to accept, so that somebody's `nft flush table` locks nobody out.
 */
const baseChain = (direction: Direction, allow: string, rules: ReadonlyArray<string>): Block => {
  const { hook, device, asClient } = sides[direction]
  return {
    head: `chain ${direction}`,
    settings: [`type filter hook ${hook} priority filter; policy accept;`],
    rules: [
      "ct state established,related accept",
      `${device} "lo" accept`,
      "icmpv6 type { 130-136, 143 } accept",
      ...asClient.map((match) => `${match} ${allow}`),
      ...rules
    ]
  }
}

/**
 * Connection tracking may begin with this very table, and then knows nothing of a request that is under way. So the
 * server's answers pass by their address too. A SYN does not, so its port opens no connection to the host.
 *
 * The host's own NAT, as for a Kubernetes service, rewrites a request before this table sees it. So a request also
 * passes by where it was first sent.
 */
const serverRules = (direction: Direction, { addresses, port }: Endpoint): Array<string> =>
  addresses.flatMap((address) => {
    const peer = `${ip[familyOf(address)]} ${sides[direction].peer} ${address}`
    const matches =
      direction === "outbound"
        ? [`${peer} tcp dport ${port}`, `meta l4proto tcp ct original ${peer} ct original proto-dst ${port}`]
        : [`${peer} tcp sport ${port} tcp flags & (syn | ack) == ack`]
    return matches.map((match) => `${match} accept comment "server"`)
  })

const flowSet = (name: string, family: Family): Block => ({
  head: `set ${name}`,
  settings: [
    `type ipv${family}_addr . ipv${family}_addr . inet_proto . inet_service`,
    `size ${flowSetSize}`,
    "flags dynamic",
    "counter"
  ]
})

// Each kind of packet, and what is noted as its port. ICMP has its type and code where TCP has its source port. A TCP
// packet other than a SYN belongs to a connection older than the table, and would show it the wrong way round.
const notedPorts = [
  ["tcp flags & (syn | ack) == syn", "th dport"],
  ["meta l4proto udp", "th dport"],
  ["meta l4proto { 1, 58 }", "th sport"],
  ["meta l4proto != { 1, 6, 17, 58 }", "0"]
]

/** Only the first packet of a connection is unconfirmed, so the counters count connections. */
const noteRules = (set: string, family: Family): Array<string> =>
  notedPorts.map(
    ([match, port]) =>
      `ct status & confirmed == 0 ${match} update @${set} { ${ip[family]} saddr . ${ip[family]} daddr . meta l4proto . ${port} }`
  )

// An invalid packet is never answered, since a reset could end the sound connection that it strayed from.
const refusals = {
  drop: ["drop"],
  reject: ["ct state invalid drop", "meta l4proto tcp reject with tcp reset", "reject with icmpx type admin-prohibited"]
}

const isReported = ({ visibilityLevel }: Policy, { decision }: Outcome): boolean =>
  visibilityLevel === "flow_drops" ? decision !== "allowed" : visibilityLevel !== "flow_off"

const outcomeBlocks = (policy: Policy, direction: Direction, outcome: Outcome): Array<Block> => {
  const noted = isReported(policy, outcome) ? families : []
  const setOf = (family: Family): string => flowSetName(direction, outcome, family)
  const verdict = outcome.decision === "blocked" ? refusals[policy.blockedConnectionAction] : ["accept"]
  return [
    ...noted.map((family) => flowSet(setOf(family), family)),
    {
      head: `chain ${direction}_${outcome.name}`,
      rules: [...noted.flatMap((family) => noteRules(setOf(family), family)), ...verdict]
    }
  ]
}

const commentOn = ({ rule }: Entry): string => {
  const [, kind, id] = /\/(sec_rules|deny_rules|enforcement_boundaries)\/(\d{1,16})$/.exec(rule?.href ?? "") ?? []
  return kind === undefined ? "" : ` comment "${kind}/${id}"`
}

/** The ruleset that enforces a policy. An idle or suspended host gets no table at all. */
export const render = (policy: Policy, server: Endpoint): Ruleset => {
  if (policy.enforcementMode === "idle") return noRules
  const outcomes = outcomesUnder(policy.enforcementMode)

  // Sets are named by their place, because their ids are the server's text.
  const peers = new Map(
    policy.addressSets.map(({ id, addresses }, index) => [
      id,
      families
        .map((family) => ({
          family,
          name: `peers_${index}_v${family}`,
          spans: addresses.filter((span) => familyOf(span) === family)
        }))
        .filter(({ spans }) => spans.length > 0)
    ])
  )
  const peerSets = [...peers.values()].flat().map(({ family, name, spans }) => ({
    head: `set ${name}`,
    settings: [`type ipv${family}_addr`, "flags interval", `elements = { ${spans.join(", ")} }`]
  }))

  const chainsOf = (direction: Direction): Array<Block> => {
    const to = ({ name }: Outcome): string => `goto ${direction}_${name}`
    const rulesOf = (entry: Entry): Array<string> =>
      (peers.get(entry.addressSet) ?? []).flatMap(({ family, name }) =>
        matchesOf(entry.services, family).map(
          (match) =>
            `${ip[family]} ${sides[direction].peer} @${name} ${match && `${match} `}${to(outcomes[entry.action])}${commentOn(entry)}`
        )
      )
    return [
      ...[...new Set(Object.values(outcomes))].flatMap((outcome) => outcomeBlocks(policy, direction, outcome)),
      baseChain(direction, to(outcomes.essential), [
        ...serverRules(direction, server),
        ...policy[direction].filter(isEnforceable).flatMap(rulesOf),
        to(outcomes.nothing)
      ])
    ]
  }

  return tableOf([...peerSets, ...directions.flatMap(chainsOf)])
}

/** What an unpaired host keeps: no rules, or rules that close every inbound port but the given TCP ports. */
export const renderUnpaired = (portsLeftOpen: ReadonlyArray<number> | null): Ruleset =>
  portsLeftOpen === null
    ? noRules
    : tableOf([baseChain("inbound", "accept", [...portsLeftOpen.map((port) => `tcp dport ${port} accept`), "drop"])])
