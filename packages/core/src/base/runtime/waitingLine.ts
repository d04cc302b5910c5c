import { Effect } from "effect"

/** Runs an effect once it has a place. */
export type WaitingLine = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

interface Caller {
  hasPlace: boolean
  wake?: () => void
}

/**
 * Lets so many effects run at once, in the order in which they came. It is for lines in which thousands may wait. Effect's
 * semaphore wakes them all whenever one leaves, and each that must wait again grows, so its time and memory are quadratic.
 */
export const waitingLine = (places = 1): WaitingLine => {
  const waiting = new Set<Caller>()
  let free = places

  const leave = (caller: Caller): void => {
    if (!caller.hasPlace) return void waiting.delete(caller)
    const [next] = waiting
    if (next === undefined) return void free++
    waiting.delete(next)
    next.hasPlace = true
    next.wake?.()
  }

  return (effect) =>
    Effect.suspend(() => {
      const caller: Caller = { hasPlace: false }
      const enter = Effect.async<void>((resume) => {
        caller.wake = () => resume(Effect.void)
        if (free === 0) return void waiting.add(caller)
        free--
        caller.hasPlace = true
        caller.wake()
      })
      return Effect.ensuring(
        Effect.zipRight(enter, effect),
        Effect.sync(() => leave(caller))
      )
    })
}
