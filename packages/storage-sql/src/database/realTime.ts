import { Clock, Effect } from "effect"

const wallClock = Clock.make()

/** A database keeps real time even while its caller runs under a test clock, so waits for it must too. */
export const inRealTime = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.withClock(effect, wallClock)

/** Lets the event loop turn between two batches, since SQLite's driver is synchronous. */
export const pause: Effect.Effect<void> = Effect.async((resume) => void setImmediate(() => resume(Effect.void)))
