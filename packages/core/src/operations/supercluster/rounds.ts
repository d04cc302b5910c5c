// The rounds in which a server asks every other region for its status. `store/regions/Leadership.ts` says why.
import { Clock, Effect, Either, Option, Schema } from "effect"
import type { StorageError } from "../../base/errors.js"
import { inOneStep } from "../../base/runtime/pacing.js"
import { firstOrg } from "../../base/schema/ids.js"
import { View } from "../../records/catalog/View.js"
import { noTerm, regionNamed, type Term, termOf } from "../../records/regions.js"
import type { Question } from "../../store/regions/Exchange.js"
import { isSameTerm, laterTerm, type RegionStatus } from "../../store/regions/Leadership.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { storeRegion } from "./record.js"

export const roundSpace = "region"
const keys = { term: "term", currentAt: "current_at", ledAt: "led_at" }

/** The asker tells the latest term that it knows of, and the other has stored that by the time it answers. */
export const askStatus: Question<Term, RegionStatus> = { name: "status", patience: "4 seconds" }

const decodeTerm = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ number: Schema.Number, leader: Schema.String }))
)
const termIn = (text: string | null | undefined): Term => Option.getOrElse(decodeTerm(text), () => noTerm)

/** Stores a term for all of the region's servers, if it is later than theirs. */
export const learnTerm = ({ parts, leadership }: OwnRegion, term: Term): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const { own } = parts.presence
    const later = (text: string | null | undefined): Term => laterTerm(termIn(text), term)
    const stored = (yield* own.read(roundSpace, [keys.term])).get(keys.term)
    const former = isSameTerm(later(stored), termIn(stored))
      ? stored
      : yield* own.update(roundSpace, keys.term, (text) => JSON.stringify(later(text)))
    leadership.hear(later(former))
  })

/** For how long the region's policy may have lacked some of the leader's. Null if that was never known. */
export const lagSecondsOf = (region: OwnRegion): Effect.Effect<number | null, StorageError> =>
  Effect.gen(function* () {
    const stored = (yield* region.parts.presence.own.read(roundSpace, [keys.currentAt])).get(keys.currentAt)
    const nowMillis = yield* Clock.currentTimeMillis
    return stored === undefined ? null : Math.max(0, Math.floor((nowMillis - Number(stored)) / 1000))
  })

export const statusOf = (region: OwnRegion, told: Term): Effect.Effect<RegionStatus, StorageError> =>
  Effect.gen(function* () {
    yield* learnTerm(region, told)
    const view = new View(yield* region.parts.policy.latest, firstOrg)
    return {
      term: region.leadership.term(view),
      leads: yield* region.leads,
      revision: view.snapshot.head.revision,
      storedTerm: termOf(view),
      lagSeconds: yield* lagSecondsOf(region),
      numHeld: region.parts.held.count
    }
  })

/** A region that has joined, or that a forced promotion left out, votes from when it is heard to follow this leader. */
const admitVoters = (region: OwnRegion, view: View) => {
  const heard = region
    .others(view)
    .filter(({ id, votes }) => !votes && isSameTerm(region.leadership.statuses.get(id)?.term ?? noTerm, termOf(view)))
  if (heard.length === 0) return Effect.void
  return region.write(
    inOneStep((tx) => {
      for (const { id } of heard) {
        const before = regionNamed(tx.view, id)
        if (before?.votes !== false) continue
        storeRegion(tx, "supercluster.update_region", before, { ...before, votes: true, ...tx.updated(before) })
      }
      return Either.void
    })
  )
}

/** Makes the effect that runs one round. */
export const makeRound = (region: OwnRegion) => {
  const { leadership, parts } = region
  // The leader's revision at some time. Once the standby has it, the region is known to have been current as of then.
  let sample: { readonly revision: number; readonly atMillis: number } | null = null

  const noteTime = (key: string, millis: number) => parts.presence.own.write(roundSpace, new Map([[key, `${millis}`]]))

  const measureLag = (view: View, startedMillis: number, leads: boolean): Effect.Effect<void, StorageError> => {
    const term = leadership.term(view)
    const status = leadership.statuses.get(term.leader)
    const fresh = status?.leads ? { revision: status.revision, atMillis: startedMillis } : null
    // The revisions of a former leader's database are of another history.
    const hasReached = (each: typeof sample): boolean =>
      each !== null && isSameTerm(termOf(view), term) && view.snapshot.head.revision >= each.revision
    const atMillis = leads ? startedMillis : [fresh, sample].find(hasReached)?.atMillis
    if (atMillis !== undefined || sample === null) sample = fresh
    return atMillis === undefined ? Effect.void : noteTime(keys.currentAt, atMillis)
  }

  return Effect.gen(function* () {
    const startedMillis = yield* Clock.currentTimeMillis
    yield* parts.held.latest
    const before = yield* region.view
    yield* learnTerm(region, termOf(before))
    const statuses = yield* parts.exchange.askAll(region.others(before), askStatus, leadership.term(before))
    const view = new View(yield* parts.policy.latest, firstOrg)
    const ledAt = (yield* parts.presence.own.read(roundSpace, [keys.ledAt])).get(keys.ledAt)
    if (leadership.takeRound(view, statuses, startedMillis, Number(ledAt ?? -Infinity))) {
      yield* noteTime(keys.ledAt, startedMillis)
    }
    const leads = yield* region.leads
    yield* measureLag(view, startedMillis, leads)
    if (leads) yield* admitVoters(region, view)
  })
}
