/**
 * Decides whether this server may write the policy database. Two regions never both may, even when a leader that was
 * taken for lost comes back with a database that still names it.
 *
 * 1. Each server asks every other region for its status, every second. Both sides tell the latest term that they know of.
 * 2. If the catalog names this region as the leader and a majority answers with that same term, the server leads for
 *    the next `leaseMillis`. While a server of the region still leads, half is enough, so one of two can lose the other.
 * 3. A promotion has more than half of the regions store a later term, and then waits out the lease.
 */
import { Order } from "effect"
import type { View } from "../../records/catalog/View.js"
import { byTerm, noTerm, type Region, regionsOf, type Term, termOf } from "../../records/regions.js"

export const leaseMillis = 15_000

/** What a region answers to another. */
export interface RegionStatus {
  /** The latest that it has heard of, which its catalog may not have yet. */
  readonly term: Term
  readonly leads: boolean
  /** The head of its policy database, and the term that is stored there. */
  readonly revision: number
  readonly storedTerm: Term
  /** How old its policy may be. Null if it has never compared that with a leader's. */
  readonly lagSeconds: number | null
  readonly numHeld: number
}

export const isSameTerm = (a: Term, b: Term): boolean => byTerm(a, b) === 0

export const laterTerm: (a: Term, b: Term) => Term = Order.max(byTerm)

/** How many of the regions that vote are this one or agree with it, and how many vote. */
export const tally = (view: View, own: string, agrees: (region: Region) => boolean): readonly [number, number] => {
  const voters = regionsOf(view).filter(({ votes }) => votes)
  return [voters.filter((region) => region.id === own || agrees(region)).length, voters.length]
}

export class Leadership {
  /** What the other regions said in the last round. One that did not answer is absent. */
  statuses: ReadonlyMap<string, RegionStatus> = new Map()
  private heard = noTerm
  private leadsUntilMillis = -Infinity

  constructor(private readonly own: string) {}

  hear(term: Term): void {
    this.heard = laterTerm(this.heard, term)
  }

  term(view: View): Term {
    return laterTerm(termOf(view), this.heard)
  }

  leads(view: View, nowMillis: number): boolean {
    return regionsOf(view).length === 0 || (nowMillis < this.leadsUntilMillis && this.isNamed(view))
  }

  /** Takes the answers of a round, and says whether they renew the lease, as one last did for a server at `ledMillis`. */
  takeRound(
    view: View,
    statuses: ReadonlyMap<string, RegionStatus>,
    startedMillis: number,
    ledMillis: number
  ): boolean {
    this.statuses = statuses
    for (const { term } of statuses.values()) this.hear(term)
    const term = termOf(view)
    const [ayes, voters] = tally(view, this.own, ({ id }) => isSameTerm(statuses.get(id)?.term ?? noTerm, term))
    const isEnough = Math.abs(startedMillis - ledMillis) < leaseMillis ? 2 * ayes >= voters : 2 * ayes > voters
    const isRenewed = regionsOf(view).length === 0 || (isEnough && this.isNamed(view))
    if (isRenewed) this.leadsUntilMillis = startedMillis + leaseMillis
    return isRenewed
  }

  /** Whether the catalog has this region as the leader, and no later term has been heard of. */
  isNamed(view: View): boolean {
    const term = termOf(view)
    return term.leader === this.own && byTerm(this.heard, term) <= 0
  }
}
