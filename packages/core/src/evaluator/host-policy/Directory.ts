/**
 * Knows, for one compiled policy, which addresses stand on each side of each rule.
 *
 * Every address belongs to the `AddressGroup` of its holder's identity, and every group is listed under the rules that
 * have that identity on one side. When the inventory changes:
 *
 * 1. `follow` compares the new revision's tables with the last one's, which costs only what differs.
 * 2. It asks the evaluator who now holds each address of a changed record, and moves the address to that group.
 * 3. It tells `onChange` of each side of a rule that the address left or joined, so that just those entries are made again.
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
import type { Identity, RulePart } from "../decisions/Identity.js"
import { losesOfflinePeers } from "../meaning/host-state.js"
import { type RuleSide, ruleSides, scopeKey } from "../meaning/scopes.js"

/** The addresses that the workloads of one identity hold. */
class AddressGroup {
  /** Whether each address's holder is offline. */
  private readonly members = new Map<Address, boolean>()
  #sets: Record<"all" | "online" | "offline", AddressSet> | undefined

  constructor(
    readonly identity: Identity,
    readonly number: number
  ) {}

  get sets(): Record<"all" | "online" | "offline", AddressSet> {
    if (this.#sets !== undefined) return this.#sets
    const all = AddressSet.ofAddresses(this.members.keys())
    const absent: Array<Address> = []
    for (const [address, isOffline] of this.members) if (isOffline) absent.push(address)
    const offline = AddressSet.ofAddresses(absent)
    return (this.#sets = { all, online: absent.length === 0 ? all : all.without(offline), offline })
  }

  seenBy({ action }: CompiledRule): AddressSet {
    return losesOfflinePeers(action) ? this.sets.online : this.sets.all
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

export interface GroupPart {
  readonly group: AddressGroup
  readonly part: RulePart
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

/** A list of groups only grows at its end, so a long one is known by its start. Two that start alike share a `Union`. */
const keyGroups = 64

/** The rules on one side of which an address stands exactly as before, although it has passed to another identity. */
const unmoved = (from: Identity, to: Identity, side: RuleSide): ReadonlySet<CompiledRule> => {
  const isPlain = ({ traits }: Identity): boolean => traits.bindings.length === 0
  if (!isPlain(from) || !isPlain(to) || from.traits.isWindows !== to.traits.isWindows) return new Set()
  const scopes = new Map(from.partsOn(side).map(({ rule, labels }) => [rule, scopeKey(rule, labels)]))
  return new Set(
    to.partsOn(side).flatMap(({ rule, labels }) => (scopes.get(rule) === scopeKey(rule, labels) ? rule : []))
  )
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
  private readonly sides: Record<RuleSide, Map<CompiledRule, Array<GroupPart>>> = {
    providers: new Map(),
    consumers: new Map()
  }
  /** Many rules have the same groups on one side, and share their addresses for as long as no group changes. */
  private readonly unions = new Map<string, Union>()
  private readonly windowsRules: ReadonlyArray<CompiledRule>
  #windows: AddressSet | undefined

  /** `onChange` is told of each side of a rule whose addresses are no longer what they were. */
  constructor(
    rules: ReadonlyArray<CompiledRule>,
    private readonly onChange: (rule: CompiledRule, side: RuleSide) => void
  ) {
    this.windowsRules = rules.filter(opensWindowsRemotely)
  }

  /** Those on one side of a rule whose own addresses their peers are given. */
  membersOf(rule: CompiledRule, side: RuleSide): ReadonlyArray<GroupPart> {
    return this.sides[side].get(rule) ?? []
  }

  /** The addresses of some members, as a rule sees them. */
  addressesOf(members: ReadonlyArray<Pick<GroupPart, "group">>, rule: CompiledRule): AddressSet {
    const numbers = members.slice(0, keyGroups).map(({ group }) => group.number)
    const union = ensure(this.unions, `${losesOfflinePeers(rule.action)} ${numbers.join()}`, () => new Union())
    return union.of(new Set(members.map(({ group }) => group.seenBy(rule))))
  }

  /** The addresses of some members that a rule has lost, because their holders are offline. */
  withdrawnFrom(members: ReadonlyArray<Pick<GroupPart, "group">>, { action }: CompiledRule): AddressSet {
    if (!losesOfflinePeers(action)) return AddressSet.empty
    const some = members.filter(({ group }) => group.sets.offline.ranges.length > 0)
    return AddressSet.union(some.map(({ group }) => group.sets.offline))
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
    const group = new AddressGroup(identity, this.groups.size)
    this.groups.set(identity, group)
    this.unsorted.push(group)
    for (const side of ruleSides) {
      for (const part of identity.partsOn(side).filter(({ isSeenByPeers }) => isSeenByPeers)) {
        ensure(this.sides[side], part.rule, () => []).push({ group, part })
      }
    }
    return group
  }

  /** A rule from all workloads to all workloads is the same after a relabelling, and working it out again is slow. */
  private markMove(from: Identity, to: Identity): void {
    for (const side of ruleSides) {
      const same = unmoved(from, to, side)
      for (const { rule } of [...from.partsOn(side), ...to.partsOn(side)])
        if (!same.has(rule)) this.onChange(rule, side)
    }
    if (from.traits.isWindows !== to.traits.isWindows) this.markWindows()
  }

  private markAll(group: AddressGroup | undefined): void {
    if (group === undefined || this.marked.has(group)) return
    this.marked.add(group)
    for (const side of ruleSides) for (const { rule } of group.identity.partsOn(side)) this.onChange(rule, side)
    if (group.identity.traits.isWindows) this.markWindows()
  }

  private markWindows(): void {
    this.#windows = undefined
    for (const rule of this.windowsRules) this.onChange(rule, "providers")
  }
}
