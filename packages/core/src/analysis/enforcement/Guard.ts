/**
 * Judges, host by host, whether a stricter mode is safe under the active policy.
 *
 * All the hosts are supposed to have the mode, and recorded flows are replayed as in a preview. A lost flow is held against
 * each host that would itself block it, inbound or outbound. A host's rules do not depend on the modes of its peers, so what
 * is found for one host holds whichever of the others change with it. Every host counts as online and released, since a
 * rule that allows an absent peer's traffic will do so again when it is back. For the same reason, what is blocked only by a
 * mode on trial counts as getting through.
 */
import { Array as Arr, Effect } from "effect"
import type { StorageError } from "../../base/errors.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { FlowStore } from "../../base/storage/FlowStore.js"
import { Evaluator, type Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { preparePolicy } from "../../evaluator/decisions/Policy.js"
import type { Direction, Traffic } from "../../evaluator/meaning/traffic.js"
import { isManaged } from "../../inventory/agents/transitions.js"
import type { Edit } from "../../records/catalog/Table.js"
import type { View } from "../../records/catalog/View.js"
import { protocols } from "../../records/services.js"
import {
  type EnforcementMode,
  type Managed,
  revertingIndex,
  type Workload,
  type WorkloadId,
  workloadKind
} from "../../records/workloads.js"
import { gapsIn } from "../../traffic/gaps.js"
import type { Flow, TimeWindow } from "../../traffic/model.js"
import { remember } from "../../traffic/remember.js"
import { acceptanceFinder, type FindAcceptance } from "../preview/acceptance.js"
import { EvidenceCounter, type HostEvidence } from "../preview/evidence.js"
import { Replay } from "../preview/Replay.js"
import { strictness } from "../preview/tightening.js"
import { isManagement, ManagementAccess, managementPortsOf, type WayIn } from "./ManagementAccess.js"
import type { Objection } from "./model.js"
import { evidenceObjections, stateObjections, trafficObjections } from "./objections.js"

export interface Loss {
  readonly direction: Direction
  readonly peer: End
  readonly traffic: Traffic
  readonly isManagement: boolean
  /** Whether the caller may see its flows. */
  readonly isVisible: boolean
  /** Both ends may report one connection, so the two sums are not added up. */
  readonly connections: Record<Direction, number>
  lastSeconds: number
}

export interface Finding {
  readonly objections: ReadonlyArray<Objection>
  readonly evidence: HostEvidence
  readonly losses: ReadonlyArray<Loss>
  /** The workloads by which the host can still be managed. The finding rests on them too. */
  readonly wayIn: WayIn
}

export interface GuardTerms {
  readonly mode: EnforcementMode
  /** It must not end in the future. */
  readonly window: TimeWindow
  readonly minHours: number
  /** Whether the caller may see a flow. The others count all the same. */
  readonly isVisible: (flow: Flow) => boolean
}

/** How many losses are kept for each host, of management access and of other traffic. */
const mostLosses = 5

export const tightens = ({ enforcementMode }: Workload, mode: EnforcementMode): boolean =>
  strictness[mode] > strictness[enforcementMode]

/** The active policy over an inventory in which some hosts have a mode in force, whatever state their agents are in. */
export const withMode = (view: View, hosts: ReadonlyArray<Managed>, mode: EnforcementMode): Paced<View> =>
  supposing(view, hosts, (host) => ({
    ...host,
    agent: { ...host.agent, status: "active", hasNoPolicy: false },
    enforcementMode: mode
  }))

/** The active policy as it will be if no trial of a stricter mode is confirmed. */
const withoutTrials = (view: View): Paced<View> => {
  const onTrial = [...view.table(workloadKind).find(revertingIndex)].filter(isManaged)
  return supposing(view, onTrial, (host) => {
    const former = host.pendingRevert?.mode ?? host.enforcementMode
    return tightens(host, former) ? host : { ...host, enforcementMode: former }
  })
}

function* supposing(view: View, hosts: ReadonlyArray<Managed>, change: (host: Managed) => Workload): Paced<View> {
  if (hosts.length === 0) return view.provisioned
  let table = view.table(workloadKind)
  for (const batch of Arr.chunksOf(hosts, 256)) {
    const edits = batch.map((host): Edit<Workload> => [host.id, table.rowFor(change(host))])
    yield void (table = table.with(edits))
  }
  return view.provisioned.supposing(workloadKind, table)
}

const anybody: End = { workload: null, identity: null, address: null, mode: null, isOffline: false }

export class Guard {
  private readonly losses: ReadonlyMap<WorkloadId, Array<Loss>>
  private readonly replay: Replay
  private readonly counter: EvidenceCounter
  private readonly findAcceptance: FindAcceptance

  private constructor(
    private readonly view: View,
    private readonly hosts: ReadonlyArray<Managed>,
    private readonly terms: GuardTerms,
    private readonly before: Evaluator,
    private readonly after: Evaluator
  ) {
    this.losses = new Map(hosts.map(({ id }) => [id, []]))
    this.findAcceptance = acceptanceFinder(view)
    this.replay = new Replay(before, after, this.findAcceptance, undefined, (flow, judged) => this.lose(flow, judged))
    const tightened = hosts.map((workload) => ({
      workload,
      losesAllowed: false,
      deniesNewNames: false,
      stopsRouting: false,
      changesCustomRules: false
    }))
    this.counter = new EvidenceCounter(view, terms.window, tightened)
  }

  /** The mode must tighten each of the hosts. */
  static *of(view: View, server: ServerFacts, hosts: ReadonlyArray<Managed>, terms: GuardTerms): Paced<Guard> {
    const [before, after] = [yield* withoutTrials(view), yield* withMode(view, hosts, terms.mode)]
    yield* preparePolicy(before)
    yield* preparePolicy(after)
    const evaluatorOf = (supposed: View): Evaluator => new Evaluator(supposed, server, "intended")
    return new Guard(view, hosts, terms, evaluatorOf(before), evaluatorOf(after))
  }

  /** Says whether the flow concerns one of the hosts. */
  add(flow: Flow): boolean {
    const isAtHost = ({ workload }: Flow["source"]): boolean => workload !== null && this.losses.has(workload.id)
    if (!isAtHost(flow.source) && !isAtHost(flow.destination)) return false
    this.replay.add(flow)
    this.counter.add(flow)
    return true
  }

  /** Once all flows are added. */
  findings(): Effect.Effect<ReadonlyMap<WorkloadId, Finding>, StorageError, FlowStore> {
    return Effect.gen(this, function* () {
      yield* paced(() => this.replay.finish())
      const gaps = yield* gapsIn(this.view, this.terms.window, (id) => this.counter.has(id))
      const { hosts } = yield* paced(() => this.counter.evidence(gaps, Infinity))
      return yield* paced(() => this.weigh(hosts))
    })
  }

  private *weigh(all: ReadonlyArray<HostEvidence>): Paced<Map<WorkloadId, Finding>> {
    const findings = new Map<WorkloadId, Finding>()
    if (all.length === 0) return findings
    const evidenceOf = new Map(all.map((evidence) => [evidence.workload.id, evidence]))
    const hasConsole = remember((host: Workload) => this.needsNoLogin(host))
    const then = yield* ManagementAccess.of(this.before, hasConsole)
    const now = yield* ManagementAccess.of(this.after, hasConsole)
    for (const host of this.hosts) {
      const [evidence, losses] = [evidenceOf.get(host.id), this.losses.get(host.id) ?? []]
      const [former, supposed] = [this.before, this.after].map(({ view }) => view.table(workloadKind).live(host.id))
      if (!evidence || !former || !supposed) throw new Error(`The host ${host.id} was not weighed`)
      const wayIn = yield* now.wayInto(supposed)
      const isShutOut = wayIn === undefined && !hasConsole(host) && (yield* then.wayInto(former)) !== undefined
      const objections = [
        ...stateObjections(this.view, host),
        ...evidenceObjections(evidence, this.terms.minHours),
        ...trafficObjections({
          losesManagement: losses.some((loss) => loss.isManagement),
          losesOther: losses.some((loss) => !loss.isManagement),
          closedPorts: isShutOut ? managementPortsOf(host) : []
        })
      ]
      yield void findings.set(host.id, { objections, evidence, losses, wayIn: wayIn ?? [] })
    }
    return findings
  }

  /** An operator says so by accepting that its management ports are blocked for every source. */
  private needsNoLogin(host: Workload): boolean {
    return managementPortsOf(host).every((port) =>
      this.after.endsOf(host.id).some((end) => this.findAcceptance(anybody, end, { proto: protocols.tcp, port }))
    )
  }

  private lose(flow: Flow, { source, destination, traffic, ...verdicts }: Judgement): void {
    const isVisible = this.terms.isVisible(flow)
    const ends = [["outbound", source, destination] as const, ["inbound", destination, source] as const]
    for (const [direction, own, peer] of ends) {
      const losses = own.workload && verdicts[direction] === "blocked" ? this.losses.get(own.workload.id) : undefined
      if (losses === undefined) continue
      let loss = losses.find(
        (known) =>
          known.isVisible === isVisible &&
          known.direction === direction &&
          known.peer.address === peer.address &&
          known.traffic.proto === traffic.proto &&
          known.traffic.port === traffic.port
      )
      if (loss === undefined) {
        const kind = isManagement(traffic, destination.workload)
        const alike = losses.filter((known) => known.isManagement === kind && known.isVisible === isVisible)
        if (alike.length >= mostLosses) continue
        loss = {
          direction,
          peer,
          traffic,
          isManagement: kind,
          isVisible,
          connections: { inbound: 0, outbound: 0 },
          lastSeconds: 0
        }
        losses.push(loss)
      }
      loss.connections[flow.traits.direction] += flow.connections
      loss.lastSeconds = Math.max(loss.lastSeconds, flow.lastSeconds)
    }
  }
}
