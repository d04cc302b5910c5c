import { Array as Arr, Clock, Effect, type Scope } from "effect"
import type { Store } from "../catalog/Store.js"
import { View } from "../catalog/View.js"
import { prepareRules } from "../host-policy/resolve.js"
import { paced } from "../runtime/paced.js"
import type { OrgId } from "../schema/ids.js"

/** How often a server with waiting agents looks at the store's head. Writes that come closer together share one look. */
const pollMillis = 100

interface Wait {
  readonly orgId: OrgId
  readonly isOver: (view: View) => boolean
}

interface Waiter extends Wait {
  seenToken: string
  readonly wake: () => void
}

export interface WaitingRoom {
  /** Ends once `isOver` holds for a revision after the one that was seen, whichever server wrote it. */
  readonly until: (seenToken: string, wait: Wait) => Effect.Effect<void>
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

    const look = Effect.gen(function* () {
      // One that arrives during the query may have seen a later revision than its answer.
      const present = [...waiters]
      const head = yield* store.latest
      const behind = present.filter(({ seenToken }) => seenToken !== head.head.token)
      for (const group of Object.values(Arr.groupBy(behind, ({ orgId }) => `org ${orgId}`))) {
        const view = new View(head, group[0].orgId)
        const testAll = paced(function* () {
          for (const waiter of group) {
            waiter.seenToken = head.head.token
            if (waiters.has(waiter) && waiter.isOver(view)) waiter.wake()
            yield
          }
        })
        // Their own requests then meet the same defect and report it, while other orgs go on waiting.
        const wakeAll = Effect.sync(() => group.forEach(({ wake }) => wake()))
        yield* Effect.catchAllDefect(Effect.zipRight(prepareRules(view), testAll), () => wakeAll)
      }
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

    const until: WaitingRoom["until"] = (seenToken, wait) =>
      Effect.async((resume) => {
        if (isClosed) return resume(Effect.void)
        const wake = (): void => {
          waiters.delete(waiter)
          resume(Effect.void)
        }
        const waiter = { ...wait, seenToken, wake }
        waiters.add(waiter)
        occupied.unsafeOpen()
        return Effect.sync(() => waiters.delete(waiter))
      })

    return { until, close }
  })
