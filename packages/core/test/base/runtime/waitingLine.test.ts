import { Effect, Fiber } from "effect"
import { describe, expect, it } from "vitest"
import { waitingLine } from "../../../src/base/runtime/waitingLine.js"

describe("a waiting line", () => {
  it("serves thousands in order, and no more at once than it has places", async () => {
    const inTurn = waitingLine(3)
    const [served, numbers] = [[], Array.from({ length: 20_000 }, (_, number) => number)]
    let [inside, most] = [0, 0]
    const visit = (number) =>
      Effect.gen(function* () {
        served.push(number)
        most = Math.max(most, ++inside)
        yield* Effect.yieldNow()
        inside--
      })
    await Effect.runPromise(Effect.forEach(numbers, (number) => inTurn(visit(number)), { concurrency: "unbounded" }))
    expect(most).toBe(3)
    expect(served).toEqual(numbers)
  })

  it("loses no place to one who fails, or who leaves while waiting or while being served", async () => {
    const inTurn = waitingLine()
    const visits = Effect.gen(function* () {
      const [served, waiting] = [yield* Effect.fork(inTurn(Effect.never)), yield* Effect.fork(inTurn(Effect.never))]
      const failing = yield* Effect.fork(Effect.flip(inTurn(Effect.fail("refused"))))
      yield* Effect.yieldNow()
      yield* Fiber.interrupt(waiting)
      yield* Fiber.interrupt(served)
      return [yield* Fiber.join(failing), yield* inTurn(Effect.succeed("served"))]
    })
    expect(await Effect.runPromise(visits)).toEqual(["refused", "served"])
  })
})
