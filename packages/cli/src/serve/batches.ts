import { Effect } from "effect"

/**
 * Answers the requests that arrive in one turn of the event loop together, and only then sends their responses. They
 * share one query of the head revision, and each stage finds its code in the processor's caches. Nothing waits for more
 * requests to come, so a lone one is not delayed.
 */
export const inBatches = <A, E, R>(app: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
  const waiting: Array<(turn: Effect.Effect<void>) => void> = []
  const endTurn = (): void => {
    for (const resume of waiting.splice(0)) resume(Effect.void)
  }
  const turn = Effect.async<void>((resume) => {
    if (waiting.push(resume) === 1) setImmediate(endTurn)
  })
  return Effect.zipLeft(Effect.zipRight(turn, app), Effect.yieldNow())
}
