/**
 * Makes a member the leader, when the leader is lost.
 *
 * 1. It asks the other regions for their status, and refuses if one of them leads or has writes that this one lacks.
 * 2. It has a majority store the next term. The former leader can then no longer renew its lease, wherever it is.
 * 3. It waits until that lease must have run out, and asks again: the leader may have written, or another been promoted.
 * 4. It promotes the standby, and stores the term there. Each step can be repeated if a later one fails.
 */
import { Effect, Either } from "effect"
import type { EngineError, IllegalState } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { inOneStep } from "../../base/runtime/pacing.js"
import { firstOrg } from "../../base/schema/ids.js"
import { View } from "../../records/catalog/View.js"
import { byTerm, noTerm, regionNamed, regionsOf, type Term, termOf } from "../../records/regions.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { isSameTerm, leaseMillis, type RegionStatus, tally } from "../../store/regions/Leadership.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { storeRegion } from "./record.js"
import { askStatus, lagSecondsOf, learnTerm } from "./rounds.js"

export interface PromotionTerms<E> {
  /** Goes on without a majority, on the operator's word that no silent region leads. Those then lose their votes. */
  readonly force: boolean
  readonly dryRun: boolean
  /** Refuses if the policy database cannot be promoted. */
  readonly checkDatabase: Effect.Effect<void, E>
  /** Makes the policy database a primary, unless it is one. */
  readonly promoteDatabase: Effect.Effect<void, E>
}

export interface Promotion {
  readonly formerLeader: string
  /** The regions that did not answer. */
  readonly silent: ReadonlyArray<string>
  /** How long ago this region was last known to have all of the leader's writes. */
  readonly lagSeconds: number | null
}

type Statuses = ReadonlyMap<string, RegionStatus>

const checkRivals = (view: View, statuses: Statuses): Either.Either<void, IllegalState> => {
  for (const [name, { leads, storedTerm, revision }] of statuses) {
    if (leads) return illegal("leader_answers", `${name} still leads. Stop its servers and its database first`)
    // The database of a former leader may have gone further, but on a history that has been given up.
    const order = byTerm(storedTerm, termOf(view))
    if (order > 0 || (order === 0 && revision > view.snapshot.head.revision)) {
      return illegal("region_behind", `${name} has writes that this region lacks. Promote that one instead`)
    }
  }
  return Either.void
}

const checkMajority = (
  view: View,
  own: string,
  agrees: (name: string) => boolean
): Either.Either<void, IllegalState> => {
  const [ayes, voters] = tally(view, own, ({ id }) => agrees(id))
  if (2 * ayes > voters) return Either.void
  const message =
    `Only ${ayes} of ${voters} regions can be reached, so another may be leading. ` +
    "Make sure that no server of the others is running, and add --force"
  return illegal("no_majority", message)
}

const takeLead = (tx: Transaction, { number, leader }: Term, keepsVote: (name: string) => boolean): void => {
  for (const before of regionsOf(tx.view)) {
    const next = { ...before, ...tx.updated(before) }
    if (before.id === leader) storeRegion(tx, "supercluster.promote", before, { ...next, term: number, votes: true })
    else if (before.votes && !keepsVote(before.id)) {
      storeRegion(tx, "supercluster.update_region", before, { ...next, votes: false })
    }
  }
}

export const promoteRegion = <E>(
  region: OwnRegion,
  { force, dryRun, checkDatabase, promoteDatabase }: PromotionTerms<E>
): Effect.Effect<Promotion, E | EngineError> =>
  Effect.gen(function* () {
    const { name, leadership, parts } = region
    const peers = region.others(yield* region.view)
    yield* learnTerm(region, noTerm)
    const statuses = yield* parts.exchange.askAll(peers, askStatus, noTerm)
    const view = new View(yield* parts.policy.latest, firstOrg)
    if (regionNamed(view, name) === undefined) {
      return yield* illegal(
        "unknown_region",
        `${name} is no region of this supercluster. Give the servers' --public-url`
      )
    }
    yield* checkRivals(view, statuses)
    if (!force) yield* checkMajority(view, name, (peer) => statuses.has(peer))
    yield* checkDatabase
    for (const { term } of statuses.values()) leadership.hear(term)
    const silent = peers.flatMap(({ id }) => (statuses.has(id) ? [] : id))
    const outcome = { formerLeader: termOf(view).leader, silent, lagSeconds: yield* lagSecondsOf(region) }
    if (dryRun) return outcome

    const term = { number: leadership.term(view).number + 1, leader: name }
    yield* learnTerm(region, term)
    const votes = yield* parts.exchange.askAll(peers, askStatus, term)
    const agrees = (peer: string): boolean => isSameTerm(votes.get(peer)?.term ?? noTerm, term)
    const hasMajority = checkMajority(view, name, agrees)
    if (!force) yield* hasMajority
    yield* Effect.sleep(leaseMillis)

    const voters = peers.filter(({ id }) => votes.has(id))
    const since = yield* parts.exchange.askAll(voters, askStatus, term)
    for (const status of since.values()) leadership.hear(status.term)
    yield* learnTerm(region, term)
    const latest = leadership.term(view)
    if (!isSameTerm(latest, term)) {
      return yield* illegal("promotion_overtaken", `${latest.leader} has been promoted meanwhile`)
    }
    yield* checkRivals(new View(yield* parts.policy.latest, firstOrg), since)

    yield* promoteDatabase
    yield* region.write(
      inOneStep((tx) => Either.right(takeLead(tx, term, (peer) => Either.isRight(hasMajority) || agrees(peer))))
    )
    return outcome
  })
