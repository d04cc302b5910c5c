/**
 * Counts how much each rule was used by recorded flows, and which of its ports and peers were.
 *
 * A flow uses the rules that settle it at either end, whatever mode or state the hosts are in. So two allows that both match
 * are both used, while a deny that an allow outranks is not.
 */
import { Effect, Stream } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import type { Forbidden, StorageError } from "../../base/errors.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { FlowStore } from "../../base/storage/FlowStore.js"
import type { CompiledRule } from "../../evaluator/decisions/compile.js"
import { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import { matchesInForce } from "../../evaluator/decisions/holders.js"
import { actsAt, basisOf, type End } from "../../evaluator/decisions/matching.js"
import { compileAhead } from "../../evaluator/decisions/Policy.js"
import { PortIndex } from "../../evaluator/decisions/PortIndex.js"
import { type RuleSide, ruleSides } from "../../evaluator/meaning/scopes.js"
import { entriesOf, type Entry, fitsPacket } from "../../evaluator/meaning/traffic.js"
import type { Actor } from "../../records/actors.js"
import type { View } from "../../records/catalog/View.js"
import type { IngressService } from "../../records/services.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { type Flow, type FlowEnd, type TimeWindow, trafficOf } from "../../traffic/model.js"
import { flowsIn } from "../../traffic/read.js"
import { remember } from "../../traffic/remember.js"
import { endIn } from "./flow-ends.js"
import { PeerFinder } from "./PeerFinder.js"
import { type Use, UseCounter } from "./UseCounter.js"

export interface RuleUsage extends Use {
  readonly rule: CompiledRule
  /** One for each entry of each of the rule's services, so a named service may come several times. */
  readonly ports: ReadonlyArray<Use & { readonly service: IngressService; readonly entry: Entry }>
  /** One for each actor of that side but its exclusions. */
  readonly providers: ReadonlyArray<Use & { readonly actor: Actor }>
  readonly consumers: ReadonlyArray<Use & { readonly actor: Actor }>
}

interface PortCount {
  readonly service: IngressService
  readonly entry: Entry
  readonly guard: null
  readonly counter: UseCounter
}

interface Counts {
  readonly whole: UseCounter
  readonly ports: PortIndex<PortCount>
  readonly peers: Readonly<Record<RuleSide, PeerFinder<UseCounter>>>
}

const directions = ["outbound", "inbound"] as const

/** For a caller that reads the flows itself, or leaves some out. The evaluator's outlook should be `intended`. */
export class RuleUsageCounter {
  private readonly counts = new Map<CompiledRule, Counts>()
  private readonly endOf = remember((end: FlowEnd): End => endIn(this.evaluator, end))

  constructor(private readonly evaluator: Evaluator) {}

  add(flow: Flow): void {
    const ends = { consumers: this.endOf(flow.source), providers: this.endOf(flow.destination) }
    const traffic = trafficOf(flow)
    const matches = matchesInForce(ends.consumers, ends.providers, traffic)
    if (matches.length === 0) return
    const used = new Set<CompiledRule>()
    for (const direction of directions) {
      const basis = basisOf(matches, direction)
      for (const match of matches) if (match.rule.action === basis && actsAt(match, direction)) used.add(match.rule)
    }
    for (const rule of used) {
      const { whole, ports, peers } = ensure(this.counts, rule, () => this.noCounts(rule))
      whole.add(flow)
      for (const { entry, counter } of ports.candidates(traffic, [])) if (fitsPacket(entry, traffic)) counter.add(flow)
      for (const side of ruleSides) for (const counter of peers[side].at(ends[side], traffic.fqdn)) counter.add(flow)
    }
  }

  /** Every enabled allow rule, deny rule and boundary, in the order of the policy. */
  *usage(): Paced<Array<RuleUsage>> {
    const all: Array<RuleUsage> = []
    for (const rule of this.evaluator.policy.rules) {
      if (rule.action === "custom") continue
      const { whole, ports, peers } = this.counts.get(rule) ?? this.noCounts(rule)
      const actorsOn = (side: RuleSide): RuleUsage[RuleSide] =>
        peers[side].all.map(([actor, counter]) => ({ actor, ...counter.use }))
      yield void all.push({
        rule,
        ...whole.use,
        ports: ports.all.map(({ service, entry, counter }) => ({ service, entry, ...counter.use })),
        providers: actorsOn("providers"),
        consumers: actorsOn("consumers")
      })
    }
    return all
  }

  private noCounts(rule: CompiledRule): Counts {
    const { view } = this.evaluator
    const { origin } = rule
    const written = origin.kind === "ip_tables_rule" ? undefined : origin.rule
    const ports = (written?.ingressServices ?? []).flatMap((service) =>
      entriesOf(view, [service]).map((entry) => ({ service, entry, guard: null, counter: new UseCounter() }))
    )
    const finder = (side: RuleSide): PeerFinder<UseCounter> =>
      new PeerFinder(view, written?.[side] ?? [], rule[side], () => new UseCounter())
    return {
      whole: new UseCounter(),
      ports: PortIndex.of(ports),
      peers: { providers: finder("providers"), consumers: finder("consumers") }
    }
  }
}

/** How the flows of a window that the caller may see used the rules of a view, be it the draft or the active policy. */
export const ruleUsage = (
  reading: Reading,
  view: View,
  server: ServerFacts,
  window: TimeWindow
): Effect.Effect<Array<RuleUsage>, Forbidden | StorageError, FlowStore> =>
  Effect.gen(function* () {
    yield* compileAhead(view)
    const counter = new RuleUsageCounter(new Evaluator(view, server, "intended"))
    yield* Stream.runForEach(flowsIn(reading, window, { inAnyOrder: true }), (flows) =>
      Effect.sync(() => flows.forEach((flow) => counter.add(flow)))
    )
    return yield* paced(() => counter.usage())
  })
