import { derived } from "../../base/runtime/derived.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { LabelSet } from "../meaning/selectors.js"
import type { Entry, Traffic } from "../meaning/traffic.js"
import type { CompiledRule, Remote } from "./compile.js"
import { PortIndex } from "./PortIndex.js"
import type { Membership } from "./RuleGroup.js"
import { holds, type Sorted } from "./sorted.js"

/** One entry that one copy of a rule opens or closes on a provider. */
export interface Offer {
  readonly rule: CompiledRule
  /** The labels that the rule's scopes test. */
  readonly labels: LabelSet
  /** False when peers are given a virtual service's override addresses in the place of this workload's. */
  readonly isSeenByPeers: boolean
  readonly entry: Entry
  readonly copy: number
  /** The copy that a source must consume. It is null when the rule also has consumers that it matches by address. */
  readonly guard: number | null
}

/** One entry that a rule opens or closes from a consumer to an address. */
export interface RemoteOffer {
  readonly rule: CompiledRule
  readonly remote: Remote
  readonly entry: Entry
  readonly guard: null
}

/** With more rules than this, a membership's offers are shared. Fewer are copied, since one index is quickest to search. */
const fewRules = 32

/** The offers of a large group's membership. A source finds its own by the copies that it holds, or by the port if it holds many. */
export class SharedOffers<A extends Offer | RemoteOffer> {
  private readonly byGuard: ReadonlyMap<number | null, PortIndex<A>>
  #whole: PortIndex<A> | undefined

  constructor(readonly all: ReadonlyArray<A>) {
    this.byGuard = new Map(
      Array.from(
        groupBy(all, ({ guard }) => guard),
        ([guard, same]) => [guard, PortIndex.of(same)]
      )
    )
  }

  candidates(traffic: Traffic | null, held: Sorted): ReadonlyArray<A> {
    if (held.length > fewRules) return (this.#whole ??= PortIndex.of(this.all)).candidates(traffic, held)
    let found = this.byGuard.get(null)?.candidates(traffic, held) ?? []
    for (const guard of held) {
      const more = this.byGuard.get(guard)?.candidates(traffic, held)
      if (more?.length) found = found.concat(more)
    }
    return found
  }
}

const offersOf = derived((membership: Membership) => membership.offers())
const sharedOffersOf = derived((membership: Membership) => new SharedOffers(membership.offers()))
const sharedRoutesOf = derived((membership: Membership) => new SharedOffers(membership.routes()))

/** What the rules of some memberships open or close. */
export class Offers<A extends Offer | RemoteOffer> {
  static readonly #none = new Offers<never>(PortIndex.of([]), [])

  private constructor(
    readonly own: PortIndex<A>,
    readonly shared: ReadonlyArray<SharedOffers<A>>
  ) {}

  static onProviders(memberships: ReadonlyArray<Membership>): Offers<Offer> {
    const isLarge = ({ group }: Membership): boolean => group.rules.length > fewRules
    const own = memberships.flatMap((membership) => (isLarge(membership) ? [] : offersOf(membership)))
    return new Offers(PortIndex.of(own), memberships.filter(isLarge).map(sharedOffersOf))
  }

  static toRemotes(memberships: ReadonlyArray<Membership>): Offers<RemoteOffer> {
    if (memberships.every(({ group }) => group.rulesToRemotes.length === 0)) return Offers.#none
    const isLarge = ({ group }: Membership): boolean => group.rulesToRemotes.length > fewRules
    const own = memberships.flatMap((membership) => (isLarge(membership) ? [] : membership.routes()))
    return new Offers(PortIndex.of(own), memberships.filter(isLarge).map(sharedRoutesOf))
  }

  /** At least all that fit the traffic and matter to a source that holds these copies. Null is any traffic. */
  candidates(traffic: Traffic | null, held: Sorted): ReadonlyArray<A> {
    let found = this.own.candidates(traffic, held)
    for (const shared of this.shared) found = found.concat(shared.candidates(traffic, held))
    return found
  }

  /** Just those that matter to a source that holds these copies. */
  heldBy(held: Sorted): Array<A> {
    return this.candidates(null, held).filter(({ guard }) => guard === null || holds(held, guard))
  }

  /** Each list once, for a caller that treats a shared one once for all who share it. */
  get lists(): Array<ReadonlyArray<A>> {
    return [...this.shared.map(({ all }) => all), this.own.all]
  }
}
