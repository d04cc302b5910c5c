import { type Address, parseAddress } from "../addresses/address.js"
import type { AddressSet } from "../addresses/AddressSet.js"
import type { View } from "../catalog/View.js"
import type { Identity } from "../decisions/Identity.js"
import type { Policy } from "../decisions/Policy.js"
import type { Workload } from "../workloads/model.js"

/** The sources of a rule: those in one of its copies, or those at some addresses. */
export type Peers = number | AddressSet

/** The sets of addresses that hold one address, among those that rules take as sources. */
export interface Zone {
  readonly key: string
  readonly sets: ReadonlySet<AddressSet>
}

/** The workloads that no host can tell apart when they connect to it. */
export interface Cohort {
  /** Cohorts are numbered from 0, in the order in which they are met. */
  readonly number: number
  readonly identity: Identity
  readonly isOffline: boolean
  /** Where their addresses lie. A workload with no address lies in no set. */
  readonly zones: ReadonlyArray<Zone>
}

const nowhere: Zone = { key: "", sets: new Set() }

/** The cohorts that one policy has met. It only grows, and so serves every revision of the inventory at once. */
export class Cohorts {
  private readonly sets: ReadonlyArray<AddressSet>
  /** The addresses at which some set starts or stops, in order. All the addresses between two of them share a zone. */
  private readonly edges: ReadonlyArray<Address>
  private readonly zones = new Map<number, Zone>()
  private readonly known = new Map<Identity, Map<string, Cohort>>()
  private readonly members = new Map<Peers, Array<Cohort>>()
  readonly #all: Array<Cohort> = []

  constructor(private readonly policy: Policy) {
    this.sets = [...new Set(policy.rules.flatMap(({ consumers }) => consumers.remotes.map((r) => r.addresses)))]
    this.edges = this.sets
      .flatMap(({ ranges }) => ranges.flatMap(({ first, last }) => [first, last + 1n]))
      .sort((a, b) => (a < b ? -1 : a > b ? 1 : 0))
  }

  get all(): ReadonlyArray<Cohort> {
    return this.#all
  }

  of(view: View, workload: Workload): Cohort {
    const identity = this.policy.identityOf(view, workload)
    const isOffline = workload.agent?.status === "active" && !workload.online
    const zones = this.zonesOf(workload)
    const key = `${isOffline}|${zones.map((zone) => zone.key).join("|")}`
    const ofIdentity = this.known.get(identity) ?? new Map<string, Cohort>()
    let cohort = ofIdentity.get(key)
    if (cohort === undefined) {
      cohort = { number: this.#all.length, identity, isOffline, zones }
      this.#all.push(cohort)
      this.known.set(identity, ofIdentity.set(key, cohort))
      for (const peers of new Set([...identity.copiesSeenIn, ...zones.flatMap(({ sets }) => [...sets])])) {
        if (this.members.get(peers)?.push(cohort) === undefined) this.members.set(peers, [cohort])
      }
    }
    return cohort
  }

  /** The cohorts that are among the peers, with at least one address. Later ones are added at the end. */
  among(peers: Peers): ReadonlyArray<Cohort> {
    return this.members.get(peers) ?? []
  }

  private zonesOf({ addresses }: Workload): ReadonlyArray<Zone> {
    if (addresses.length === 0 || this.sets.length === 0) return [nowhere]
    const zones = addresses.map(({ address }) => this.zoneOf(parseAddress(address)))
    if (zones.length === 1) return zones
    return [...new Map(zones.map((zone) => [zone.key, zone])).values()].sort((a, b) => (a.key < b.key ? -1 : 1))
  }

  private zoneOf(address: Address | undefined): Zone {
    if (address === undefined) return nowhere
    let [low, high] = [0, this.edges.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((this.edges[middle] ?? address) <= address) low = middle + 1
      else high = middle
    }
    let zone = this.zones.get(low)
    if (zone === undefined) {
      const holding = [...this.sets.entries()].filter(([, set]) => set.has(address))
      zone = { key: holding.map(([index]) => index).join(), sets: new Set(holding.map(([, set]) => set)) }
      this.zones.set(low, zone)
    }
    return zone
  }
}
