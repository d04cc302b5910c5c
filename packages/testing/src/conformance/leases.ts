import { expect } from "vitest"
import { origin } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option } from "effect"
import { awkwardTexts, record, type StoreTest, write } from "./harness.js"

const minute = 60_000

export const leaseTests = (test: StoreTest): void => {
  test("grants a name to one of many rivals, and other names freely", (a, b) =>
    Effect.gen(function* () {
      const rivals = [a, b, a, b, a, b].map(({ leases }) => leases.acquire("job", minute))
      expect(Arr.getSomes(yield* Effect.all(rivals, { concurrency: "unbounded" }))).toHaveLength(1)
      for (const name of awkwardTexts) expect((yield* Effect.flatten(a.leases.acquire(name, minute))).name).toBe(name)
    }))

  test("raises the fence with each grant, and ignores a former holder", (a, b) =>
    Effect.gen(function* () {
      const first = yield* Effect.flatten(a.leases.acquire("job", minute))
      yield* a.leases.release(first)
      expect(yield* a.leases.renew(first, minute)).toBe(false)
      const second = yield* Effect.flatten(b.leases.acquire("job", minute))
      expect(second.fence).toBeGreaterThan(first.fence)
      yield* a.leases.release(first)
      expect(yield* a.leases.renew(first, minute)).toBe(false)
      expect(yield* a.leases.acquire("job", minute)).toEqual(Option.none())
    }))

  test("expires a lease at the time that its last renewal set", (a, b) =>
    Effect.gen(function* () {
      const lease = yield* Effect.flatten(a.leases.acquire("job", minute))
      expect(yield* a.leases.renew(lease, 20.5)).toBe(true)
      yield* Effect.sleep(60)
      expect(yield* a.leases.renew(lease, minute)).toBe(false)
      expect((yield* Effect.flip(write(a, { lease })))._tag).toBe("LeaseLost")
      expect(Option.isSome(yield* b.leases.acquire("job", minute))).toBe(true)
    }))

  test("stores a commit only while its lease is held", (a, b) =>
    Effect.gen(function* () {
      const lease = yield* Effect.flatten(a.leases.acquire("job", minute))
      const head = yield* write(a, { records: [record("1")], lease })
      yield* a.leases.release(lease)
      yield* Effect.flatten(b.leases.acquire("job", minute))
      const refusal = yield* Effect.flip(write(a, { records: [record("2")], lease }))
      expect(refusal).toMatchObject({ _tag: "LeaseLost", lease: "job" })
      expect(yield* b.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [record("1")] })
    }))
}
