import type { Identity, Offer } from "../decisions/Identity.js"
import type { Entry } from "../decisions/ports.js"
import { ensure } from "../runtime/ensure.js"
import type { Paced } from "../runtime/paced.js"
import type { Host } from "./hosts.js"
import { Numbering } from "./Numbering.js"
import { overlaps } from "./traffic.js"

/** Hosts that fare alike as destinations, whatever the source. */
export interface Cohort {
  readonly hosts: readonly [Host, ...Array<Host>]
  /** The traffic that is asked about for these hosts. */
  readonly asked: ReadonlyArray<Entry>
}

/** Cohorts that fare alike for one particular source. It can be walked more than once. */
export type Likeness = Iterable<Cohort>

const textOf = ({ proto, ports, icmpType, icmpCode, windows }: Entry): string =>
  `${proto}/${ports?.first}/${ports?.last}/${icmpType}/${icmpCode}/${windows && JSON.stringify(windows)}`

/**
 * Sorts destinations so that a source is judged against a few of them and the result holds for all. What a destination
 * does with a source depends on its state and on those of its offers that the source consumes. An offer that few
 * destinations make is indexed, and singles them out. Otherwise it joins their state in the key of a bucket, whose
 * other members all fare alike. So neither many small applications nor a rule that covers everything makes the work
 * quadratic.
 */
export class Destinations {
  private readonly buckets = new Map<string, Set<Cohort>>()
  private readonly bucketOf = new Map<Cohort, Set<Cohort>>()
  private readonly offering = new Map<number, Set<Cohort>>()
  private readonly things = new Numbering<object>()
  private readonly consumption = new Map<Identity, string>()
  /** The most cohorts that an indexed offer may have. */
  private few = 0

  private constructor(private readonly asked: ReadonlyArray<Entry>) {}

  /** `narrow` gives the part of the asked traffic that matters at one host. A host with none is left out. */
  static *of(
    hosts: ReadonlyArray<Host>,
    asked: ReadonlyArray<Entry>,
    narrow?: (host: Host) => ReadonlyArray<Entry>
  ): Paced<Destinations> {
    const destinations = new Destinations(asked)
    const cohorts = new Map<string, { hosts: [Host, ...Array<Host>]; asked: ReadonlyArray<Entry> }>()
    for (const [index, host] of hosts.entries()) {
      if (index % 256 === 0) yield
      const own = narrow?.(host)
      if (own?.length === 0) continue
      const key = `${destinations.things.of(host.identity)}|${host.state}|${own?.map(textOf).join()}`
      if (cohorts.get(key)?.hosts.push(host) === undefined) cohorts.set(key, { hosts: [host], asked: own ?? asked })
    }
    yield* destinations.file([...cohorts.values()])
    return destinations
  }

  /** Sources with one key fare alike at every one of the destinations. */
  keyOf({ identity, state }: Host): string {
    const consumption = ensure(this.consumption, identity, () => {
      const offered = (copies: ReadonlyArray<number>): string => copies.filter((copy) => this.offering.has(copy)).join()
      const routes = identity.routes.all
        .filter(({ entry }) => this.matters(entry))
        .map(({ rule, remote, entry }) => `${this.things.of(rule)}:${this.things.of(remote)}:${textOf(entry)}`)
      return `${offered(identity.copiesConsumed)}|${offered(identity.copiesSeenIn)}|${routes.join()}`
    })
    return `${state}|${consumption}`
  }

  /** The remaining destinations, in parts that each fare alike for this source. */
  likenesses({ identity }: Host): Array<Likeness> {
    const singledOut = new Set<Cohort>()
    for (const copy of identity.copiesConsumed) {
      const cohorts = this.offering.get(copy)
      if (cohorts === undefined || cohorts.size > this.few) continue
      for (const cohort of cohorts) if (this.bucketOf.has(cohort)) singledOut.add(cohort)
    }
    const rest = (bucket: Set<Cohort>): Likeness => ({
      *[Symbol.iterator]() {
        for (const cohort of bucket) if (!singledOut.has(cohort)) yield cohort
      }
    })
    return [...[...singledOut].map((cohort) => [cohort]), ...[...this.buckets.values()].map(rest)]
  }

  remove(cohort: Cohort): void {
    this.bucketOf.get(cohort)?.delete(cohort)
    this.bucketOf.delete(cohort)
  }

  private matters(entry: Entry): boolean {
    return this.asked.some((wanted) => overlaps(entry, wanted))
  }

  private *file(cohorts: ReadonlyArray<Cohort>): Paced<void> {
    const offers = new Map<Identity, ReadonlyArray<Offer>>()
    const offersOf = ({ hosts: [{ identity }] }: Cohort): ReadonlyArray<Offer> =>
      ensure(offers, identity, () => identity.offers.all.filter(({ entry }) => this.matters(entry)))

    for (const cohort of cohorts) {
      for (const { copy } of offersOf(cohort)) ensure(this.offering, copy, () => new Set()).add(cohort)
      yield
    }
    this.few = Math.sqrt(cohorts.length)
    for (const cohort of cohorts) {
      const [{ state, identity }] = cohort.hosts
      // An offer with no guard is open to addresses too, so no index of consumers can find its sources.
      const shared = offersOf(cohort)
        .filter(({ guard, copy }) => guard === null || (this.offering.get(copy)?.size ?? 0) > this.few)
        .map(({ copy, entry, isSeenByPeers }) => `${copy}:${isSeenByPeers}:${textOf(entry)}`)
      const asked = cohort.asked === this.asked ? "" : cohort.asked.map(textOf).join()
      const key = `${state}|${identity.traits.isWindows}|${asked}|${shared.sort().join()}`
      this.bucketOf.set(cohort, ensure(this.buckets, key, () => new Set()).add(cohort))
      yield
    }
  }
}
