import { Context, Effect, Fiber } from "effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { paced } from "../../../src/base/runtime/pacing.js"
import { makeRulesQueue } from "../../../src/inventory/agents/rules-queue.js"
import { makeWaitingRoom } from "../../../src/inventory/agents/waiting.js"
import { Store } from "../../../src/store/catalog/Store.js"
import { org, start } from "../../fixtures.js"

const everyone = [...Array(120).keys()]

/** Has 120 agents wait until the expected ones are woken. Gives all who were, each with its turn of the event loop. */
const woken = async (expected, isOver, { beside = Effect.void, orgOf = (_number) => org } = {}) => {
  const store = Context.get((await start()).runtime.context, Store)
  let turn = 0
  let ticker = setImmediate(function tick() {
    turn++
    ticker = setImmediate(tick)
  })
  onTestFinished(() => clearImmediate(ticker))
  const turns = new Map()
  const run = Effect.gen(function* () {
    const room = yield* makeWaitingRoom(store, makeRulesQueue(store).prepared)
    yield* Effect.forkScoped(beside)
    const wait = (number) => room.until("an older revision", { orgId: orgOf(number), isOver: () => isOver(number) })
    const fibers = yield* Effect.forEach(everyone, (number) =>
      Effect.fork(Effect.tap(wait(number), () => turns.set(number, turn)))
    )
    yield* Fiber.joinAll(expected.map((number) => fibers[number]))
    return new Map(turns)
  })
  return Effect.runPromise(Effect.scoped(run))
}

describe("the waiting room", () => {
  it("wakes those with news in the order that they came, each in a turn of its own", async () => {
    const expected = [0, 1, 2, 60, 61, 119]
    const turns = await woken(expected, (number) => expected.includes(number))
    expect([...turns.keys()]).toEqual(expected)
    expect(new Set(turns.values()).size).toBe(expected.length)
  })

  it("wakes several in a turn while long work fills the rest of it", async () => {
    const endless = paced(function* () {
      for (;;) yield
    })
    const turns = await woken(everyone, () => true, { beside: endless })
    expect([...turns.keys()]).toEqual(everyone)
    expect(new Set(turns.values()).size).toBeLessThan(everyone.length / 2)
  })

  it("lets orgs take turns", async () => {
    const turns = await woken(everyone, () => true, { orgOf: (number) => (number === 119 ? org + 1 : org) })
    expect([...turns.keys()].slice(0, 3)).toEqual([0, 119, 1])
  })

  it("wakes one whose policy cannot be worked out, and leaves its neighbours waiting", async () => {
    const turns = await woken([7, 119], (number) => {
      if (number === 7) throw new Error("A defect")
      return number === 119
    })
    expect([...turns.keys()]).toEqual([7, 119])
  })
})
