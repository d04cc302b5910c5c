// A preview knows only the flows that were recorded. For each host that a change tightens, this says what that amounts to.
import { Struct } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { isFirstRelease } from "../../evaluator/meaning/capabilities.js"
import type { View } from "../../records/catalog/View.js"
import type { Workload, WorkloadId } from "../../records/workloads.js"
import { mayHideFlowsOf } from "../../traffic/collector.js"
import type { Gap, GapReason } from "../../traffic/gaps.js"
import { type Flow, reporterOf, type TimeWindow } from "../../traffic/model.js"
import { formatSeconds } from "../../traffic/time.js"
import { type NamedWorkload, nameOf } from "../decisions/names.js"
import type { TightenedHost } from "./tightening.js"

const reasons = {
  no_flows: "No recorded flow involves it",
  not_reporting: "It reports no flows of its own, because it has no agent or by its visibility level",
  drops_only: "It reports only what policy does not allow, and the change takes away traffic that is allowed",
  names_unknown:
    "The change denies a domain name, and none of its flows has one. A host records names once any of its rules has one",
  other_names:
    "The change denies a domain name. A flow has one name, but the deny also stops its aliases and all that share its address",
  routing_unrecorded:
    "It would filter what it routes, of which nothing was recorded. Set forwarded_traffic to record on its VEN first",
  custom_rules: "Its custom iptables rules change, and no preview can tell what those do to a flow",
  peers_only: "Only its peers reported these flows",
  snapshots_only: "An idle host reports the connections that are open when it looks, and misses short ones",
  first_release:
    "Its agent is of release 0.1.0, which misses connections that were open before it and forwarded traffic",
  silent: "Its agent has stopped reporting",
  gaps: "Its agent missed flows for part of the time",
  collector_filters: "A filter of the traffic collector may have dropped or folded some of its flows"
}

type Cause = keyof typeof reasons

/** With one of these, a host is known to leave out the very flows that it would lose. Only uploads can make up for it. */
const blindSpots: ReadonlyArray<Cause> = ["not_reporting", "drops_only"]

/** The same, where uploads do not help. */
const beyondUploads: ReadonlyArray<Cause> = ["names_unknown", "routing_unrecorded", "custom_rules"]

export interface HostEvidence {
  readonly workload: NamedWorkload
  /** With `none` the preview cannot pass. `weak` is enough, with the caveats. */
  readonly strength: "none" | "weak" | "good"
  readonly flows: number
  /** From its first flow to its last, or to the window's end while its agent reports, less the gaps. */
  readonly hoursObserved: number
  readonly numGaps: number
  /** The latest ones. */
  readonly gaps: ReadonlyArray<{ readonly since: string; readonly until: string; readonly reason: GapReason }>
  readonly caveats: ReadonlyArray<{ readonly cause: Cause; readonly reason: string }>
}

export interface Evidence {
  /** The hosts that the change tightens. */
  readonly numHosts: number
  readonly numWithNone: number
  readonly numWeak: number
  /** Those with the least evidence come first. */
  readonly hosts: ReadonlyArray<HostEvidence>
}

interface Sightings {
  flows: number
  uploaded: number
  /** Those that the host reported itself, and how many of those have a verdict, which an idle host's lack. */
  own: number
  ownJudged: number
  /** Those that it opened under a domain name. */
  named: number
  fromSeconds: number
  toSeconds: number
}

const gapsShown = 10

const secondsOutside = (gaps: ReadonlyArray<Gap>, { fromSeconds, toSeconds }: TimeWindow): number => {
  let [seconds, reached] = [0, fromSeconds]
  for (const gap of gaps.toSorted((a, b) => a.fromSeconds - b.fromSeconds)) {
    seconds += Math.max(0, Math.min(gap.fromSeconds, toSeconds) - reached)
    reached = Math.max(reached, gap.toSeconds)
  }
  return seconds + Math.max(0, toSeconds - reached)
}

const reportsFlows = ({ agent, visibilityLevel, enforcementMode }: Workload): boolean =>
  agent !== null && visibilityLevel !== "flow_off" && !(visibilityLevel === "flow_drops" && enforcementMode === "idle")

const ranks = { none: 0, weak: 1, good: 2 }

/** Counts the flows of the tightened hosts while they are replayed. */
export class EvidenceCounter {
  private readonly hosts: ReadonlyMap<string, readonly [TightenedHost, Sightings]>

  /** The window must not end in the future. */
  constructor(
    private readonly view: View,
    private readonly window: TimeWindow,
    tightened: ReadonlyArray<TightenedHost>
  ) {
    const unseen = {
      flows: 0,
      uploaded: 0,
      own: 0,
      ownJudged: 0,
      named: 0,
      fromSeconds: Infinity,
      toSeconds: -Infinity
    }
    this.hosts = new Map(tightened.map((host) => [host.workload.id, [host, { ...unseen }]]))
  }

  has(workload: string): boolean {
    return this.hosts.has(workload)
  }

  add(flow: Flow): void {
    const [source, destination] = [flow.source.workload?.id, flow.destination.workload?.id]
    if (source !== undefined) this.addAt(source, flow)
    if (destination !== undefined && destination !== source) this.addAt(destination, flow)
  }

  *evidence(gaps: ReadonlyMap<string, ReadonlyArray<Gap>>, limit: number): Paced<Evidence> {
    const hosts: Array<HostEvidence> = []
    for (const [id, [host, seen]] of this.hosts) yield void hosts.push(this.weigh(host, seen, gaps.get(id) ?? []))
    const count = (wanted: HostEvidence["strength"]): number =>
      hosts.filter(({ strength }) => strength === wanted).length
    hosts.sort((a, b) => ranks[a.strength] - ranks[b.strength] || a.hoursObserved - b.hoursObserved)
    return { numHosts: hosts.length, numWithNone: count("none"), numWeak: count("weak"), hosts: hosts.slice(0, limit) }
  }

  private addAt(id: WorkloadId, flow: Flow): void {
    const seen = this.hosts.get(id)?.[1]
    if (seen === undefined) return
    const isOwn = reporterOf(flow)?.id === id
    // What the source has blocked never arrived, and shows nothing of the destination.
    if (!isOwn && flow.decision === "blocked" && flow.traits.direction === "outbound") return
    seen.flows++
    if (flow.traits.isUploaded) seen.uploaded++
    if (isOwn) seen.own++
    if (flow.traits.fqdn && flow.source.workload?.id === id) seen.named++
    if (isOwn && flow.decision !== "unknown") seen.ownJudged++
    seen.fromSeconds = Math.min(seen.fromSeconds, flow.firstSeconds)
    seen.toSeconds = Math.max(seen.toSeconds, flow.lastSeconds)
  }

  private causesOf(host: TightenedHost, seen: Sightings, gaps: ReadonlyArray<Gap>): Array<Cause> {
    const { workload, losesAllowed, deniesNewNames, stopsRouting, changesCustomRules } = host
    const { agent, visibilityLevel, enforcementMode } = workload
    const isReporting = reportsFlows(workload)
    const addresses = workload.addresses.flatMap(({ address }) => parseAddress(address) ?? [])
    const applies: Record<Cause, boolean> = {
      no_flows: seen.flows === 0,
      not_reporting: !isReporting,
      drops_only: isReporting && visibilityLevel === "flow_drops" && losesAllowed,
      names_unknown: deniesNewNames && seen.named === 0,
      other_names: deniesNewNames && seen.named > 0,
      routing_unrecorded: stopsRouting,
      custom_rules: changesCustomRules,
      peers_only: isReporting && seen.flows > 0 && seen.own + seen.uploaded === 0,
      snapshots_only: isReporting && (enforcementMode === "idle" || (seen.own > 0 && seen.ownJudged === 0)),
      first_release: agent !== null && isFirstRelease(agent),
      silent: agent !== null && agent.absence !== null,
      gaps: gaps.length > 0,
      collector_filters: mayHideFlowsOf(this.view, addresses)
    }
    return Struct.keys(applies).filter((cause) => applies[cause])
  }

  private weigh(host: TightenedHost, seen: Sightings, gaps: ReadonlyArray<Gap>): HostEvidence {
    const { workload } = host
    const causes = this.causesOf(host, seen, gaps)
    const isBlind = causes.some(
      (cause) => beyondUploads.includes(cause) || (seen.uploaded === 0 && blindSpots.includes(cause))
    )
    const isStillReporting = seen.own > 0 && reportsFlows(workload) && workload.agent?.absence === null
    const seconds = secondsOutside(gaps, {
      fromSeconds: Math.max(seen.fromSeconds, this.window.fromSeconds),
      toSeconds: Math.min(isStillReporting ? Infinity : seen.toSeconds, this.window.toSeconds)
    })
    return {
      workload: nameOf(workload),
      strength: seen.flows === 0 || isBlind ? "none" : causes.length > 0 ? "weak" : "good",
      flows: seen.flows,
      hoursObserved: Math.floor(seconds / 360) / 10,
      numGaps: gaps.length,
      gaps: gaps.slice(0, gapsShown).map(({ fromSeconds, toSeconds, reason }) => ({
        since: formatSeconds(fromSeconds),
        until: formatSeconds(toSeconds),
        reason
      })),
      caveats: causes.map((cause) => ({ cause, reason: reasons[cause] }))
    }
  }
}
