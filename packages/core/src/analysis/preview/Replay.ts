import type { Paced } from "../../base/runtime/pacing.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import { type Direction, fitsPacket, type Traffic } from "../../evaluator/meaning/traffic.js"
import { protocols } from "../../records/services.js"
import { type Flow, type FlowEnd, trafficOf } from "../../traffic/model.js"
import { remember } from "../../traffic/remember.js"
import type { FindAcceptance } from "./acceptance.js"
import { endIn, isReceiver } from "./flow-ends.js"
import { FlowGroups, type Judgements } from "./FlowGroups.js"
import { startsFilteringForwarded } from "./tightening.js"

export type Shift = "newlyBlocked" | "newlyPotentiallyBlocked" | "newlyAllowed"

// prettier-ignore
const shifts: Record<Verdict, Partial<Record<Verdict, Shift>>> = {
  // From the decision of the row to that of the field.
  unknown:             { blocked: "newlyBlocked", potentially_blocked: "newlyPotentiallyBlocked" },
  allowed:             { blocked: "newlyBlocked", potentially_blocked: "newlyPotentiallyBlocked" },
  potentially_blocked: { blocked: "newlyBlocked", allowed: "newlyAllowed" },
  blocked:             { allowed: "newlyAllowed", potentially_blocked: "newlyAllowed", unknown: "newlyAllowed" }
}

const shiftOf = ([before, after]: Judgements): Shift | undefined => shifts[before.decision][after.decision]

interface Ends {
  readonly before: End
  readonly after: End
}

const online = (end: End): End => ({ ...end, isOffline: false })

/** Whether a rule of an end goes by the name that the source looked up, or by the program that listens. */
const testsOwnSide = ({ identity }: End, direction: Direction, traffic: Traffic): boolean =>
  direction === "outbound"
    ? (identity?.routes.candidates(traffic, []) ?? []).some(
        ({ remote, entry }) => remote.fqdns.length > 0 && fitsPacket(entry, traffic)
      )
    : identity?.traits.isWindows === true &&
      identity.offers.lists
        .flat()
        .some(({ entry }) => (entry.windows?.serviceName ?? entry.windows?.processName) && fitsPacket(entry, traffic))

/** Whether an end judges by something that its peer's report cannot show. Its own report of the flow then speaks for it. */
const knowsMore = ({ before, after }: Ends, direction: Direction, { traits }: Flow, traffic: Traffic): boolean =>
  traits.direction !== direction &&
  !traits.isUploaded &&
  Boolean(before.workload?.agent) &&
  (testsOwnSide(before, direction, traffic) || testsOwnSide(after, direction, traffic))

const withoutVerdict = ({ before, after }: Ends): Ends => ({
  before: { ...before, mode: null },
  after: { ...after, mode: null }
})

/**
 * A host that only records forwarded traffic passes it whatever its mode. A flow does not say whether it was forwarded, so
 * any that the host reported as potentially blocked is taken to get through today.
 */
const asRecorded = (ends: Ends, { decision, traits }: Flow, direction: Direction): Ends =>
  decision === "potentially_blocked" &&
  traits.direction === direction &&
  startsFilteringForwarded(ends.before.workload, ends.after.workload)
    ? { ...ends, before: { ...ends.before, mode: "visibility_only" } }
    : ends

/** A snapshot is of a connection that was open, so its verdict says what will become of it and not what it met. */
const wasBlocked = ({ decision, state }: Flow): boolean => decision === "blocked" && state !== "snapshot"

/** Nobody loses a connection that was never made. A datagram needs no answer, so this goes only for TCP. */
const wasUnanswered = ({ proto, traits }: Flow): boolean => proto === protocols.tcp && traits.answered === false

const connectionOf = ({ source, destination, proto, port }: Flow): string =>
  `${source.ip} ${destination.ip} ${proto} ${port}`

/** How far apart two hosts may date one packet, by their clocks and by when they read their counters. */
const skewSeconds = 120

/** Whether the destination's report of blocked connections accounts for all those that the source let out. */
const accountsFor = (refused: Flow, sent: Flow): boolean =>
  refused.connections >= sent.connections &&
  refused.firstSeconds <= sent.firstSeconds + skewSeconds &&
  refused.lastSeconds >= sent.lastSeconds - skewSeconds

/**
 * Judges recorded flows before and after a change, and sorts those whose decision it alters into lists.
 *
 * A connection that was blocked when it was recorded cannot be newly blocked. The source's report does not show that the
 * destination blocked it, so such reports wait until `finish`, when all the destinations' are known.
 */
export class Replay {
  judgedFlows = 0
  unjudgedFlows = 0
  alreadyBlockedFlows = 0
  displacedFlows = 0
  readonly lists: Readonly<Record<Shift | "accepted", FlowGroups>>
  private readonly refused = new Map<string, Flow>()
  private readonly waiting: Array<readonly [Flow, Judgements]> = []
  private readonly endsOf = remember((end: FlowEnd): Ends => ({
    before: endIn(this.before, end),
    after: endIn(this.after, end)
  }))

  constructor(
    private readonly before: Evaluator,
    private readonly after: Evaluator,
    private readonly findAcceptance: FindAcceptance,
    /** A port scan makes a group of every flow, and must not fill memory. Past this, a doubtful flow counts as lost. */
    private readonly mostKept = 100_000,
    /** Is told of each flow that is newly blocked and not accepted. */
    private readonly onLost?: (flow: Flow, after: Judgement) => void
  ) {
    const list = (): FlowGroups => new FlowGroups(before, after, mostKept)
    this.lists = { newlyBlocked: list(), newlyPotentiallyBlocked: list(), newlyAllowed: list(), accepted: list() }
  }

  add(flow: Flow): void {
    const judgements = this.judge(flow)
    const [before, after] = judgements
    if (before.decision === "unknown" && after.decision === "unknown") this.unjudgedFlows++
    else this.judgedFlows++
    const shift = shiftOf(judgements)
    if (shift === undefined) return
    if (shift !== "newlyBlocked") return this.lists[shift].add(flow, judgements)
    const isInbound = flow.traits.direction === "inbound"
    if (wasBlocked(flow)) {
      this.alreadyBlockedFlows++
      if (isInbound && this.refused.size < this.mostKept) this.refused.set(connectionOf(flow), flow)
    } else if (wasUnanswered(flow)) this.alreadyBlockedFlows++
    else if (isInbound || this.waiting.length >= this.mostKept) this.lose(flow, judgements)
    else this.waiting.push([flow, judgements])
  }

  *finish(): Paced<void> {
    for (const [flow, judgements] of this.waiting.splice(0)) {
      const refused = this.refused.get(connectionOf(flow))
      if (refused !== undefined && flow.state !== "snapshot" && accountsFor(refused, flow)) this.alreadyBlockedFlows++
      else this.lose(flow, judgements)
      yield
    }
  }

  private lose(flow: Flow, judgements: Judgements): void {
    const [, after] = judgements
    const acceptance = this.findAcceptance(after.source, after.destination, after.traffic)
    if (acceptance === undefined) this.onLost?.(flow, after)
    this.lists[acceptance === undefined ? "newlyBlocked" : "accepted"].add(flow, judgements, acceptance)
  }

  private judge(flow: Flow): Judgements {
    const [from, to] = [this.endsOf(flow.source), this.endsOf(flow.destination)]
    const traffic = trafficOf(flow)
    const isReceived = flow.traits.transmission !== undefined && isReceiver(flow.destination)
    const asJudged = (ends: Ends, direction: Direction): Ends =>
      knowsMore(ends, direction, flow, traffic) ? withoutVerdict(ends) : asRecorded(ends, flow, direction)
    // The sender of a broadcast judges it by the group's address and not by any receiver.
    const source = isReceived ? withoutVerdict(from) : asJudged(from, "outbound")
    return this.judgeOnceOnline(source, asJudged(to, "inbound"), traffic)
  }

  /** An offline host's flows are blocked for now whatever the rules say, which must not hide that it loses them for good. */
  private judgeOnceOnline(source: Ends, destination: Ends, traffic: Traffic): Judgements {
    const now = [
      this.before.judge(source.before, destination.before, traffic),
      this.after.judge(source.after, destination.after, traffic)
    ] as const
    const hasOfflineEnd = source.before.isOffline || destination.before.isOffline
    if (!hasOfflineEnd || shiftOf(now) === "newlyBlocked") return now
    const later = [
      this.before.judge(online(source.before), online(destination.before), traffic),
      this.after.judge(online(source.after), online(destination.after), traffic)
    ] as const
    return shiftOf(later) === "newlyBlocked" ? later : now
  }
}
