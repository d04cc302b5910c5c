import { it } from "@effect/vitest"
import { Effect, Exit, Fiber, Option, Scope, TestClock } from "effect"
import { describe, expect } from "vitest"
import { anonymousCaller } from "../../src/store/access/Caller.js"
import { Budget, budgetLimits } from "../../src/store/access/MemoryBudget.js"

const mebibyte = 2 ** 20
const user = (homeOrg, id) => ({ type: "user", id, name: "user", homeOrg, grants: [] })

/** How many such holds the caller gets before the first refusal. */
const fill = (budget, caller, mebibytes) =>
  Effect.gen(function* () {
    let count = 0
    while (yield* Effect.isSuccess(budget.hold(caller, mebibytes * mebibyte, "refuse"))) count++
    return count
  })

describe("the memory budget", () => {
  it.scoped("leaves room beside a caller and beside an org that take all they can", () =>
    Effect.gen(function* () {
      const budget = new Budget(240 * mebibyte)
      expect(yield* fill(budget, user(1, 1), 10)).toBe(8)
      expect(yield* fill(budget, user(1, 2), 10)).toBe(4)
      expect(yield* fill(budget, user(1, 3), 10)).toBe(0)
      expect(yield* fill(budget, user(1, 3), 1)).toBe(40)
      expect(yield* fill(budget, user(2, 4), 10)).toBe(3)
      expect(yield* fill(budget, anonymousCaller, 1)).toBe(25)
      expect(budget.heldBytes).toBe(215 * mebibyte)
    })
  )

  it.scoped("lets a request wait for room, but only briefly", () =>
    Effect.gen(function* () {
      const [budget, first] = [new Budget(100 * mebibyte), yield* Scope.make()]
      const hold = budget.hold(user(1, 1), 40 * mebibyte, "wait")
      yield* Scope.extend(hold, first)
      const [second, third] = [yield* Effect.fork(hold), yield* Effect.fork(Effect.scoped(hold))]
      yield* TestClock.adjust(1000)
      expect(yield* Fiber.poll(second)).toEqual(Option.none())
      yield* Scope.close(first, Exit.void)
      yield* Fiber.join(second)
      yield* TestClock.adjust(budgetLimits.waitSeconds * 1000)
      expect((yield* Effect.flip(Fiber.join(third)))._tag).toBe("Busy")
      expect(budget.heldBytes).toBe(40 * mebibyte)
    })
  )
})
