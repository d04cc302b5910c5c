import { type Address, parseAddress } from "../addresses/address.js"
import type { AddressSet } from "../addresses/AddressSet.js"
import type { View } from "../catalog/View.js"
import type { Identity } from "../decisions/Identity.js"
import type { Policy } from "../decisions/Policy.js"
import { nowhere, type Zone, zoning } from "../reachability/zones.js"
import { ensure } from "../runtime/ensure.js"
import type { Workload } from "../workloads/model.js"

/** The sources of a rule: those in one of its copies, or those at some addresses. */
export type Peers = number | AddressSet

/** The workloads that no host can tell apart when they connect to it. */
export interface Cohort {
  /** Cohorts are numbered from 0, in the order in which they are met. */
  readonly number: number
  readonly identity: Identity
  /** Whether allow rules have stopped matching its labels, because its agents are silent. */
  readonly isOffline: boolean
  /** Where their addresses lie, among those that rules take as sources. A workload with no address lies nowhere. */
  readonly zones: ReadonlyArray<Zone>
}

/** Whether sources count as the policy intends, or as at present, when offline ones are out of allow rules. */
export type Outlook = "intended" | "present"

/** The cohorts that one policy has met. It only grows, and so serves every revision of the inventory at once. */
export class Cohorts {
  /** Null when no rule takes addresses as sources, so that none needs parsing. */
  private readonly zoneOf: ((address: Address) => Zone) | null
  private readonly known = new Map<Identity, Map<string, Cohort>>()
  private readonly members = new Map<Peers, Array<Cohort>>()
  readonly #all: Array<Cohort> = []

  constructor(
    private readonly policy: Policy,
    private readonly outlook: Outlook
  ) {
    const sets = new Set(policy.rules.flatMap(({ consumers }) => consumers.remotes.map(({ addresses }) => addresses)))
    this.zoneOf = sets.size === 0 ? null : zoning([...sets])
  }

  get all(): ReadonlyArray<Cohort> {
    return this.#all
  }

  of(view: View, workload: Workload): Cohort {
    const identity = this.policy.identityOf(view, workload)
    const isOffline = this.outlook === "present" && workload.agent?.status === "active" && !workload.online
    const zones = this.zonesOf(workload)
    const key = `${isOffline}|${zones.map(({ number }) => number).join()}`
    const ofIdentity = ensure(this.known, identity, () => new Map())
    return ensure(ofIdentity, key, () => this.enrol({ number: this.#all.length, identity, isOffline, zones }))
  }

  /** The cohorts that are among the peers, with at least one address. Later ones are added at the end. */
  among(peers: Peers): ReadonlyArray<Cohort> {
    return this.members.get(peers) ?? []
  }

  private enrol(cohort: Cohort): Cohort {
    this.#all.push(cohort)
    for (const peers of new Set([...cohort.identity.copiesSeenIn, ...cohort.zones.flatMap(({ sets }) => [...sets])])) {
      ensure(this.members, peers, () => []).push(cohort)
    }
    return cohort
  }

  private zonesOf({ addresses }: Workload): ReadonlyArray<Zone> {
    const { zoneOf } = this
    if (addresses.length === 0 || zoneOf === null) return [nowhere]
    const zones = addresses.map(({ address: text }) => {
      const address = parseAddress(text)
      return address === undefined ? nowhere : zoneOf(address)
    })
    return zones.length === 1 ? zones : [...new Set(zones)].sort((a, b) => a.number - b.number)
  }
}
