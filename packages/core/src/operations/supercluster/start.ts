import { Cause, Effect, type Scope } from "effect"
import type { EngineError } from "../../base/errors.js"
import { startTimer } from "../../base/runtime/exclusive.js"
import { inRealTime } from "../../base/runtime/realTime.js"
import type { OwnRegion } from "../../store/regions/OwnRegion.js"
import { makeDelivery } from "./delivery.js"
import { announceAddress, announceMachines } from "./facts.js"
import { foundSupercluster, takeMembers } from "./membership.js"
import { askStatus, makeRound, statusOf } from "./rounds.js"

const pause = inRealTime(Effect.sleep("1 second"))

/** Repeats some work until the scope closes. A link may be down for days, so the log is told only when that changes. */
const keepDoing = (
  what: string,
  work: Effect.Effect<void, EngineError>,
  between: Effect.Effect<unknown>
): Effect.Effect<unknown, never, Scope.Scope> => {
  let trouble: string | null = null
  const note = (now: string | null): Effect.Effect<void> => {
    const isNews = now !== trouble
    trouble = now
    if (!isNews) return Effect.void
    return now === null ? Effect.logInfo(`Able to ${what} again`) : Effect.logWarning(`Cannot ${what}: ${now}`)
  }
  const once = Effect.matchCauseEffect(work, {
    onSuccess: () => note(null),
    onFailure: (cause) => note(Cause.isFailType(cause) ? cause.error.message : Cause.pretty(cause))
  })
  return Effect.forkScoped(Effect.interruptible(Effect.forever(Effect.zipRight(between, once))))
}

/** Answers the other regions from now on, and gives the work that is to be repeated. A first region founds the supercluster. */
export const enterRegion = (region: OwnRegion) =>
  Effect.gen(function* () {
    const round = makeRound(region)
    yield* round
    if (yield* foundSupercluster(region)) yield* Effect.logInfo(`Created a supercluster, which ${region.name} leads`)
    region.parts.exchange.offer(askStatus, (term) => statusOf(region, term))
    takeMembers(region)
    yield* announceAddress(region)
    return { round, delivery: makeDelivery(region) }
  })

/** Takes this server's part in its supercluster, until the scope closes. */
export const startRegion = (region: OwnRegion) =>
  Effect.gen(function* () {
    const { held } = region.parts
    const { round, delivery } = yield* enterRegion(region)
    yield* keepDoing("tell which region leads", round, pause)
    // A write goes out within a tenth of a second, together with those that follow it that closely.
    const untilDue = Effect.all([
      Effect.race(pause, held.hasNew.await),
      inRealTime(Effect.sleep(100)),
      held.hasNew.close
    ])
    yield* keepDoing("pass writes on to the leader", delivery, untilDue)
    yield* Effect.forkScoped(Effect.interruptible(Effect.ignore(announceMachines(region))))
    yield* startTimer("region_machines", "1 minute", announceMachines(region))
  })
