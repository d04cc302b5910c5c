import { Clock, Effect, type Scope } from "effect"
import type { Snapshot } from "../catalog/Snapshot.js"
import type { Store } from "../catalog/Store.js"
import { paced } from "../runtime/paced.js"

/** How often a server with waiting agents looks at the store's head. Writes that come closer together share one look. */
const pollMillis = 100

interface Waiter {
  seen: Snapshot
  readonly isOver: (snapshot: Snapshot) => boolean
  readonly wake: () => void
}

export interface WaitingRoom {
  /** Ends once `isOver` holds for a revision after `seen`, whichever server wrote it. */
  readonly until: (seen: Snapshot, isOver: (snapshot: Snapshot) => boolean) => Effect.Effect<void>
  /** Ends every wait, now and from now on. */
  readonly close: Effect.Effect<void>
}

/** One head query and one fiber serve all of a server's waiting agents, and nothing runs while none waits. */
export const makeWaitingRoom = (store: Store): Effect.Effect<WaitingRoom, never, Scope.Scope> =>
  Effect.gen(function* () {
    const waiters = new Set<Waiter>()
    const occupied = yield* Effect.makeLatch()
    // Other servers write in real time, even when this one runs on a test clock.
    const realTime = Clock.make()
    let isClosed = false

    const test = (waiter: Waiter, head: Snapshot): void => {
      if (waiter.seen.head.token === head.head.token || !waiters.has(waiter)) return
      waiter.seen = head
      try {
        if (waiter.isOver(head)) waiter.wake()
      } catch {
        // The waiter's own request meets the same defect and reports it, while the others go on waiting.
        waiter.wake()
      }
    }

    const look = Effect.gen(function* () {
      // One that arrives during the query may have seen a later revision than its answer.
      const present = [...waiters]
      const head = yield* store.latest
      yield* paced(function* () {
        for (const waiter of present) yield test(waiter, head)
      })
    })

    yield* Effect.gen(function* () {
      yield* occupied.await
      yield* Effect.withClock(Effect.sleep(pollMillis), realTime)
      // While the store is down no policy can change, so agents lose nothing by waiting on.
      yield* Effect.ignore(look)
      if (waiters.size === 0) occupied.unsafeClose()
    }).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)

    const close = Effect.sync(() => {
      isClosed = true
      for (const { wake } of waiters) wake()
    })
    yield* Effect.addFinalizer(() => close)

    const until: WaitingRoom["until"] = (seen, isOver) =>
      Effect.async((resume) => {
        if (isClosed) return resume(Effect.void)
        const wake = (): void => {
          waiters.delete(waiter)
          resume(Effect.void)
        }
        const waiter = { seen, isOver, wake }
        waiters.add(waiter)
        occupied.unsafeOpen()
        return Effect.sync(() => waiters.delete(waiter))
      })

    return { until, close }
  })
