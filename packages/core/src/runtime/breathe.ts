import { Effect } from "effect"
import { SimulatedTime } from "./SimulatedTime.js"

const nextTurn: Effect.Effect<void> = Effect.async((resume) => {
  const timer = setTimeout(() => resume(Effect.void), 0)
  return Effect.sync(() => clearTimeout(timer))
})

/**
 * Lets the event loop serve other requests between two batches of synchronous work. `Effect.yieldNow` stays in the
 * microtask queue and `Effect.sleep` would wait for a test clock, so this uses a real timer. Under simulated time it does
 * nothing, because the order of work must then not depend on the machine's speed.
 */
export const breathe: Effect.Effect<void> = Effect.flatMap(SimulatedTime, (time) =>
  time === null ? nextTurn : Effect.void
)
