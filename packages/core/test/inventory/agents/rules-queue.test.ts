import { Context, Effect, Fiber } from "effect"
import { describe, expect, it } from "vitest"
import { makeRulesQueue } from "../../../src/inventory/agents/rules-queue.js"
import { workloadKind } from "../../../src/records/workloads.js"
import { Store } from "../../../src/store/catalog/Store.js"
import { org, start } from "../../fixtures.js"

/** A queue whose first turn has read the revision, and does not go on until the test lets it. */
const heldQueue = async () => {
  const e = await start()
  const store = Context.get(e.runtime.context, Store)
  const [reached, gate] = [Effect.unsafeMakeLatch(), Effect.unsafeMakeLatch()]
  const counts = { turns: 0 }
  const lastKnown = Effect.tap(store.unchecked.lastKnown, () => {
    counts.turns++
    return Effect.zipRight(reached.open, gate.await)
  })
  const { prepared } = makeRulesQueue({ ...store, unchecked: { ...store.unchecked, lastKnown } })
  const join = (id) => Effect.runFork(Effect.map(prepared(org), (view) => view.table(workloadKind).get(id)?.id))
  return { e, join, counts, reached: () => Effect.runPromise(reached.await), release: () => gate.unsafeOpen() }
}

const answersOf = (fibers) => Effect.runPromise(Fiber.joinAll(fibers))

describe("the queue for hosts' rules", () => {
  it("serves all who came during one turn with the next, at the newest revision", async () => {
    const { e, join, counts, reached, release } = await heldQueue()
    const old = await e.workload()
    const first = join(old)
    await reached()
    const ids = [await e.workload(), await e.workload(), await e.workload()]
    const later = ids.map(join)
    await e.labels.list(org)
    release()
    expect(await answersOf([first, ...later])).toEqual([old, ...ids])
    expect(counts.turns).toBe(2)
  })

  it("goes on when the agent whose turn it is hangs up", async () => {
    const { e, join, reached, release } = await heldQueue()
    const id = await e.workload()
    const [first, second] = [join(id), join(id)]
    await reached()
    await Effect.runPromise(Fiber.interrupt(first))
    release()
    expect(await answersOf([second])).toEqual([id])
  })
})
