import { type Address, parseAddress } from "../addresses/address.js"
import type { AddressSet } from "../addresses/AddressSet.js"
import type { Table } from "../catalog/Table.js"
import type { View } from "../catalog/View.js"
import type { CompiledRule } from "../decisions/compile.js"
import { Evaluator } from "../decisions/Evaluator.js"
import type { Identity, Part } from "../decisions/Identity.js"
import { type ServiceBinding, serviceBindingKind } from "../virtual-services/model.js"
import { type Workload, workloadKind } from "../workloads/model.js"
import { setOf, unionOf } from "./entries.js"

/** The addresses that the workloads of one identity hold. */
export class Group {
  /** Whether each address's holder is offline. */
  private readonly members = new Map<Address, boolean>()
  #all: AddressSet | undefined
  #online: AddressSet | undefined

  constructor(readonly identity: Identity) {}

  get all(): AddressSet {
    return (this.#all ??= setOf(this.members.keys()))
  }

  /** An offline host's addresses are withdrawn from allow rules. Denies still match it. */
  seenBy({ action }: CompiledRule): AddressSet {
    if (action !== "allow") return this.all
    return (this.#online ??= setOf([...this.members].flatMap(([address, isOffline]) => (isOffline ? [] : address))))
  }

  isOffline(address: Address): boolean | undefined {
    return this.members.get(address)
  }

  /** Null takes the address out. */
  set(address: Address, isOffline: boolean | null): void {
    if (isOffline === null) this.members.delete(address)
    else this.members.set(address, isOffline)
    this.#all = this.#online = undefined
  }
}

export interface Member {
  readonly group: Group
  readonly part: Part
}

export type Role = "provides" | "consumes"
const roles: ReadonlyArray<Role> = ["provides", "consumes"]

/** The records that two lists do not share, and some more when one list has shifted against the other. */
const differing = <A>(before: Iterable<A>, after: Iterable<A>): Array<A> => {
  if (before === after) return []
  const rest = before[Symbol.iterator]()
  const found: Array<A> = []
  for (const record of after) {
    const old = rest.next()
    if (old.done) found.push(record)
    else if (old.value !== record) found.push(old.value, record)
  }
  for (let old = rest.next(); !old.done; old = rest.next()) found.push(old.value)
  return found
}

const changedIn = <A extends Workload | ServiceBinding>(before: Table<A> | undefined, after: Table<A>): Array<A> =>
  before === after ? [] : differing(before?.values() ?? [], after.values())

/**
 * Who stands on each side of each rule of one compiled policy, by address. The evaluator says whose each address is.
 * It is a cache that `follow` moves to any revision, earlier or later, at the cost of what differs.
 */
export class Directory {
  /** Rises whenever some address changes its holder's identity or state. */
  generation = 0
  private view: View | undefined
  private readonly groups = new Map<Identity, Group>()
  private readonly seats = new Map<Address, Group>()
  private readonly sides: Record<Role, Map<CompiledRule, Array<Member>>> = { provides: new Map(), consumes: new Map() }
  private readonly changes: Record<Role, Map<CompiledRule, number>> = { provides: new Map(), consumes: new Map() }
  private windowsChange = 0
  #windows: AddressSet | undefined

  /** Those on one side of a rule whose own addresses their peers are given. */
  membersOf(rule: CompiledRule, role: Role): ReadonlyArray<Member> {
    return this.sides[role].get(rule) ?? []
  }

  /** The generation in which one side of a rule last changed. */
  changedAt(rule: CompiledRule, role: Role): number {
    const own = this.changes[role].get(rule) ?? 0
    return role === "provides" && rule.providers.remotes.length > 0 ? Math.max(own, this.windowsChange) : own
  }

  /** The addresses of Windows workloads, which alone a Windows service applies to. */
  get windows(): AddressSet {
    return (this.#windows ??= unionOf(
      [...this.groups.values()].flatMap((group) => (group.identity.traits.isWindows ? group.all : []))
    ))
  }

  follow(view: View): void {
    const previous = this.view
    if (previous?.snapshot === view.snapshot) return
    const table = view.table(workloadKind)
    const rebound = changedIn(previous?.table(serviceBindingKind), view.table(serviceBindingKind))
    const changed = [
      ...changedIn(previous?.table(workloadKind), table),
      ...rebound.flatMap(({ workload }) => table.get(workload) ?? [])
    ]
    const evaluator = new Evaluator(view, { fqdn: "", endpoints: [] })
    const touched = new Set<Group>()
    for (const { addresses } of changed) {
      for (const { address: text } of addresses) {
        const address = parseAddress(text)
        if (address !== undefined) this.seat(address, evaluator, touched)
      }
    }
    if (touched.size > 0) this.generation++
    for (const { identity } of touched) this.noteChange(identity)
    this.view = view
  }

  private seat(address: Address, evaluator: Evaluator, touched: Set<Group>): void {
    const { identity, isOffline } = evaluator.endOf(address)
    const [from, to] = [this.seats.get(address), identity === null ? undefined : this.groupOf(identity)]
    if (from === to && (to === undefined || to.isOffline(address) === isOffline)) return
    from?.set(address, null)
    to?.set(address, isOffline)
    if (to === undefined) this.seats.delete(address)
    else this.seats.set(address, to)
    for (const group of [from, to]) if (group !== undefined) touched.add(group)
  }

  private groupOf(identity: Identity): Group {
    const known = this.groups.get(identity)
    if (known !== undefined) return known
    const group = new Group(identity)
    this.groups.set(identity, group)
    for (const role of roles) {
      for (const part of identity[role].filter(({ isSeenByPeers }) => isSeenByPeers)) {
        const side = this.sides[role]
        if (side.get(part.rule)?.push({ group, part }) === undefined) side.set(part.rule, [{ group, part }])
      }
    }
    return group
  }

  private noteChange(identity: Identity): void {
    for (const role of roles) for (const { rule } of identity[role]) this.changes[role].set(rule, this.generation)
    if (!identity.traits.isWindows) return
    this.windowsChange = this.generation
    this.#windows = undefined
  }
}
