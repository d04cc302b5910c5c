/**
 * Keeps a search of "can any of these reach any of those?" from trying every pair of hosts.
 *
 * What a destination does with a source depends on the destination's state, and on those of its offers that the source
 * consumes. So destinations are sorted once, and each source is judged against a few of them:
 *
 * 1. An offer that many destinations make, such as that of a rule for all workloads, goes with their state into the key
 *    of a bucket. One member of a bucket answers for the rest.
 * 2. An offer that few make, such as that of one application, is indexed. A source that consumes it is judged against
 *    those few one by one.
 *
 * "Few" is the square root of their number, so neither kind of rule makes the work quadratic. Where a search compares
 * two policies, each host has a form under either, and is sorted by both at once.
 */
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { Numbering } from "../classes/Numbering.js"
import type { Identity, Offer } from "../decisions/Identity.js"
import { type Entry, overlaps } from "../meaning/traffic.js"
import type { Host } from "./hosts.js"

/** Hosts that fare alike as destinations, whatever the source. */
export interface HostGroup {
  readonly hosts: readonly [Host, ...Array<Host>]
  /** The traffic that is asked about for these hosts. */
  readonly asked: ReadonlyArray<Entry>
}

/** Groups that fare alike for one particular source. It can be walked more than once. */
export type AlikeGroups = Iterable<HostGroup>

const textOf = ({ proto, ports, icmpType, icmpCode, windows }: Entry): string =>
  `${proto}/${ports?.first}/${ports?.last}/${icmpType}/${icmpCode}/${windows && JSON.stringify(windows)}`

const formsOf = (host: Host): ReadonlyArray<Host> => (host.former === undefined ? [host] : [host, host.former])

/** Each policy numbers its copies of rules by itself, so the place of the form is added to keep the two apart. */
const keyOfCopy = (copy: number, form: number): number => copy * 2 + form

export class Destinations {
  private readonly buckets = new Map<string, Set<HostGroup>>()
  private readonly bucketOf = new Map<HostGroup, Set<HostGroup>>()
  private readonly offering = new Map<number, Set<HostGroup>>()
  private readonly things = new Numbering<object>()
  private readonly consumption = new Map<Identity, Array<string>>()
  /** The most groups that an indexed offer may have. */
  private few = 0

  private constructor(private readonly asked: ReadonlyArray<Entry>) {}

  /** `narrow` gives the part of the asked traffic that matters at one host. A host with none is left out. */
  static *of(
    hosts: ReadonlyArray<Host>,
    asked: ReadonlyArray<Entry>,
    narrow?: (host: Host) => ReadonlyArray<Entry>
  ): Paced<Destinations> {
    const destinations = new Destinations(asked)
    const groups = new Map<string, { hosts: [Host, ...Array<Host>]; asked: ReadonlyArray<Entry> }>()
    for (const [index, host] of hosts.entries()) {
      if (index % 256 === 0) yield
      const own = narrow?.(host)
      if (own?.length === 0) continue
      const forms = formsOf(host).map(({ identity, state }) => `${destinations.things.of(identity)}|${state}`)
      const key = `${forms.join(">")}|${own?.map(textOf).join()}`
      if (groups.get(key)?.hosts.push(host) === undefined) groups.set(key, { hosts: [host], asked: own ?? asked })
    }
    yield* destinations.file([...groups.values()])
    return destinations
  }

  /** Sources with one key fare alike at every one of the destinations. */
  keyOf(host: Host): string {
    return formsOf(host)
      .map(({ identity, state }, form) => `${state}|${this.consumptionOf(identity, form)}`)
      .join(">")
  }

  /** The remaining destinations, in parts that each fare alike for this source. */
  partsFor(host: Host): Array<AlikeGroups> {
    const singledOut = new Set<HostGroup>()
    for (const [form, { identities }] of formsOf(host).entries()) {
      for (const copy of identities.flatMap(({ copiesConsumed }) => copiesConsumed)) {
        const groups = this.offering.get(keyOfCopy(copy, form))
        if (groups === undefined || groups.size > this.few) continue
        for (const group of groups) if (this.bucketOf.has(group)) singledOut.add(group)
      }
    }
    const rest = (bucket: Set<HostGroup>): AlikeGroups => ({
      *[Symbol.iterator]() {
        for (const group of bucket) if (!singledOut.has(group)) yield group
      }
    })
    return [...[...singledOut].map((group) => [group]), ...[...this.buckets.values()].map(rest)]
  }

  remove(group: HostGroup): void {
    this.bucketOf.get(group)?.delete(group)
    this.bucketOf.delete(group)
  }

  private consumptionOf(identity: Identity, form: number): string {
    const byForm = ensure(this.consumption, identity, () => [])
    if (byForm[form] !== undefined) return byForm[form]
    const offered = (copies: ReadonlyArray<number>): string =>
      copies.filter((copy) => this.offering.has(keyOfCopy(copy, form))).join()
    const routes = identity.routes.all
      .filter(({ entry }) => this.matters(entry))
      .map(({ rule, remote, entry }) => `${this.things.of(rule)}:${this.things.of(remote)}:${textOf(entry)}`)
    return (byForm[form] = `${offered(identity.copiesConsumed)}|${offered(identity.copiesSeenIn)}|${routes.join()}`)
  }

  private matters(entry: Entry): boolean {
    return this.asked.some((wanted) => overlaps(entry, wanted))
  }

  private *file(groups: ReadonlyArray<HostGroup>): Paced<void> {
    const offers = new Map<Identity, ReadonlyArray<Offer>>()
    const offersOf = (identity: Identity): ReadonlyArray<Offer> =>
      ensure(offers, identity, () => identity.offers.all.filter(({ entry }) => this.matters(entry)))

    for (const group of groups) {
      for (const [form, { identities }] of formsOf(group.hosts[0]).entries()) {
        for (const { copy } of identities.flatMap(offersOf)) {
          ensure(this.offering, keyOfCopy(copy, form), () => new Set()).add(group)
        }
      }
      yield
    }
    this.few = Math.sqrt(groups.length)
    const sharedPartOf = ({ state, identity }: Host, form: number): string => {
      // An offer with no guard is open to addresses too, so no index of consumers can find its sources.
      const shared = offersOf(identity)
        .filter(({ guard, copy }) => guard === null || (this.offering.get(keyOfCopy(copy, form))?.size ?? 0) > this.few)
        .map(({ copy, entry, isSeenByPeers }) => `${copy}:${isSeenByPeers}:${textOf(entry)}`)
      return `${state}|${identity.traits.isWindows}|${shared.sort().join()}`
    }
    for (const group of groups) {
      const asked = group.asked === this.asked ? "" : group.asked.map(textOf).join()
      const key = `${asked}|${formsOf(group.hosts[0]).map(sharedPartOf).join(">")}`
      this.bucketOf.set(group, ensure(this.buckets, key, () => new Set()).add(group))
      yield
    }
  }
}
