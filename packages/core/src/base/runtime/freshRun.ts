import { Effect, type Exit } from "effect"
import { waitingLine } from "./waitingLine.js"

/**
 * Gives each caller the outcome of a run of `effect` that started after the caller arrived, so that it is no older than
 * the call. Runs take turns, and one serves all who were waiting when it started. Nothing is kept for later callers.
 */
export const freshRun = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E> => {
  const turns = waitingLine()
  const waiting = new Set<{ exit?: Exit.Exit<A, E> }>()

  const run = Effect.suspend(() => {
    const served = [...waiting]
    return Effect.flatMap(Effect.exit(effect), (exit) => {
      for (const caller of served) caller.exit = exit
      return exit
    })
  })

  return Effect.suspend(() => {
    const caller: { exit?: Exit.Exit<A, E> } = {}
    waiting.add(caller)
    const inTurn = (): Effect.Effect<A, E> => turns(Effect.suspend(() => caller.exit ?? run))
    // Each caller first yields, so that those who come together all arrive in time.
    return Effect.ensuring(
      Effect.flatMap(Effect.yieldNow(), () => caller.exit ?? inTurn()),
      Effect.sync(() => waiting.delete(caller))
    )
  })
}
