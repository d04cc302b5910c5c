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
 * 3. Where wide offers overlap in many ways, there are many buckets. A source that consumes few of those offers then
 *    treats them all as in step 2, and the other destinations fall into a few plain buckets.
 *
 * "Few" is the square root of their number, so neither kind of rule makes the work quadratic. Where a search compares
 * two policies, each host has a form under either, and is sorted by both at once.
 */
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { Numbering } from "../classes/Numbering.js"
import type { Identity } from "../decisions/Identity.js"
import type { Offer, RemoteOffer } from "../decisions/Offers.js"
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

const longList = 32

export class Destinations {
  private readonly buckets = new Map<string, Set<HostGroup>>()
  private readonly plainBuckets = new Map<string, Set<HostGroup>>()
  /** The buckets and the sets of `offering` that each remaining group is in. */
  private readonly placesOf = new Map<HostGroup, Array<Set<HostGroup>>>()
  private readonly offering = new Map<number, Set<HostGroup>>()
  /** The copies that more than a few groups offered at the start. */
  private readonly wide = new Set<number>()
  /** The copies of the offers that are in a list which many destinations share. */
  private readonly offeredByMany = new Set<number>()
  private readonly things = new Numbering<object>()
  private readonly consumption = new Map<Identity, Array<string>>()
  private readonly texts = new Numbering<string>()
  private readonly routesKey = derived((routes: ReadonlyArray<RemoteOffer>): number =>
    this.texts.of(
      routes
        .filter(({ entry }) => this.matters(entry))
        .map(({ rule, remote, entry }) => `${this.things.of(rule)}:${this.things.of(remote)}:${textOf(entry)}`)
        .join()
    )
  )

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
    const [narrow, wide] = [new Set<Set<HostGroup>>(), new Set<Set<HostGroup>>()]
    for (const [form, { identities }] of formsOf(host).entries()) {
      for (const copy of identities.flatMap(({ copiesConsumed }) => copiesConsumed)) {
        const key = keyOfCopy(copy, form)
        const groups = this.offering.get(key)
        if (groups !== undefined) (this.wide.has(key) ? wide : narrow).add(groups)
      }
    }
    const plainParts = [...wide].reduce((sum, { size }) => sum + size, this.plainBuckets.size)
    const isPlain = plainParts < this.buckets.size
    const singledOut = new Set<HostGroup>()
    for (const groups of isPlain ? [...narrow, ...wide] : narrow) for (const group of groups) singledOut.add(group)
    const buckets = [...(isPlain ? this.plainBuckets : this.buckets).values()]
    const rest = (bucket: Set<HostGroup>): AlikeGroups => ({
      *[Symbol.iterator]() {
        for (const group of bucket) if (!singledOut.has(group)) yield group
      }
    })
    return [...[...singledOut].map((group) => [group]), ...buckets.map(rest)]
  }

  remove(group: HostGroup): void {
    for (const place of this.placesOf.get(group) ?? []) place.delete(group)
    this.placesOf.delete(group)
  }

  private put<K>(group: HostGroup, places: Map<K, Set<HostGroup>>, key: K): void {
    const place = ensure(places, key, () => new Set())
    if (!place.has(group)) ensure(this.placesOf, group, () => []).push(place.add(group))
  }

  private consumptionOf(identity: Identity, form: number): string {
    const byForm = ensure(this.consumption, identity, () => [])
    if (byForm[form] !== undefined) return byForm[form]
    const isOffered = (copy: number): boolean => this.offering.has(copy) || this.offeredByMany.has(copy)
    const offered = (copies: ReadonlyArray<number>): string =>
      copies.filter((copy) => isOffered(keyOfCopy(copy, form))).join()
    const routes = identity.routes.lists.map(this.routesKey)
    return (byForm[form] = `${offered(identity.copiesConsumed)}|${offered(identity.copiesSeenIn)}|${routes.join()}`)
  }

  private matters(entry: Entry): boolean {
    return this.asked.some((wanted) => overlaps(entry, wanted))
  }

  private *file(groups: ReadonlyArray<HostGroup>): Paced<void> {
    const few = Math.sqrt(groups.length)
    const mattering = derived((offers: ReadonlyArray<Offer>) => offers.filter(({ entry }) => this.matters(entry)))
    const listsOf = ({ identities }: Host): Array<ReadonlyArray<Offer>> =>
      identities.flatMap(({ offers }) => offers.lists.map(mattering)).filter((offers) => offers.length > 0)

    // A whole list that many share is treated like one offer that many make, so that it is read only once.
    const holders = new Map<ReadonlyArray<Offer>, Array<readonly [HostGroup, form: number]>>()
    for (const group of groups) {
      for (const [form, host] of formsOf(group.hosts[0]).entries()) {
        for (const offers of listsOf(host)) ensure(holders, offers, () => []).push([group, form])
      }
      yield
    }
    const isCommon = (offers: ReadonlyArray<Offer>): boolean =>
      offers.length > longList && (holders.get(offers)?.length ?? 0) > few
    for (const [offers, held] of holders) {
      for (const { copy } of offers) {
        if (isCommon(offers)) for (const form of [0, 1]) this.offeredByMany.add(keyOfCopy(copy, form))
        else for (const [group, form] of held) this.put(group, this.offering, keyOfCopy(copy, form))
      }
      yield
    }

    for (const [copy, { size }] of this.offering) if (size > few) this.wide.add(copy)

    const sharedPartOf = (host: Host, form: number, isPlain: boolean): string => {
      // An offer with no guard is open to addresses too, so no index of consumers can find its sources.
      const isShared = ({ guard, copy }: Offer): boolean =>
        guard === null || (!isPlain && this.wide.has(keyOfCopy(copy, form)))
      const textOfOffer = ({ rule, guard, copy, entry, isSeenByPeers }: Offer): string =>
        `${guard === null ? this.things.of(rule) : rule.action}:${copy}:${isSeenByPeers}:${textOf(entry)}`
      const shared = host.identity.offers.lists
        .map(mattering)
        .flatMap((offers) =>
          isCommon(offers) ? `${this.things.of(offers)}` : offers.filter(isShared).map(textOfOffer)
        )
      return `${host.state}|${host.identity.traits.isWindows}|${shared.sort().join()}`
    }
    for (const group of groups) {
      const asked = group.asked === this.asked ? "" : group.asked.map(textOf).join()
      for (const buckets of [this.buckets, this.plainBuckets]) {
        const parts = formsOf(group.hosts[0]).map((host, form) =>
          sharedPartOf(host, form, buckets === this.plainBuckets)
        )
        this.put(group, buckets, `${asked}|${parts.join(">")}`)
      }
      yield
    }
  }
}
