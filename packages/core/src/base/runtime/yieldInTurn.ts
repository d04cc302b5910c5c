import { Effect } from "effect"
import { yieldToEventLoop } from "./pacing.js"
import { SimulatedTime } from "./SimulatedTime.js"
import { waitingLine } from "./waitingLine.js"

const turn = waitingLine()

/** Like `yieldToEventLoop`, for work of which clients can start any amount. Only one goes on in each turn of the loop. */
export const yieldInTurn: Effect.Effect<void> = Effect.flatMap(SimulatedTime, (time) =>
  time === null ? Effect.asVoid(turn(yieldToEventLoop)) : Effect.void
)
