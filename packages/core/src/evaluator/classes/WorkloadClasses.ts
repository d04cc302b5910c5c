/**
 * Sorts workloads into classes whose members fare alike in every connection, so that an analysis can test one member and
 * know the answer for all.
 *
 * An identity leaves out what is cheap to test for one connection: a workload's addresses, and whether it is offline. A
 * class adds those. Scores count the members of each class, and assertions and the blast radius judge one or two.
 */
import { parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import { atOnce, type Paced } from "../../base/runtime/pacing.js"
import { View } from "../../records/catalog/View.js"
import { rivalAt } from "../../records/container-addresses.js"
import { Workload } from "../../records/workloads.js"
import { Identity } from "../decisions/Identity.js"
import { Policy } from "../decisions/Policy.js"
import { holds, meet, type Sorted } from "../decisions/sorted.js"
import { isWithdrawn, type Outlook } from "../meaning/host-state.js"
import { Numbering } from "./Numbering.js"
import { nowhere, type Zone, type ZoneOf } from "./zones.js"

/** Some sources: those in one copy of a rule, those in any of many copies, or those at some addresses. */
export type Peers = number | Sorted | AddressSet

/** What other hosts take a workload for, at one of its addresses. */
export interface Appearance {
  /** That of the address's holder, which is the workload itself unless another record claims the address too. */
  readonly identity: Identity
  readonly isOffline: boolean
  /** A workload with no address lies nowhere. */
  readonly zone: Zone
}

export const isAmong = (peers: Peers, { identity, zone }: Appearance): boolean => {
  if (typeof peers === "number") return holds(identity.copiesSeenIn, peers)
  return peers instanceof AddressSet ? zone.sets.has(peers) : meet(identity.copiesSeenIn, peers)
}

export interface WorkloadClass {
  /** Classes are numbered from 0, in the order in which they are met. */
  readonly number: number
  readonly identity: Identity
  readonly isOffline: boolean
  /** All that sets the class apart but its identity, as text. */
  readonly state: string
  readonly appearances: ReadonlyArray<Appearance>
  /** Its own identity, and any other that it appears with. */
  readonly identities: ReadonlyArray<Identity>
}

const lengthOf = (lists: ReadonlyArray<ReadonlyArray<unknown>>): number =>
  lists.reduce((sum, { length }) => sum + length, 0)

/** The classes that one policy has met. It only grows, and so serves every revision of the inventory at once. */
export class WorkloadClasses {
  private readonly known = new Map<Identity, Map<string, WorkloadClass>>()
  private readonly identities = new Numbering<Identity>()
  private readonly members = new Map<number | AddressSet, Array<WorkloadClass>>()
  private filed = 0
  readonly #all: Array<WorkloadClass> = []

  /** `zoneOf` tells apart the addresses that matter to the caller. With null none do, and so none is parsed. */
  constructor(
    readonly policy: Policy,
    private readonly outlook: Outlook,
    private readonly zoneOf: ZoneOf | null
  ) {}

  get all(): ReadonlyArray<WorkloadClass> {
    return this.#all
  }

  of(view: View, workload: Workload): WorkloadClass {
    const [identity, isOffline] = [this.policy.identityOf(view, workload), isWithdrawn(workload, this.outlook)]
    const appearances = workload.addresses.map(({ address }): Appearance => {
      const [rival, zone] = [rivalAt(view, workload, address), this.zoneAt(address)]
      return rival
        ? { identity: this.policy.identityOf(view, rival), isOffline: isWithdrawn(rival, this.outlook), zone }
        : { identity, isOffline, zone }
    })
    return this.classWith(identity, isOffline, appearances)
  }

  /** The class of the members of another policy's class. The two must have the same zones and names of identities. */
  like({ identity, isOffline, appearances }: WorkloadClass): WorkloadClass {
    const own = appearances.map((seen) => ({ ...seen, identity: this.policy.identityLike(seen.identity) }))
    return this.classWith(this.policy.identityLike(identity), isOffline, own)
  }

  private classWith(identity: Identity, isOffline: boolean, all: ReadonlyArray<Appearance>): WorkloadClass {
    const distinct = new Map<string, Appearance>()
    for (const seen of all.length > 0 ? all : [{ identity, isOffline, zone: nowhere }]) {
      const isOwn = seen.identity === identity && seen.isOffline === isOffline
      const holder = isOwn ? "" : `:${this.identities.of(seen.identity)}:${seen.isOffline}`
      distinct.set(`${seen.zone.number}${holder}`, seen)
    }
    const state = `${isOffline}|${[...distinct.keys()].sort().join()}`
    return ensure(
      ensure(this.known, identity, () => new Map()),
      state,
      () => {
        const appearances = [...distinct.values()]
        const identities = [...new Set([identity, ...appearances.map((each) => each.identity)])]
        const added = { number: this.#all.length, identity, isOffline, state, appearances, identities }
        this.#all.push(added)
        return added
      }
    )
  }

  /** The classes that are among the peers with at least one address, from a number on. */
  among(peers: Peers, from = 0): ReadonlyArray<WorkloadClass> {
    const lists = this.listsOf(peers)
    if (lengthOf(lists) > this.#all.length - from) {
      return this.#all.slice(from).filter(({ appearances }) => appearances.some((seen) => isAmong(peers, seen)))
    }
    return [...new Set(lists.flat())].filter(({ number }) => number >= from)
  }

  /** About how many classes are among the peers. One that is so in several ways counts once for each. */
  breadthOf(peers: Peers): number {
    return lengthOf(this.listsOf(peers))
  }

  /** Lists each class that is new under its peers. A question does so by itself, but all in one go. */
  *file(): Paced<void> {
    for (let added; (added = this.#all[this.filed]) !== undefined;) {
      const among = added.appearances.flatMap(({ identity, zone }) => [...identity.copiesSeenIn, ...zone.sets])
      for (const each of new Set(among)) ensure(this.members, each, () => []).push(added)
      yield void this.filed++
    }
  }

  private listsOf(peers: Peers): Array<ReadonlyArray<WorkloadClass>> {
    if (this.filed < this.#all.length) atOnce(this.file())
    const parts = typeof peers === "number" || peers instanceof AddressSet ? [peers] : peers
    return parts.map((part) => this.members.get(part) ?? [])
  }

  private zoneAt(text: string): Zone {
    const address = this.zoneOf === null ? undefined : parseAddress(text)
    return (address !== undefined && this.zoneOf?.(address)) || nowhere
  }
}
