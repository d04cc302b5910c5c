import { Effect } from "effect"

/**
 * Lets the event loop serve other requests between two batches of synchronous work. `Effect.yieldNow` stays in the
 * microtask queue and `Effect.sleep` would wait for a test clock, so this uses a real timer.
 */
export const breathe: Effect.Effect<void> = Effect.async((resume) => {
  const timer = setTimeout(() => resume(Effect.void), 0)
  return Effect.sync(() => clearTimeout(timer))
})
