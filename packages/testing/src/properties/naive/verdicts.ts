import type { Explanation, Traffic, Verdict } from "@firebreak/core"
import { type End, inBlock, type Pair, pairsOf, type Party, routable } from "./addresses.js"
import { isCapable } from "./agents.js"
import { isBlockedByPeers, isResponder } from "./quarantine.js"
import { type Context, matches } from "./rules.js"
import { kept, type RuleInForce, type World } from "./world.js"

export interface Outcome extends Pick<Explanation, "decision" | "boundary"> {
  readonly outbound: Verdict | null
  readonly inbound: Verdict | null
}

interface Judgement {
  readonly verdict: Verdict | null
  readonly boundary?: Outcome["boundary"]
}

const isVital = ({ from, to, flow: { proto, icmpType = -1 } }: Context): boolean =>
  (from.workload !== undefined && from.workload === to.workload) ||
  (proto === 58 && [130, 131, 132, 133, 134, 135, 136, 143].includes(icmpType))

const isDns = ({ at, flow: { proto, port } }: Context): boolean =>
  at === "source" && [6, 17].includes(proto) && port === 53

const isDhcp = (ports: ReadonlyArray<number>, { flow: { proto, port = -1 } }: Context): boolean =>
  proto === 17 && ports.includes(port)

const [requests, answers] = [
  [67, 547],
  [68, 546]
]

/** A host knows the other end by its address alone, so it sees whichever workload holds that. */
const seenByPeer = kept((world, workload: End["workload"], address: string | null): End => {
  const [pair] = workload === undefined || address === null ? [] : pairsOf(world, { address }, { address })
  return { workload: pair?.from.workload ?? workload, address }
})

const judge = (world: World, pair: Pair, flow: Traffic, at: Context["at"]): Judgement => {
  const context = { ...pair, flow, at, seesProgram: at === "destination" }
  const { workload } = at === "source" ? pair.from : pair.to
  if (!workload?.agent) return { verdict: null }
  const { agent } = workload
  const isQuarantined = workload.quarantine !== undefined
  const hasRules =
    agent.status === "active" ||
    agent.suspensionMark === "policy_applied" ||
    (isQuarantined && agent.suspensionMark === null && isCapable(workload, "quarantine"))
  if (!hasRules || agent.hasNoPolicy) return { verdict: null }
  const [side, peer] = at === "source" ? (["to", pair.to] as const) : (["from", pair.from] as const)
  const seen = { ...context, [side]: seenByPeer(world, peer.workload, peer.address) }
  const mode = isQuarantined ? "full" : workload.enforcementMode
  const passed: Judgement = { verdict: mode === "idle" ? "unknown" : "allowed" }
  const dns = isDns(context)
  const dhcp = isDhcp(at === "source" ? requests : answers, context)
  if (isVital(context)) return passed
  if ((dns || dhcp) && !isCapable(workload, "essential_traffic")) return passed

  if (isQuarantined) return dhcp || isResponder(world, peer.address) ? passed : { verdict: "blocked" }
  if (isBlockedByPeers(world, peer.address)) {
    const responds = workload.addresses.some(
      ({ address }) => isResponder(world, address) && seenByPeer(world, workload, address).workload === workload
    )
    const servesDhcp = isCapable(workload, "quarantine") && isDhcp(at === "source" ? answers : requests, context)
    if (responds && at === "source") return passed
    if (!responds && !servesDhcp) return { verdict: "blocked" }
  }
  if (mode === "idle") return passed

  const has = (kind: RuleInForce["kind"]): boolean =>
    world.rules.some((rule) => rule.kind === kind && matches(world, rule, seen))
  const denied = mode === "visibility_only" ? "potentially_blocked" : "blocked"
  const { allowDhcpClient, allowIpv6, ipv6Mode, dnsOutranksOverrideDeny } = world.firewall
  if ((dhcp && allowDhcpClient) || (dns && dnsOutranksOverrideDeny)) return passed
  const isIpv6Blocked = (!allowIpv6 || ipv6Mode === "blocked") && inBlock(peer.address, "::/0")
  if (isIpv6Blocked || has("override")) return { verdict: denied, boundary: "blocked_by_override_deny" }
  if (dns || has("allow")) return passed
  if (has("deny")) return { verdict: denied, boundary: "blocked" }
  return { verdict: mode === "full" ? "blocked" : "potentially_blocked" }
}

const worstFirst: ReadonlyArray<Verdict> = ["blocked", "potentially_blocked", "allowed"]
const strongestFirst = ["blocked_by_override_deny", "blocked"] as const

const decidePair = (world: World, pair: Pair, flow: Traffic): Outcome => {
  const ends = [judge(world, pair, flow, "source"), judge(world, pair, flow, "destination")] as const
  const decision = worstFirst.find((verdict) => ends.some((end) => end.verdict === verdict)) ?? "unknown"
  const boundaries = ends.filter((end) => end.verdict === decision).map((end) => end.boundary)
  const boundary = strongestFirst.find((value) => boundaries.includes(value)) ?? null
  return { decision, boundary, outbound: ends[0].verdict, inbound: ends[1].verdict }
}

const firstBy = (order: ReadonlyArray<Verdict>, outcomes: ReadonlyArray<Outcome>): Array<Outcome> => {
  const first = order.find((verdict) => outcomes.some(({ decision }) => decision === verdict)) ?? "unknown"
  return outcomes.filter(({ decision }) => decision === first)
}

/** The flow that fares worst, between the addresses that let most through. Where several tie, each is a right answer. */
export const decide = (
  world: World,
  source: Party,
  destination: Party,
  flows: ReadonlyArray<Traffic>
): Array<Outcome> => {
  const worstOf = (pair: Pair): Array<Outcome> =>
    firstBy(
      worstFirst,
      flows.map((flow) => decidePair(world, pair, flow))
    )
  return firstBy(worstFirst.toReversed(), routable(pairsOf(world, source, destination)).flatMap(worstOf))
}

/** The decision between each pair of addresses that can talk. */
export const decideEachWay = (world: World, source: Party, destination: Party, flow: Traffic): Array<Outcome> =>
  routable(pairsOf(world, source, destination)).map((pair) => decidePair(world, pair, flow))

/** The ids of the allow rules that match all of the flows on paper, whatever the hosts' modes and states. */
export const allowingRules = (
  world: World,
  source: Party,
  destination: Party,
  flows: ReadonlyArray<Traffic>
): Array<number> => {
  const covers = (rule: RuleInForce, pair: Pair, flow: Traffic): boolean =>
    (["source", "destination"] as const).some((at) =>
      matches(world, rule, { ...pair, flow, at, seesProgram: true, onPaper: true })
    )
  const pairs = pairsOf(world, source, destination).flatMap(({ from, to }) => [
    { from, to: seenByPeer(world, to.workload, to.address) },
    { from: seenByPeer(world, from.workload, from.address), to }
  ])
  return world.rules
    .filter(({ kind }) => kind === "allow")
    .filter((rule) => pairs.some((pair) => flows.every((flow) => covers(rule, pair, flow))))
    .map(({ rule }) => rule.id)
}
