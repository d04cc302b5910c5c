import { ensure } from "../../base/runtime/ensure.js"
import { Numbering } from "../../evaluator/classes/Numbering.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import { type End, occupantOf } from "../../evaluator/decisions/matching.js"
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import { type Label, labelsOf } from "../../records/labels.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Flow } from "../../traffic/model.js"
import { remember } from "../../traffic/remember.js"
import { formatSeconds } from "../../traffic/time.js"
import { type NamedEnd, type NamedRule, rulesBehind, showEnd, showRule } from "../decisions/names.js"
import type { Acceptance, AcceptanceId } from "./acceptance.js"
import { acceptances } from "./Acceptances.js"

export interface Ruling {
  readonly decision: Verdict
  /** The rules that settle it. There are none where it is blocked only because nothing allows it. */
  readonly rules: ReadonlyArray<NamedRule>
}

/** The flows between two sets of labels, on one port, that the same rules change in the same way. */
export interface FlowGroup {
  /** As they would be after the change. Null stands for addresses that belong to no workload. */
  readonly sourceLabels: ReadonlyArray<Label> | null
  readonly destinationLabels: ReadonlyArray<Label> | null
  readonly proto: number
  readonly port: number | null
  readonly flows: number
  readonly connections: number
  readonly lastSeen: string
  readonly before: Ruling
  readonly after: Ruling
  /** The ends of the flow that was seen last. */
  readonly example: { readonly source: NamedEnd; readonly destination: NamedEnd }
  /** In the list of accepted flows, what accepts them. The reason is null for a caller who may not read it. */
  readonly acceptance?: { readonly id: AcceptanceId; readonly reason: string | null }
}

export interface FlowChanges {
  readonly flows: number
  /** It stops at 100,000. The flows of further groups, which were seen longest ago, are only counted. */
  readonly numGroups: number
  /** Those with the most connections come first. */
  readonly groups: ReadonlyArray<FlowGroup>
}

export type Judgements = readonly [before: Judgement, after: Judgement]

interface Tally {
  /** Those of the flow that was seen last. */
  judgements: Judgements
  lastSeconds: number
  readonly rules: readonly [before: ReadonlyArray<CompiledRule>, after: ReadonlyArray<CompiledRule>]
  readonly acceptance: Acceptance | undefined
  flows: number
  /** Two agents each report the connection between them, so the reports of the two directions are not added up. */
  readonly connections: { inbound: number; outbound: number }
}

const connectionsOf = ({ connections }: Tally): number => Math.max(connections.inbound, connections.outbound)

/** One list of a preview: flows whose decision a change alters in one way, counted and grouped. */
export class FlowGroups {
  private flows = 0
  private readonly tallies = new Map<string, Tally>()
  private readonly ruleNumbers = new Numbering<CompiledRule>()
  private readonly labelSets = new Numbering<string | undefined>()
  private readonly labelSetOf = remember((end: End) => this.labelSets.of(occupantOf(end)?.labels.toSorted().join()))

  constructor(
    private readonly before: Evaluator,
    private readonly after: Evaluator,
    private readonly mostGroups: number
  ) {}

  add(flow: Flow, judgements: Judgements, acceptance?: Acceptance): void {
    this.flows++
    const [before, after] = judgements
    const rules = [rulesBehind(this.before, before), rulesBehind(this.after, after)] as const
    const [was, is] = rules.map((deciding) => deciding.map((rule) => this.ruleNumbers.of(rule)).join())
    const ends = `${this.labelSetOf(after.source)}|${this.labelSetOf(after.destination)}`
    const { proto, port } = after.traffic
    const key = `${ends}|${proto}|${port}|${before.decision}|${after.decision}|${was}|${is}|${acceptance?.id}`
    if (this.tallies.size >= this.mostGroups && !this.tallies.has(key)) return
    const { lastSeconds } = flow
    const tally = ensure(this.tallies, key, (): Tally => {
      return { judgements, lastSeconds, rules, acceptance, flows: 0, connections: { inbound: 0, outbound: 0 } }
    })
    if (lastSeconds > tally.lastSeconds) Object.assign(tally, { judgements, lastSeconds })
    tally.flows++
    tally.connections[flow.traits.direction] += flow.connections
  }

  changes(reading: Reading, limit: number): FlowChanges {
    const tallies = [...this.tallies.values()]
    const labels = (end: End): Array<Label> | null => {
      const occupant = occupantOf(end)
      return occupant && labelsOf(reading.view, occupant.labels)
    }
    const groupOf = (tally: Tally): FlowGroup => {
      const {
        judgements: [before, after],
        acceptance
      } = tally
      return {
        sourceLabels: labels(after.source),
        destinationLabels: labels(after.destination),
        proto: after.traffic.proto,
        port: after.traffic.port ?? null,
        flows: tally.flows,
        connections: connectionsOf(tally),
        lastSeen: formatSeconds(tally.lastSeconds),
        before: { decision: before.decision, rules: tally.rules[0].map((rule) => showRule(reading, rule)) },
        after: { decision: after.decision, rules: tally.rules[1].map((rule) => showRule(reading, rule)) },
        example: { source: showEnd(reading, before.source), destination: showEnd(reading, before.destination) },
        ...(acceptance && {
          acceptance: {
            id: acceptance.id,
            reason: acceptances.may(reading, "read", acceptance) ? acceptance.reason : null
          }
        })
      }
    }
    return {
      flows: this.flows,
      numGroups: tallies.length,
      groups: tallies
        .sort((a, b) => connectionsOf(b) - connectionsOf(a))
        .slice(0, limit)
        .map(groupOf)
    }
  }
}
