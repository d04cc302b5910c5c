// Searches the traffic between two hosts for a connection that passes, or for one that is blocked.
import { protocols } from "../../records/services.js"
import { bestWay, pairsOf, routable } from "../decisions/answers.js"
import type { Evaluator, Judgement } from "../decisions/Evaluator.js"
import type { End } from "../decisions/matching.js"
import { distinctEnds } from "../decisions/questions.js"
import { entriesBetween, isOnePort, packetsOf } from "../decisions/samples.js"
import { forwardsUnfiltered } from "../meaning/capabilities.js"
import { passes } from "../meaning/precedence.js"
import type { Entry, Traffic } from "../meaning/traffic.js"
import type { Host } from "./hosts.js"

/** The ways between two hosts, and the entries that may split the asked traffic between them. */
const waysBetween = (
  evaluator: Evaluator,
  [source, destination]: readonly [Host, Host],
  asked: ReadonlyArray<Entry>
) => {
  const endsOf = ({ workload }: Host): ReadonlyArray<End> => distinctEnds(evaluator, evaluator.endsOf(workload.id), 1)
  const [from, to] = [endsOf(source), endsOf(destination)]
  // Only the programs of a Windows host can split a single port.
  const isWhole = asked.every(isOnePort) && !destination.identities.some(({ traits }) => traits.isWindows)
  const entries = isWhole ? [] : [...entriesBetween(from, to), ...evaluator.essential.ports]
  return { pairs: routable(pairsOf(from, to)), entries }
}

/** Nobody knows which ports a host publishes, so any path may lead through one that leaves its containers unfiltered. */
const atItsMostOpen = (end: End): End =>
  end.mode !== null && end.workload?.agent && forwardsUnfiltered(end.workload.agent)
    ? { ...end, mode: "visibility_only" }
    : end

const unnamed = "(any other)"

/** The listening programs that rules tell apart. A connection that names none comes first. */
const programsOf = (entries: ReadonlyArray<Entry>): Array<Partial<Traffic>> => {
  const named = entries.flatMap(({ windows }) => windows ?? [])
  if (named.length === 0) return [{}]
  const programs = [...named, { serviceName: null, processName: null }].map(({ serviceName, processName }) => ({
    windowsServiceName: serviceName ?? unnamed,
    processName: processName ?? unnamed
  }))
  return [{}, ...programs]
}

/** One connection of each kind that the entries tell apart, among the asked traffic. */
function* samplesAmong(asked: ReadonlyArray<Entry>, entries: ReadonlyArray<Entry>): Generator<Traffic> {
  for (const program of programsOf(entries)) {
    for (const entry of asked) for (const packet of packetsOf(entry, entries)) yield { ...packet, ...program }
  }
}

/** Neighbour discovery passes between any two hosts and nothing can stop it. No router forwards it, so it is no path. */
const isDiscovery = ({ traffic, inboundBasis }: Judgement): boolean =>
  traffic.proto === protocols.icmpv6 && inboundBasis === "essential"

const isPath = (judgement: Judgement): boolean => judgement.decision !== "blocked" && !isDiscovery(judgement)

/** Whether it would still be a path with both of its hosts in full enforcement. */
const isPathInFull = (judgement: Judgement): boolean =>
  isPath(judgement) && passes(judgement.outboundBasis, "full") && passes(judgement.inboundBasis, "full")

export type ConnectionSearch = (
  evaluator: Evaluator,
  pair: readonly [Host, Host],
  asked: ReadonlyArray<Entry>
) => Judgement | undefined

/** Some connection among the asked traffic that gets through, by a rule, by a mode or as essential traffic. */
export const findPassing: ConnectionSearch = (evaluator, hosts, asked) => {
  const { pairs, entries } = waysBetween(evaluator, hosts, asked)
  for (const traffic of samplesAmong(asked, entries)) {
    for (const [from, to] of pairs) {
      const judgement = evaluator.judge(atItsMostOpen(from), atItsMostOpen(to), traffic)
      if (isPath(judgement)) return judgement
    }
  }
  return undefined
}

/**
 * Makes a search for a connection that gets through and did not under `before`, either with the hosts' own modes or with
 * both in full enforcement. Every path of a host that has no former form is new.
 */
export const findOpenedSince =
  (before: Evaluator): ConnectionSearch =>
  (after, [source, destination], asked) => {
    if (!source.former || !destination.former) return findPassing(after, [source, destination], asked)
    const now = waysBetween(after, [source, destination], asked)
    const then = waysBetween(before, [source.former, destination.former], asked)
    for (const traffic of samplesAmong(asked, [...now.entries, ...then.entries])) {
      const open = now.pairs.map(([from, to]) => after.judge(from, to, traffic)).filter(isPath)
      if (open.length === 0) continue
      const former = then.pairs.map(([from, to]) => before.judge(from, to, traffic))
      const opened = former.some(isPathInFull)
        ? undefined
        : (open.find(isPathInFull) ?? (former.some(isPath) ? undefined : open[0]))
      if (opened !== undefined) return opened
    }
    return undefined
  }

/** Some connection among the asked traffic that is blocked between all of the two hosts' addresses. */
export const findBlocked: ConnectionSearch = (evaluator, hosts, asked) => {
  const { pairs, entries } = waysBetween(evaluator, hosts, asked)
  for (const packet of asked.flatMap((entry) => packetsOf(entry, entries))) {
    const judgement = bestWay(pairs, (from, to) => evaluator.judge(from, to, packet))
    if (judgement.decision === "blocked") return judgement
  }
  return undefined
}
