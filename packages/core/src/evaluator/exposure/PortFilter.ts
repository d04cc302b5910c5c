/**
 * Who gets in at one port of a host: the clauses of the rules that are installed inbound for that port.
 *
 * Most hosts share their broad rules, such as "the jump hosts may reach everything", and add a few of their own. So filters
 * form a tree, in which each adds one clause to its parent, and the broadest clauses come first. The number of workloads
 * that a filter admits is its parent's, plus or minus the classes whose fate its last clause changes. The costly part of
 * the count is therefore done once, for all the hosts below it.
 */
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import {
  type Appearance,
  isAmong,
  type Peers,
  type WorkloadClass,
  type WorkloadClasses
} from "../classes/WorkloadClasses.js"
import { losesOfflinePeers } from "../meaning/host-state.js"
import { canDecide, passes, type RuleAction, ruleActions } from "../meaning/precedence.js"
import { allIpv6 } from "../meaning/restrictions.js"

/** What one rule, or many with one action, do to some sources. */
export interface Clause {
  readonly action: RuleAction
  readonly peers: Peers
}

/** The modes in which a host blocks anything. */
export type EnforcingMode = "selective" | "full"

/** The actions that can make a difference in a mode, strongest first. It is worked out once, since every score asks. */
const planFor = (mode: EnforcingMode) => ({
  steps: ruleActions
    .map((action, rank) => ({ action, rank, admits: passes(action, mode), losesOffline: losesOfflinePeers(action) }))
    .filter(({ action }) => canDecide(action, mode)),
  admitsOthers: passes("nothing", mode)
})
type Plan = ReturnType<typeof planFor>

const [selective, full] = [planFor("selective"), planFor("full")]
const planOf = (mode: EnforcingMode): Plan => (mode === "full" ? full : selective)

/** A list that shares its tail with the one it extends. */
type Chain = { readonly peers: Peers; readonly rest: Chain } | null

const listOf = (chain: Chain): Array<Peers> => {
  const peers: Array<Peers> = []
  for (let link = chain; link !== null; link = link.rest) peers.push(link.peers)
  return peers
}

const matches = (chain: Chain, source: Appearance, isWithdrawn: boolean): boolean => {
  for (let link = chain; link !== null; link = link.rest) {
    if (isAmong(link.peers, source) && (!isWithdrawn || link.peers instanceof AddressSet)) return true
  }
  return false
}

/** The numbers of the classes whose fate a filter's last clause changes, among the first `seen` of all classes. */
interface Changes {
  seen: number
  readonly numbers: Array<number>
}

export class PortFilter {
  /** What the last clause does to the count of each class whose fate it changes. */
  readonly sign: 1 | -1
  /** The chains in the order of `ruleActions`. */
  private readonly ranked: ReadonlyArray<Chain>
  #next: Record<RuleAction, Map<Peers, PortFilter>> | undefined
  #changes: Map<EnforcingMode, Changes> | undefined
  #addresses: Map<EnforcingMode, AddressSet> | undefined

  private constructor(
    private readonly classes: WorkloadClasses,
    readonly parent: PortFilter | null,
    readonly last: Clause | null,
    private readonly chains: Readonly<Record<RuleAction, Chain>>
  ) {
    this.sign = last !== null && passes(last.action, "full") ? 1 : -1
    this.ranked = ruleActions.map((action) => chains[action])
  }

  static empty(classes: WorkloadClasses): PortFilter {
    return new PortFilter(classes, null, null, { allow: null, deny: null, override_deny: null })
  }

  get hasAllow(): boolean {
    return this.chains.allow !== null
  }

  /** The block of IPv6 is the first clause of every filter, and is no deny of this port. */
  get hasDeny(): boolean {
    const { deny, override_deny: override } = this.chains
    return deny !== null || (override !== null && override.peers !== allIpv6)
  }

  /** The sets of addresses that the clauses of one action name. */
  addressSets(action: RuleAction): Array<AddressSet> {
    return listOf(this.chains[action]).filter((peers) => peers instanceof AddressSet)
  }

  /** Whether it has been extended by this clause before. */
  leadsTo({ action, peers }: Clause): boolean {
    return this.#next?.[action].has(peers) ?? false
  }

  with(clause: Clause): PortFilter {
    const { action, peers } = clause
    const next = (this.#next ??= { allow: new Map(), deny: new Map(), override_deny: new Map() })[action]
    return ensure(next, peers, () => {
      const chain = { peers, rest: this.chains[action] }
      return new PortFilter(this.classes, this, clause, { ...this.chains, [action]: chain })
    })
  }

  /** Whether the class gets in from at least one of its addresses. */
  admits({ appearances }: WorkloadClass, mode: EnforcingMode): boolean {
    for (const source of appearances) if (this.admitsFrom(source, planOf(mode))) return true
    return false
  }

  /** The numbers of the classes that the last clause lets in, if it is an allow, or else shuts out. */
  changedClasses(enforcement: EnforcingMode): ReadonlyArray<number> {
    const { parent, last } = this
    if (parent === null || last === null) return []
    const changes = ensure((this.#changes ??= new Map<EnforcingMode, Changes>()), enforcement, () => ({
      seen: 0,
      numbers: []
    }))
    const { length } = this.classes.all
    if (length === changes.seen) return changes.numbers
    for (const workloadClass of canDecide(last.action, enforcement)
      ? this.classes.among(last.peers, changes.seen)
      : []) {
      if (this.admits(workloadClass, enforcement) !== parent.admits(workloadClass, enforcement))
        changes.numbers.push(workloadClass.number)
    }
    changes.seen = length
    return changes.numbers
  }

  /** The addresses that get in when no workload holds them. */
  admittedAddresses(enforcement: EnforcingMode): AddressSet {
    return ensure((this.#addresses ??= new Map<EnforcingMode, AddressSet>()), enforcement, () => {
      const shared = this.withoutWorkloadClauses()
      return shared === this ? this.combineAddresses(enforcement) : shared.admittedAddresses(enforcement)
    })
  }

  private admitsFrom(source: Appearance, { steps, admitsOthers }: Plan): boolean {
    for (const { rank, admits, losesOffline } of steps) {
      if (matches(this.ranked[rank] ?? null, source, losesOffline && source.isOffline)) return admits
    }
    return admitsOthers
  }

  private combineAddresses(enforcement: EnforcingMode): AddressSet {
    const { steps, admitsOthers } = planOf(enforcement)
    return steps.reduceRight(
      (admitted, { action, admits }) =>
        admits
          ? AddressSet.union([admitted, ...this.addressSets(action)])
          : admitted.without(AddressSet.union(this.addressSets(action))),
      admitsOthers ? AddressSet.everywhere : AddressSet.empty
    )
  }

  /** Many filters differ only in the workloads that they name, and the sets of addresses are combined once for them all. */
  private withoutWorkloadClauses(): PortFilter {
    const clauses: Array<Clause> = []
    const climb = (from: PortFilter): PortFilter => {
      let filter = from
      for (; filter.parent !== null; filter = filter.parent) {
        if (filter.last?.peers instanceof AddressSet) clauses.push(filter.last)
      }
      return filter
    }
    const root = climb(this)
    return clauses.reduceRight((filter, clause) => filter.with(clause), root)
  }
}
