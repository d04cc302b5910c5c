/**
 * Works out once, for all the workloads that policy cannot tell apart, which rules concern them.
 *
 * A thousand web servers with the same labels get the same rules. An `Identity` stands for them all:
 *
 * 1. `Policy.identityOf` reduces a workload to its `Traits`, and finds the identity that has them.
 * 2. When first asked, the identity finds through `RuleIndex` the groups of rules that have it on each side.
 * 3. Its memberships as a provider give its `offers`, filed by port, each with the number of its copy of the rule.
 * 4. Those as a consumer give `copiesConsumed`, a list of such numbers, and `routes` to providers that are addresses.
 *
 * A connection then matches an offer of its destination whose copy its source consumes, or a route of its source. A
 * relabelled workload simply has another identity, and a provision makes a new `Policy` with new identities.
 */
import type { Capability } from "../../records/agents.js"
import { hasPorts } from "../../records/services.js"
import type { PortOverride, ServiceBinding } from "../../records/virtual-services.js"
import type { WorkloadId } from "../../records/workloads.js"
import { isInScope, type RuleSide } from "../meaning/scopes.js"
import { admits, type LabelSet } from "../meaning/selectors.js"
import type { Entry } from "../meaning/traffic.js"
import type { CompiledRule, CompiledSide } from "./compile.js"
import { type Offer, Offers, type RemoteOffer } from "./Offers.js"
import type { Membership } from "./RuleGroup.js"
import type { RuleIndex } from "./RuleIndex.js"
import { type Sorted, sorted } from "./sorted.js"

/** All that policy can tell about a workload, apart from its addresses and its state. */
export interface Traits {
  /** Only those that make a difference to some rule. */
  readonly labels: LabelSet
  /** Set only for a workload that some rule names. */
  readonly namedAs: WorkloadId | null
  readonly isWindows: boolean
  readonly bindings: ReadonlyArray<Pick<ServiceBinding, "virtualService" | "portOverrides">>
  /** On each side of a rule, those of the policy's needs that the workload's agent does not meet. */
  readonly lacks: Readonly<Record<RuleSide, ReadonlyArray<Capability>>>
}

/** Whether a side takes in the workload as itself. Scopes are tested apart. */
const selects = ({ selector, workloads }: CompiledSide, { labels, namedAs }: Traits): boolean =>
  (selector !== null && admits(selector, labels)) || (namedAs !== null && workloads.has(namedAs))

const overridden = (entry: Entry, overrides: ReadonlyArray<PortOverride>): Array<Entry> => {
  const applying = overrides.filter(
    ({ port, proto }) =>
      hasPorts(entry.proto) &&
      (proto === null || proto === entry.proto) &&
      (port === null || port === entry.ports?.first)
  )
  if (applying.length === 0) return [entry]
  return applying.map(({ newPort, newToPort }) => ({ ...entry, ports: { first: newPort, last: newToPort ?? newPort } }))
}

export class Identity {
  readonly #memberships: Partial<Record<RuleSide, ReadonlyArray<Membership>>> = {}
  #copiesConsumed: Sorted | undefined
  #copiesSeenIn: Sorted | undefined
  #offers: Offers<Offer> | undefined
  #routes: Offers<RemoteOffer> | undefined

  constructor(
    /** As the policy's `Classifier` gives it. */
    readonly name: string,
    readonly traits: Traits,
    private readonly indexes: Readonly<Record<RuleSide, RuleIndex>>
  ) {}

  /** The groups of rules that have these workloads on one side. Providers install theirs inbound, and consumers outbound. */
  membershipsOn(side: RuleSide): ReadonlyArray<Membership> {
    return (this.#memberships[side] ??= this.selectedOn(side).filter(
      ({ group }) => this.lackedFor(group.example, side).length === 0
    ))
  }

  /** What keeps these workloads out of one side of a rule that selects them. */
  lackedFor({ demands }: CompiledRule, side: RuleSide): ReadonlyArray<Capability> {
    return demands?.needs.filter((need) => this.traits.lacks[side].includes(need)) ?? []
  }

  /** The rules that select these workloads on one side, and that they cannot carry out. */
  withheldOn(side: RuleSide): Array<CompiledRule> {
    if (this.traits.lacks[side].length === 0) return []
    return rulesOf(this.selectedOn(side).filter(({ group }) => this.lackedFor(group.example, side).length > 0))
  }

  /** The copies of rules that are installed here outbound. */
  get copiesConsumed(): Sorted {
    return (this.#copiesConsumed ??= copiesIn(this.membershipsOn("consumers")))
  }

  /** Those of them whose providers are given this workload's own addresses. */
  get copiesSeenIn(): Sorted {
    if (this.#copiesSeenIn !== undefined) return this.#copiesSeenIn
    const all = this.membershipsOn("consumers")
    const seen = all.filter(({ isSeenByPeers }) => isSeenByPeers)
    return (this.#copiesSeenIn = seen.length === all.length ? this.copiesConsumed : copiesIn(seen))
  }

  get offers(): Offers<Offer> {
    return (this.#offers ??= Offers.onProviders(this.membershipsOn("providers")))
  }

  get routes(): Offers<RemoteOffer> {
    return (this.#routes ??= Offers.toRemotes(this.membershipsOn("consumers")))
  }

  private selectedOn(side: RuleSide): Array<Membership> {
    const { labels, namedAs, bindings } = this.traits
    const isWindows = side === "providers" && this.traits.isWindows
    const keys = [...labels.values(), ...(namedAs === null ? [] : [namedAs]), ...bindings.map((b) => b.virtualService)]
    const found = new Set<Membership>()
    for (const group of this.indexes[side].candidates(keys)) {
      const rule = group.example
      if (selects(rule[side], this.traits) && isInScope(rule, side, labels)) {
        found.add(group.membership({ labels, isWindows, service: null }))
      }
      for (const binding of bindings) {
        const bound = rule[side].virtualServices.get(binding.virtualService)
        if (bound === undefined || !isInScope(rule, side, bound.labels)) continue
        const entries = bound.entries.flatMap((entry) => overridden(entry, binding.portOverrides))
        const service = { isSeenByPeers: bound.overrides === null, entries }
        found.add(group.membership({ labels: bound.labels, isWindows, service }, JSON.stringify(binding)))
      }
    }
    return [...found]
  }
}

const copiesIn = (memberships: ReadonlyArray<Membership>): Sorted =>
  sorted(memberships.flatMap((each) => each.copies()))

/** The rules of some memberships. Each group's come once. */
export const rulesOf = (memberships: ReadonlyArray<Membership>): Array<CompiledRule> =>
  [...new Set(memberships.map(({ group }) => group))].flatMap(({ rules }) => rules)
