import { expect } from "vitest"
import { origin } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option } from "effect"
import { awkwardTexts, type Check, check, record, write } from "./harness.js"

const minute = 60_000

export const leaseChecks: ReadonlyArray<Check> = [
  check("leases/one-holder", "grants a name to one of many rivals, and other names freely", (a, b) =>
    Effect.gen(function* () {
      const rivals = [a, b, a, b, a, b].map(({ leases }) => leases.acquire("job", minute))
      expect(Arr.getSomes(yield* Effect.all(rivals, { concurrency: "unbounded" }))).toHaveLength(1)
      expect(Option.isSome(yield* a.leases.acquire("other", minute))).toBe(true)
    })
  ),

  check("storage/text", "keeps awkward names apart", (a) =>
    Effect.gen(function* () {
      for (const name of awkwardTexts) expect((yield* Effect.flatten(a.leases.acquire(name, minute))).name).toBe(name)
    })
  ),

  check("leases/release", "frees a name, and then ignores its former holder", (a, b) =>
    Effect.gen(function* () {
      const first = yield* Effect.flatten(a.leases.acquire("job", minute))
      yield* a.leases.release(first)
      expect(yield* a.leases.renew(first, minute)).toBe(false)
      expect(Option.isSome(yield* b.leases.acquire("job", minute))).toBe(true)
      yield* a.leases.release(first)
      expect(yield* a.leases.renew(first, minute)).toBe(false)
      expect(yield* a.leases.acquire("job", minute)).toEqual(Option.none())
    })
  ),

  check("leases/fence", "raises the fence with each grant", (a, b) =>
    Effect.gen(function* () {
      const first = yield* Effect.flatten(a.leases.acquire("job", minute))
      yield* a.leases.release(first)
      expect((yield* Effect.flatten(b.leases.acquire("job", minute))).fence).toBeGreaterThan(first.fence)
    })
  ),

  check("leases/expiry", "expires a lease at the time that its last renewal set", (a, b) =>
    Effect.gen(function* () {
      const lease = yield* Effect.flatten(a.leases.acquire("job", minute))
      expect(yield* a.leases.renew(lease, 20.5)).toBe(true)
      yield* Effect.sleep(60)
      expect(yield* a.leases.renew(lease, minute)).toBe(false)
      expect(Option.isSome(yield* b.leases.acquire("job", minute))).toBe(true)
    })
  ),

  check("catalog/lease", "refuses a commit whose lease has expired", (a) =>
    Effect.gen(function* () {
      const lease = yield* Effect.flatten(a.leases.acquire("job", 20))
      yield* Effect.sleep(60)
      expect(yield* Effect.either(write(a, { lease }))).toMatchObject({ left: { _tag: "LeaseLost" } })
    })
  ),

  check("catalog/lease", "stores a commit only while its lease is held", (a, b) =>
    Effect.gen(function* () {
      const lease = yield* Effect.flatten(a.leases.acquire("job", minute))
      const head = yield* write(a, { records: [record("1")], lease })
      yield* a.leases.release(lease)
      yield* Effect.flatten(b.leases.acquire("job", minute))
      const refusal = yield* Effect.either(write(a, { records: [record("2")], lease }))
      expect(refusal).toMatchObject({ left: { _tag: "LeaseLost", lease: "job" } })
      expect(yield* b.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [record("1")] })
    })
  )
]
