import { Effect } from "effect"
import { setFlagsFromString } from "node:v8"

/**
 * With memory to spare, V8 lets the heap reach four times what is live before it collects. Most of a server's heap is
 * the estate, so that would be gigabytes of garbage. An operator's own choice of this flag stands.
 */
export const limitHeapGrowth: Effect.Effect<void> = Effect.sync(() => {
  if (!process.execArgv.some((flag) => /^--heap[-_]growing[-_]percent/.test(flag))) {
    setFlagsFromString("--heap-growing-percent=50")
  }
})
