import { expect } from "vitest"
import type { JobSelection, StoredJob } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option } from "effect"
import { awkwardTexts, type StoreTest } from "./harness.js"

const job = (id: string, rest: Partial<StoredJob> = {}): StoredJob => ({
  id,
  orgId: 1,
  kind: "export",
  owner: "user/1",
  createdMillis: 5,
  expiresMillis: null,
  run: "first",
  body: "0",
  ...rest
})

const part = { jobId: "j", run: "first", index: 0 }

export const jobTests = (test: StoreTest): void => {
  test("lists and counts jobs, oldest first", (a, b) =>
    Effect.gen(function* () {
      const ended = job("c", { createdMillis: 1, expiresMillis: 9, run: null })
      const jobs = [job("b"), job("a", { owner: "user/2" }), ended, job("d", { orgId: 2 }), job("e", { kind: "x" })]
      yield* Effect.forEach(jobs, a.jobs.put)
      const ids = (selection: Partial<JobSelection>, limit = Infinity) =>
        Effect.map(b.jobs.list({ kind: "export", ...selection }, limit), (found) => found.map(({ id }) => id).join(""))
      expect(yield* ids({})).toBe("cabd")
      expect(yield* ids({ orgId: 1, owner: "user/1" })).toBe("cb")
      expect(yield* ids({ unfinished: true }, 2)).toBe("ab")
      expect([yield* ids({ started: true }), yield* ids({ started: false })]).toEqual(["abd", "c"])
      expect(yield* ids({ exceptOwners: ["user/1", "user/3"] })).toBe("a")
      expect(yield* b.jobs.count({ kind: "export", orgId: 1, unfinished: true })).toBe(2)
      expect(yield* b.jobs.get("c")).toEqual(Option.some(ended))
    }))

  test("loses none of many rival updates, and takes none under a lost lease", (a, b) =>
    Effect.gen(function* () {
      yield* a.jobs.put(job("j"))
      const count = (held: StoredJob): StoredJob => ({ ...held, body: String(Number(held.body) + 1) })
      const updates = Arr.makeBy(20, (turn) => (turn % 2 === 0 ? a : b).jobs.update("j", count, null))
      yield* Effect.all(updates, { concurrency: 4 })
      const lease = yield* Effect.flatten(a.leases.acquire("slot", 60_000))
      expect(yield* a.jobs.update("j", count, lease)).toEqual(Option.some(job("j", { body: "21" })))
      expect(yield* a.jobs.update("j", () => null, lease)).toEqual(Option.none())
      expect(yield* a.jobs.update("absent", count, lease)).toEqual(Option.none())
      yield* a.leases.release(lease)
      expect(yield* Effect.flip(a.jobs.update("j", count, lease))).toMatchObject({ _tag: "LeaseLost" })
    }))

  test("keeps the parts of the present run only", (a, b) =>
    Effect.gen(function* () {
      const text = awkwardTexts.join()
      expect(yield* a.jobs.writePart(part, text)).toBe(false)
      yield* a.jobs.put(job("j"))
      expect(yield* a.jobs.writePart(part, text)).toBe(true)
      yield* a.jobs.put(job("j", { body: "1" }))
      expect(yield* b.jobs.readPart(part)).toEqual(Option.some(text))
      yield* b.jobs.update("j", (held) => ({ ...held, run: "second" }), null)
      expect(yield* a.jobs.writePart(part, text)).toBe(false)
      expect(yield* b.jobs.readPart(part)).toEqual(Option.none())
    }))

  test("removes and prunes jobs with their parts", (a) =>
    Effect.gen(function* () {
      const jobs = [job("j", { expiresMillis: 10 }), job("k", { expiresMillis: 11 }), job("l"), job("m")]
      yield* Effect.forEach(jobs, (each) =>
        Effect.zip(a.jobs.put(each), a.jobs.writePart({ ...part, jobId: each.id }, ""))
      )
      yield* a.jobs.prune(10)
      yield* a.jobs.remove("m")
      const parts = yield* Effect.forEach(jobs, ({ id }) => a.jobs.readPart({ ...part, jobId: id }))
      expect(parts.map(Option.isSome)).toEqual([false, true, true, false])
      expect(yield* a.jobs.count({ kind: "export" })).toBe(2)
    }))
}
