/**
 * Knows, for one compiled policy, which addresses stand on each side of each rule.
 *
 * Each group of the `AddressBook` is listed under the groups of rules that have its identity on one side. When the
 * inventory changes:
 *
 * 1. `follow` brings the book to the new revision, which costs only what differs. It may be an earlier or a later one.
 * 2. It tells `onChange` of each membership that an address left or joined, so that just those entries are made again.
 *
 * After a provision, the new policy's directory starts from the book and the long sets of the last one.
 */
import { formatAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived, Turns } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Selections } from "../../records/catalog/Selections.js"
import type { View } from "../../records/catalog/View.js"
import { occupantAt } from "../../records/container-addresses.js"
import { workloadKind } from "../../records/workloads.js"
import type { CompiledRule } from "../decisions/compile.js"
import type { Identity } from "../decisions/Identity.js"
import type { Policy } from "../decisions/Policy.js"
import type { Membership, RuleGroup } from "../decisions/RuleGroup.js"
import { ruleSides } from "../meaning/scopes.js"
import { AddressBook, type Move, type Presence } from "./AddressBook.js"
import { DisjointUnion, sharedUnion } from "./unions.js"

type Unions = Readonly<Record<Presence, DisjointUnion>>

/** What a directory leaves to the next. It holds no policy. Any union gives the right set, and a fitting one gives it at once. */
interface Legacy {
  readonly book: AddressBook
  readonly unions: Map<string, Unions>
}

/** All the revisions of an org's workloads share one `Selections`, so that stands for the org here. */
const legacyOf = derived<Selections, { last?: Legacy }>(() => ({}))

/** The addresses of the workloads that have one membership. */
interface Members {
  /** The names of groups in the book. */
  readonly groups: Array<string>
  readonly unions: Unions
  known: Partial<Record<Presence, AddressSet>>
}

/** A name that a membership is likely to have in the next policy too. */
const lastingNameOf = ({ group: { side, example }, copyNames, standing }: Membership): string =>
  `${example.origin.kind} ${example.origin.rule.id} ${side} ${copyNames[0]} ${copyNames.length} ${standing.isWindows}`

const opensWindowsRemotely = ({ providers, entries }: CompiledRule): boolean =>
  providers.remotes.some((remote) => (remote.entries ?? entries).some(({ windows }) => windows !== null))

const seenMemberships = (identity: Identity): Array<Membership> =>
  ruleSides.flatMap((side) => identity.membershipsOn(side)).filter(({ isSeenByPeers }) => isSeenByPeers)

export class Directory {
  private book: AddressBook | undefined
  /** Undefined while the directory is on its way to a view. */
  private view: View | undefined
  private isListed = false
  private readonly turns = new Turns()
  /** By the name of each group that the book has held. */
  private readonly identities = new Map<string, Identity>()
  private readonly members = new Map<Membership, Members>()
  private readonly unions = new Map<string, Unions>()
  /** The memberships whose own addresses their peers are given, by group and then by the name of each copy. */
  private readonly byCopy = new Map<RuleGroup, Map<string | null, Array<Membership>>>()
  private readonly windowsGroups: ReadonlySet<RuleGroup>
  #windows: AddressSet | undefined

  /** `onChange` is told of the copies of a group's side whose addresses are no longer what they were. Null is all. */
  constructor(
    private readonly policy: Policy,
    private readonly onChange: (group: RuleGroup, copyNames: ReadonlyArray<string> | null) => void
  ) {
    const { rules, groups } = policy
    this.windowsGroups = new Set(rules.filter(opensWindowsRemotely).map((rule) => groups.of(rule, "providers")))
  }

  /** The memberships of a group that are in some of its copies, or with null in any. */
  membershipsOf(group: RuleGroup, copyNames: ReadonlyArray<string> | null): Array<Membership> {
    const byName = this.byCopy.get(group)
    return [...new Set((copyNames ?? [null]).flatMap((name) => byName?.get(name) ?? []))]
  }

  addressesOf(memberships: ReadonlyArray<Membership>, presence: Presence): AddressSet {
    return sharedUnion(memberships.map((each) => this.addressesIn(this.members.get(each), presence)))
  }

  /** The addresses of Windows workloads, which alone a Windows service applies to. */
  get windows(): AddressSet {
    return (this.#windows ??= AddressSet.union(
      [...this.identities].flatMap(([name, { traits }]) => (traits.isWindows ? this.setOf(name, "all") : []))
    ))
  }

  isAt(view: View): boolean {
    return view.hasTablesOf(this.view)
  }

  /** Several may follow at once. They take turns, and each carries on the work that is under way. */
  *follow(view: View): Paced<void> {
    if (!this.isAt(view)) yield* this.turns.take(() => this.moveTo(view.alone))
  }

  private *moveTo(view: View): Paced<View> {
    if (this.isAt(view)) return view
    this.view = undefined
    const legacy = legacyOf(view.table(workloadKind).selections)
    const [former, isFirst] = [legacy.last, !this.isListed]
    const book = (this.book ??= former?.book.copy() ?? new AddressBook())
    const moves = yield* book.update(view, this.policy.classifier)
    for (const name of isFirst ? book.groups.keys() : moves.flatMap(({ to }) => to?.group ?? [])) {
      if (!this.identities.has(name)) yield this.add(name, view, former)
    }
    const marked = new Set<Membership>()
    for (const move of isFirst ? [] : moves) yield this.mark(move, marked)
    if (isFirst) legacy.last = { book, unions: this.unions }
    this.isListed = true
    return (this.view = view)
  }

  private setOf(group: string, presence: Presence): AddressSet {
    return this.book?.groups.get(group)?.[presence] ?? AddressSet.empty
  }

  private addressesIn(members: Members | undefined, presence: Presence): AddressSet {
    if (members === undefined) return AddressSet.empty
    const isAll = presence === "online" && this.addressesIn(members, "offline").ranges.length === 0
    if (isAll) return this.addressesIn(members, "all")
    const { known, unions, groups } = members
    return (known[presence] ??= unions[presence].of(groups.map((name) => this.setOf(name, presence))))
  }

  private add(name: string, view: View, former: Legacy | undefined): void {
    const [range] = this.setOf(name, "all").ranges
    const holder = range && occupantAt(view, formatAddress(range.first))
    if (holder === undefined) throw new Error("The address book has a group that nobody is in")
    const identity = this.policy.identityOf(view, holder)
    this.identities.set(name, identity)
    for (const membership of seenMemberships(identity)) {
      ensure(this.members, membership, () => this.list(membership, former)).groups.push(name)
    }
  }

  private list(membership: Membership, former: Legacy | undefined): Members {
    const byName = ensure(this.byCopy, membership.group, () => new Map<string | null, Array<Membership>>())
    for (const name of [null, ...membership.copyNames]) ensure(byName, name, () => []).push(membership)
    const name = lastingNameOf(membership)
    const fresh = (): Unions => ({
      all: new DisjointUnion(),
      online: new DisjointUnion(),
      offline: new DisjointUnion()
    })
    return { groups: [], known: {}, unions: ensure(this.unions, name, () => former?.unions.get(name) ?? fresh()) }
  }

  /** A rule from all workloads to all workloads is the same after a relabelling, and working it out again is slow. */
  private mark({ from, to }: Move, marked: Set<Membership>): void {
    const [left, joined] = [from && this.identities.get(from.group), to && this.identities.get(to.group)]
    const [before, after] = [new Set(left && seenMemberships(left)), new Set(joined && seenMemberships(joined))]
    const isSameState = from?.isOffline === to?.isOffline
    for (const membership of [...before, ...after]) {
      if (marked.has(membership) || (isSameState && before.has(membership) && after.has(membership))) continue
      marked.add(membership)
      const members = this.members.get(membership)
      if (members !== undefined) members.known = {}
      this.onChange(membership.group, membership.copyNames)
    }
    if ((left?.traits.isWindows ?? false) === (joined?.traits.isWindows ?? false)) return
    this.#windows = undefined
    for (const group of this.windowsGroups) this.onChange(group, null)
  }
}
