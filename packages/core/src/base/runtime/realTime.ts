import { Clock, Effect } from "effect"

const realClock = Clock.make()

/** A wait for another machine takes real time, even in an engine that runs on a test clock. */
export const inRealTime = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.withClock(effect, realClock)
