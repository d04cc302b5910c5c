/**
 * Knows, for one compiled policy, which addresses stand on each side of each rule.
 *
 * Every address belongs to the `AddressGroup` of its holder's identity, and every such group is listed under the
 * groups of rules that have that identity on one side. When the inventory changes:
 *
 * 1. `follow` compares the new revision's tables with the last one's, which costs only what differs.
 * 2. It asks the evaluator who now holds each address of a changed record, and moves the address to that group.
 * 3. It tells `onChange` of each membership that the address left or joined, so that just those entries are made again.
 *
 * It can follow to any revision, earlier or later. It holds one entry for each address, and goes with its policy.
 */
import { type Address, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { noServer } from "../../base/runtime/ServerIdentity.js"
import type { View } from "../../records/catalog/View.js"
import { changedContainers } from "../../records/container-addresses.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { workloadKind } from "../../records/workloads.js"
import type { CompiledRule } from "../decisions/compile.js"
import { Evaluator } from "../decisions/Evaluator.js"
import type { Identity } from "../decisions/Identity.js"
import type { Policy } from "../decisions/Policy.js"
import type { Membership, RuleGroup } from "../decisions/RuleGroup.js"
import { ruleSides } from "../meaning/scopes.js"

export type Presence = "all" | "online" | "offline"

/** The addresses that the workloads of one identity hold. */
class AddressGroup {
  /** Whether each address's holder is offline. */
  private readonly members = new Map<Address, boolean>()
  #sets: Record<Presence, AddressSet> | undefined

  constructor(readonly identity: Identity) {}

  get sets(): Record<Presence, AddressSet> {
    if (this.#sets !== undefined) return this.#sets
    const all = AddressSet.ofAddresses(this.members.keys())
    const absent: Array<Address> = []
    for (const [address, isOffline] of this.members) if (isOffline) absent.push(address)
    const offline = AddressSet.ofAddresses(absent)
    return (this.#sets = { all, online: absent.length === 0 ? all : all.without(offline), offline })
  }

  isOffline(address: Address): boolean | undefined {
    return this.members.get(address)
  }

  /** Null takes the address out. */
  set(address: Address, isOffline: boolean | null): void {
    if (isOffline === null) this.members.delete(address)
    else this.members.set(address, isOffline)
    this.#sets = undefined
  }
}

/** The addresses of some groups. No two groups share an address, so one that has changed can be taken out and put back. */
class Union {
  private parts: ReadonlySet<AddressSet> = new Set()
  private whole = AddressSet.empty

  of(parts: ReadonlySet<AddressSet>): AddressSet {
    const gone = [...this.parts].filter((part) => !parts.has(part))
    const come = [...parts].filter((part) => !this.parts.has(part))
    if (gone.length >= this.parts.size / 2) this.whole = AddressSet.union(parts)
    else if (gone.length + come.length > 0) {
      this.whole = AddressSet.union([this.whole.without(AddressSet.union(gone)), ...come])
    }
    this.parts = parts
    return this.whole
  }
}

/** The addresses of the workloads that have one membership. */
class Members {
  readonly groups: Array<AddressGroup> = []
  private readonly unions = { all: new Union(), online: new Union(), offline: new Union() }
  private known: Partial<Record<Presence, AddressSet>> = {}

  addresses(presence: Presence): AddressSet {
    const same = presence === "online" && this.addresses("offline").ranges.length === 0
    if (same) return this.addresses("all")
    return (this.known[presence] ??= this.unions[presence].of(
      new Set(this.groups.map(({ sets }) => sets[presence]).filter(({ ranges }) => ranges.length > 0))
    ))
  }

  forget(): void {
    this.known = {}
  }
}

const opensWindowsRemotely = ({ providers, entries }: CompiledRule): boolean =>
  providers.remotes.some((remote) => (remote.entries ?? entries).some(({ windows }) => windows !== null))

export class Directory {
  private evaluator: Evaluator | undefined
  /** The addresses, as lists of their texts, whose holders must still be looked up in the evaluator's revision. */
  private readonly unsettled: Array<ReadonlyArray<{ readonly address: string }>> = []
  /** The groups whose rules have all been reported as changed on the way to this revision. */
  private readonly marked = new Set<AddressGroup>()
  /** The groups that are new, and whose sets are still to be made. */
  private readonly unsorted: Array<AddressGroup> = []
  private readonly groups = new Map<Identity, AddressGroup>()
  private readonly groupAt = new Map<Address, AddressGroup>()
  private readonly members = new Map<Membership, Members>()
  /** The memberships whose own addresses their peers are given, by group and then by the name of each copy. */
  private readonly byCopy = new Map<RuleGroup, Map<string | null, Array<Membership>>>()
  private readonly windowsGroups: ReadonlySet<RuleGroup>
  #windows: AddressSet | undefined

  /** `onChange` is told of the copies of a group's side whose addresses are no longer what they were. Null is all. */
  constructor(
    { rules, groups }: Policy,
    private readonly onChange: (group: RuleGroup, copyNames: ReadonlyArray<string> | null) => void
  ) {
    this.windowsGroups = new Set(rules.filter(opensWindowsRemotely).map((rule) => groups.of(rule, "providers")))
  }

  /** The memberships of a group that are in some of its copies, or with null in any. */
  membershipsOf(group: RuleGroup, copyNames: ReadonlyArray<string> | null): Array<Membership> {
    const byName = this.byCopy.get(group)
    return [...new Set((copyNames ?? [null]).flatMap((name) => byName?.get(name) ?? []))]
  }

  addressesOf(memberships: ReadonlyArray<Membership>, presence: Presence): AddressSet {
    return AddressSet.union(memberships.map((each) => this.members.get(each)?.addresses(presence) ?? AddressSet.empty))
  }

  /** The addresses of Windows workloads, which alone a Windows service applies to. */
  get windows(): AddressSet {
    return (this.#windows ??= AddressSet.union(
      [...this.groups.values()].flatMap((group) => (group.identity.traits.isWindows ? group.sets.all : []))
    ))
  }

  isAt(view: View): boolean {
    return view.hasTablesOf(this.evaluator?.view) && this.unsettled.length + this.unsorted.length === 0
  }

  /** Several may follow at once, and they share the work. The directory ends at the view that was given last. */
  *follow(view: View): Paced<void> {
    this.aimAt(view)
    while (this.settleOne() || this.sortOne()) yield
  }

  private settleOne(): boolean {
    const next = this.unsettled.pop()
    for (const { address } of next ?? []) this.place(parseAddress(address))
    return next !== undefined
  }

  /** This could be left to the first host that needs the group, but that one may need them all. */
  private sortOne(): boolean {
    return this.unsorted.pop()?.sets !== undefined
  }

  private aimAt(view: View): void {
    const previous = this.evaluator?.view
    if (view.hasTablesOf(previous)) return
    const table = view.table(workloadKind)
    const changed = previous?.table(workloadKind).differences(table) ?? table.values()
    const rebound = previous?.table(serviceBindingKind).differences(view.table(serviceBindingKind)) ?? []
    for (const { addresses } of changed) this.unsettled.push(addresses)
    for (const { addresses } of changedContainers(previous, view)) this.unsettled.push(addresses)
    for (const { workload } of rebound) this.unsettled.push(table.get(workload ?? "")?.addresses ?? [])
    this.evaluator = new Evaluator(view.alone, noServer, "released")
    this.marked.clear()
  }

  private place(address: Address | undefined): void {
    if (address === undefined || this.evaluator === undefined) return
    const { identity, isOffline } = this.evaluator.endOf(address)
    const [from, to] = [this.groupAt.get(address), identity === null ? undefined : this.groupOf(identity)]
    const isSameState = from?.isOffline(address) === isOffline
    if (from === to && (to === undefined || isSameState)) return
    from?.set(address, null)
    to?.set(address, isOffline)
    if (to === undefined) this.groupAt.delete(address)
    else this.groupAt.set(address, to)
    if (from !== undefined && to !== undefined && isSameState) this.markMove(from.identity, to.identity)
    else for (const group of [from, to]) this.markAll(group)
  }

  private groupOf(identity: Identity): AddressGroup {
    const known = this.groups.get(identity)
    if (known !== undefined) return known
    const group = new AddressGroup(identity)
    this.groups.set(identity, group)
    this.unsorted.push(group)
    for (const membership of seenMemberships(identity)) {
      ensure(this.members, membership, () => this.list(membership)).groups.push(group)
    }
    return group
  }

  private list(membership: Membership): Members {
    const byName = ensure(this.byCopy, membership.group, () => new Map<string | null, Array<Membership>>())
    for (const name of [null, ...membership.copyNames]) ensure(byName, name, () => []).push(membership)
    return new Members()
  }

  /** A rule from all workloads to all workloads is the same after a relabelling, and working it out again is slow. */
  private markMove(from: Identity, to: Identity): void {
    const [left, joined] = [new Set(seenMemberships(from)), new Set(seenMemberships(to))]
    for (const membership of [...left, ...joined]) {
      if (!left.has(membership) || !joined.has(membership)) this.mark(membership)
    }
    if (from.traits.isWindows !== to.traits.isWindows) this.markWindows()
  }

  private markAll(group: AddressGroup | undefined): void {
    if (group === undefined || this.marked.has(group)) return
    this.marked.add(group)
    for (const membership of seenMemberships(group.identity)) this.mark(membership)
    if (group.identity.traits.isWindows) this.markWindows()
  }

  private mark(membership: Membership): void {
    this.members.get(membership)?.forget()
    this.onChange(membership.group, membership.copyNames)
  }

  private markWindows(): void {
    this.#windows = undefined
    for (const group of this.windowsGroups) this.onChange(group, null)
  }
}

const seenMemberships = (identity: Identity): Array<Membership> =>
  ruleSides.flatMap((side) => identity.membershipsOn(side)).filter(({ isSeenByPeers }) => isSeenByPeers)
