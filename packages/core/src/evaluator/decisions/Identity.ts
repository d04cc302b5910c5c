/**
 * Works out once, for all the workloads that policy cannot tell apart, which rules concern them.
 *
 * A thousand web servers with the same labels get the same rules. An `Identity` stands for them all:
 *
 * 1. `Policy.identityOf` reduces a workload to its `Traits`, and finds the identity that has them.
 * 2. When first asked, the identity collects from `RuleIndex` the rules that have it on each side. Each is a `RulePart`.
 * 3. Its parts as a provider become `offers`, filed by port, each with the number of its copy of the rule.
 * 4. Its parts as a consumer become `copiesConsumed`, a list of such numbers, and `routes` to providers that are addresses.
 *
 * A connection then matches an offer of its destination whose copy its source consumes, or a route of its source. A
 * relabelled workload simply has another identity, and a provision makes a new `Policy` with new identities.
 */
import type { Capability } from "../../records/agents.js"
import { hasPorts } from "../../records/services.js"
import type { PortOverride, ServiceBinding } from "../../records/virtual-services.js"
import type { WorkloadId } from "../../records/workloads.js"
import { isInScope, type RuleSide, shareCopy } from "../meaning/scopes.js"
import { admits, type LabelSet } from "../meaning/selectors.js"
import { appliesTo, type Entry } from "../meaning/traffic.js"
import type { CompiledRule, Remote, CompiledSide } from "./compile.js"
import type { Copies } from "./Copies.js"
import { PortIndex } from "./PortIndex.js"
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

/** One way in which a workload is on a side of a rule: as itself, or as the host of a virtual service. */
export interface RulePart {
  readonly rule: CompiledRule
  /** The labels that the rule's scopes test. */
  readonly labels: LabelSet
  /** False when peers are given a virtual service's override addresses in the place of this workload's. */
  readonly isSeenByPeers: boolean
  readonly entries: ReadonlyArray<Entry>
}

/** One entry that one copy of a rule opens or closes on a provider. */
export interface Offer extends Omit<RulePart, "entries"> {
  readonly entry: Entry
  readonly copy: number
  /** The copy that a source must consume. It is null when the rule also has consumers that it matches by address. */
  readonly guard: number | null
}

/** One entry that a rule opens or closes from a consumer to an address. */
export interface RemoteOffer {
  readonly rule: CompiledRule
  readonly remote: Remote
  readonly entry: Entry
  readonly guard: null
}

export interface Indexes {
  readonly copies: Copies
  readonly providers: RuleIndex
  readonly consumers: RuleIndex
  /** The consumers of only those rules that have an address among their providers. */
  readonly consumersOfRemotes: RuleIndex
}

/** Whether a side takes in the workload as itself. Scopes are tested apart. */
const selects = ({ selector, workloads }: CompiledSide, { labels, namedAs }: Traits): boolean =>
  (selector !== null && admits(selector, labels)) || (namedAs !== null && workloads.has(namedAs))

/** The providers of a rule that are known by address, and that a consumer with these labels may use. */
export const remotesReached = (rule: CompiledRule, consumer: LabelSet): Array<Remote> =>
  rule.providers.remotes.filter(
    ({ labels }) => labels === null || (isInScope(rule, "providers", labels) && shareCopy(rule, consumer, labels))
  )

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
  readonly #parts: Partial<Record<RuleSide, ReadonlyArray<RulePart>>> = {}
  #copiesConsumed: Sorted | undefined
  #copiesSeenIn: Sorted | undefined
  #offers: PortIndex<Offer> | undefined
  #routes: PortIndex<RemoteOffer> | undefined

  constructor(
    readonly traits: Traits,
    private readonly indexes: Indexes
  ) {}

  /** The rules that have these workloads on one side. Providers install theirs inbound, and consumers outbound. */
  partsOn(side: RuleSide): ReadonlyArray<RulePart> {
    return (this.#parts[side] ??= this.partsIn(this.indexes[side], side))
  }

  /** What keeps these workloads out of one side of a rule that selects them. */
  lackedFor({ demands }: CompiledRule, side: RuleSide): ReadonlyArray<Capability> {
    return demands?.needs.filter((need) => this.traits.lacks[side].includes(need)) ?? []
  }

  /** The rules that select these workloads on one side, and that they cannot carry out. */
  withheldOn(side: RuleSide): Array<CompiledRule> {
    if (this.traits.lacks[side].length === 0) return []
    const selecting = new Set(this.selectedIn(this.indexes[side], side).map(({ rule }) => rule))
    return [...selecting].filter((rule) => this.lackedFor(rule, side).length > 0)
  }

  /** The copies of rules that are installed here outbound. */
  get copiesConsumed(): Sorted {
    return (this.#copiesConsumed ??= this.copiesOf(this.partsOn("consumers")))
  }

  /** Those of them whose providers are given this workload's own addresses. */
  get copiesSeenIn(): Sorted {
    if (this.#copiesSeenIn !== undefined) return this.#copiesSeenIn
    const parts = this.partsOn("consumers")
    const seen = parts.filter(({ isSeenByPeers }) => isSeenByPeers)
    return (this.#copiesSeenIn = seen.length === parts.length ? this.copiesConsumed : this.copiesOf(seen))
  }

  get offers(): PortIndex<Offer> {
    return (this.#offers ??= PortIndex.of(this.partsOn("providers").flatMap((part) => this.offersOf(part))))
  }

  get routes(): PortIndex<RemoteOffer> {
    return (this.#routes ??= PortIndex.of(
      this.partsIn(this.indexes.consumersOfRemotes, "consumers").flatMap(({ rule, labels }) =>
        remotesReached(rule, labels).flatMap((remote) =>
          (remote.entries ?? rule.entries).map((entry) => ({ rule, remote, entry, guard: null }))
        )
      )
    ))
  }

  private copiesOf(parts: ReadonlyArray<RulePart>): Sorted {
    return sorted(parts.flatMap(({ rule, labels }) => this.indexes.copies.of(rule, labels)))
  }

  private offersOf({ rule, labels, isSeenByPeers, entries }: RulePart): Array<Offer> {
    const offers: Array<Offer> = []
    for (const copy of this.indexes.copies.of(rule, labels)) {
      const guard = rule.consumers.remotes.length === 0 ? copy : null
      for (const entry of entries) {
        if (appliesTo(entry, this.traits.isWindows)) offers.push({ rule, labels, isSeenByPeers, entry, copy, guard })
      }
    }
    return offers
  }

  private partsIn(index: RuleIndex, side: RuleSide): Array<RulePart> {
    const parts = this.selectedIn(index, side)
    if (this.traits.lacks[side].length === 0) return parts
    return parts.filter(({ rule }) => this.lackedFor(rule, side).length === 0)
  }

  private selectedIn(index: RuleIndex, side: RuleSide): Array<RulePart> {
    const { labels, namedAs, bindings } = this.traits
    const keys = [...labels.values(), ...(namedAs === null ? [] : [namedAs]), ...bindings.map((b) => b.virtualService)]
    const parts: Array<RulePart> = []
    for (const rule of index.candidates(keys)) {
      if (selects(rule[side], this.traits) && isInScope(rule, side, labels)) {
        parts.push({ rule, labels, isSeenByPeers: true, entries: rule.entries })
      }
      for (const { virtualService, portOverrides } of bindings) {
        const service = rule[side].virtualServices.get(virtualService)
        if (service === undefined || !isInScope(rule, side, service.labels)) continue
        const entries =
          side === "consumers" ? rule.entries : service.entries.flatMap((entry) => overridden(entry, portOverrides))
        parts.push({ rule, labels: service.labels, isSeenByPeers: service.overrides === null, entries })
      }
    }
    return parts
  }
}
