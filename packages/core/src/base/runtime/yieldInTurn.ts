import { Effect } from "effect"
import { yieldToEventLoop } from "./pacing.js"
import { SimulatedTime } from "./SimulatedTime.js"

const turn = Effect.unsafeMakeSemaphore(1).withPermits(1)

/** Like `yieldToEventLoop`, for work of which clients can start any amount. Only one goes on in each turn of the loop. */
export const yieldInTurn: Effect.Effect<void> = Effect.flatMap(SimulatedTime, (time) =>
  time === null ? Effect.asVoid(turn(yieldToEventLoop)) : Effect.void
)
