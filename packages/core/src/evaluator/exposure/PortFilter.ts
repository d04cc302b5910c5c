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
import type { Appearance, WorkloadClass, WorkloadClasses, Peers } from "../classes/WorkloadClasses.js"
import { holds } from "../decisions/sorted.js"
import { losesOfflinePeers } from "../meaning/host-state.js"
import { canDecide, passes, type RuleAction, ruleActions } from "../meaning/precedence.js"
import { allIpv6 } from "../meaning/restrictions.js"

/** What one rule does to some sources. */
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
type Chain = {
  readonly peers: Peers
  readonly rest: Chain
  readonly length: number
  /** Every so many links, the peers of those links, and what comes after them. */
  readonly block: { readonly peers: ReadonlySet<Peers>; readonly rest: Chain } | null
} | null

/** Thousands of rules may open one port, and a source that is in few of them skips this many links at a time. */
const blockLinks = 64

const extended = (rest: Chain, peers: Peers): Chain => {
  const length = (rest?.length ?? 0) + 1
  if (length % blockLinks !== 0) return { peers, rest, length, block: null }
  const members = new Set([peers])
  let after = rest
  for (; after !== null && after.length > length - blockLinks; after = after.rest) members.add(after.peers)
  return { peers, rest, length, block: { peers: members, rest: after } }
}

const listOf = (chain: Chain): Array<Peers> => {
  const peers: Array<Peers> = []
  for (let link = chain; link !== null; link = link.rest) peers.push(link.peers)
  return peers
}

const matches = (chain: Chain, { identity, zone }: Appearance, isWithdrawn: boolean): boolean => {
  const copies = isWithdrawn ? [] : identity.copiesSeenIn
  const isInFew = copies.length + zone.sets.size < blockLinks / 4
  for (let link = chain; link !== null;) {
    const { peers, block }: NonNullable<Chain> = link
    if (block !== null && isInFew) {
      for (const copy of copies) if (block.peers.has(copy)) return true
      for (const set of zone.sets) if (block.peers.has(set)) return true
      link = block.rest
    } else if (typeof peers === "number" ? !isWithdrawn && holds(identity.copiesSeenIn, peers) : zone.sets.has(peers))
      return true
    else link = link.rest
  }
  return false
}

/** The numbers of the classes whose fate a filter's last clause changes, among the first `seen` that it matches. */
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
    return listOf(this.chains[action]).filter((peers) => typeof peers !== "number")
  }

  with(clause: Clause): PortFilter {
    const { action, peers } = clause
    const next = (this.#next ??= { allow: new Map(), deny: new Map(), override_deny: new Map() })[action]
    return ensure(next, peers, () => {
      const chain = extended(this.chains[action], peers)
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
    const matched = this.classes.among(last.peers)
    if (matched.length === changes.seen) return changes.numbers
    for (const workloadClass of canDecide(last.action, enforcement) ? matched.slice(changes.seen) : []) {
      if (this.admits(workloadClass, enforcement) !== parent.admits(workloadClass, enforcement))
        changes.numbers.push(workloadClass.number)
    }
    changes.seen = matched.length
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
        if (filter.last !== null && typeof filter.last.peers !== "number") clauses.push(filter.last)
      }
      return filter
    }
    const root = climb(this)
    return clauses.reduceRight((filter, clause) => filter.with(clause), root)
  }
}
