/**
 * Holds the requests of agents that wait for their policy to change.
 *
 * 1. A request whose policy is unchanged joins the waiters, with the revision that it has seen.
 * 2. While any waits, one fiber asks the store for its newest revision ten times a second, so other servers' writes count.
 * 3. After a write, it tests a few waiters in each turn of the event loop, and wakes those whose policy has changed.
 * 4. A woken request works out its own answer.
 */
import { Effect, type Scope } from "effect"
import { groupBy } from "../../base/runtime/groupBy.js"
import { yieldToEventLoop } from "../../base/runtime/pacing.js"
import { inRealTime } from "../../base/runtime/realTime.js"
import type { OrgId } from "../../base/schema/ids.js"
import type { View } from "../../records/catalog/View.js"
import type { Store } from "../../store/catalog/Store.js"
import type { PreparedView } from "./rules-queue.js"

/** How often a server with waiting agents looks at the store's head. Writes that come closer together share one look. */
const pollMillis = 100

/** The most that are tested in one turn of the event loop. */
const batchSize = 50

/**
 * How many waiters may be woken in one turn of the event loop. A turn that writes many answers keeps other callers
 * waiting. But when other long work is running, turns are rare and policy would arrive late. Three answers take about as
 * long as one slice of that work, so the two then share the time evenly.
 */
const wakesBeside = (otherSlices: number): number => 1 + 3 * otherSlices

interface Wait {
  readonly orgId: OrgId
  readonly isOver: (view: View) => boolean
}

interface Waiter extends Wait {
  seenToken: string
  readonly wake: () => void
}

interface WaitingRoom {
  /** Ends once `isOver` holds for a revision after the one that was seen, whichever server wrote it. */
  readonly until: (seenToken: string, wait: Wait) => Effect.Effect<void>
  /** Ends every wait, now and from now on. */
  readonly close: Effect.Effect<void>
}

/** One head query and one fiber serve all of a server's waiting agents, and nothing runs while none waits. */
export const makeWaitingRoom = (store: Store, prepared: PreparedView): Effect.Effect<WaitingRoom, never, Scope.Scope> =>
  Effect.gen(function* () {
    const waiters = new Set<Waiter>()
    const anyWaiting = yield* Effect.makeLatch()
    let isClosed = false

    /** Takes waiters off the end of the queue, and stops once it has woken as many as it may. */
    const test = (queue: Array<Waiter>, view: View, wakes: number): void => {
      for (const waiter of queue.slice(-batchSize).reverse()) {
        const isOver = waiters.has(waiter) && waiter.isOver(view)
        waiter.seenToken = view.snapshot.head.token
        queue.pop()
        if (!isOver) continue
        waiter.wake()
        if (--wakes === 0) return
      }
    }

    const look = Effect.gen(function* () {
      const { token } = (yield* store.unchecked.latest).head
      const behind = [...waiters].filter(({ seenToken }) => seenToken !== token)
      const groups = [...groupBy(behind, (waiter) => waiter.orgId)]
      const queues = new Map(groups.map(([orgId, group]) => [orgId, group.toReversed()]))
      let otherSlices = 0
      // Orgs take turns, so that a small one does not wait behind all of a large one.
      while (queues.size > 0) {
        for (const [orgId, queue] of queues) {
          // Each turn takes the newest revision, as other agents do. Rules that are asked for two revisions in turn
          // would be worked out again each time.
          yield* Effect.catchAllDefect(
            Effect.map(prepared(orgId), (view) => test(queue, view, wakesBeside(otherSlices))),
            // Its own request then meets the same defect and reports it, while others go on waiting.
            () => Effect.sync(() => queue.pop()?.wake())
          )
          if (queue.length === 0) queues.delete(orgId)
          otherSlices = yield* yieldToEventLoop
        }
      }
    })

    yield* Effect.gen(function* () {
      yield* anyWaiting.await
      yield* inRealTime(Effect.sleep(pollMillis))
      // While the store is down no policy can change, so agents lose nothing by waiting on.
      yield* Effect.catchAllDefect(Effect.ignore(look), (defect) =>
        Effect.logError("The watch for new policy failed", defect)
      )
      if (waiters.size === 0) anyWaiting.unsafeClose()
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
        anyWaiting.unsafeOpen()
        return Effect.sync(() => waiters.delete(waiter))
      })

    return { until, close }
  })
