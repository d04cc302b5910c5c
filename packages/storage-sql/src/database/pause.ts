import { Effect } from "effect"

/** Lets the event loop turn between two batches, since SQLite's driver is synchronous. */
export const pause: Effect.Effect<void> = Effect.async((resume) => void setImmediate(() => resume(Effect.void)))
