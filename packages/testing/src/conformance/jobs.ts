import { expect } from "vitest"
import type { JobSelection, StoredJob } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option } from "effect"
import { awkwardTexts, type Check, check, type Ports } from "./harness.js"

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

const count = (held: StoredJob): StoredJob => ({ ...held, body: String(Number(held.body) + 1) })

/** Which of three jobs, each with a part, outlast a deletion. */
const expectToLeave = (
  { jobs }: Ports,
  deletion: Effect.Effect<void, unknown>,
  left: ReadonlyArray<string>
): Effect.Effect<void, unknown> =>
  Effect.gen(function* () {
    const all = [job("j", { expiresMillis: 10 }), job("k", { expiresMillis: 11 }), job("l")]
    for (const each of all) yield* Effect.zip(jobs.put(each), jobs.writePart({ ...part, jobId: each.id }, ""))
    yield* deletion
    for (const { id } of all) {
      const found = [Option.isSome(yield* jobs.get(id)), Option.isSome(yield* jobs.readPart({ ...part, jobId: id }))]
      expect(found, `the job ${id} and its part`).toEqual([left.includes(id), left.includes(id)])
    }
  })

export const jobChecks: ReadonlyArray<Check> = [
  check("jobs/list", "lists and counts jobs, oldest first", (a, b) =>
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
    })
  ),

  check("jobs/put", "stores and replaces a job", (a, b) =>
    Effect.gen(function* () {
      const ended = job("j", { expiresMillis: 9, run: null })
      expect(yield* b.jobs.get("j")).toEqual(Option.none())
      yield* Effect.forEach([job("j"), ended], a.jobs.put)
      expect(yield* b.jobs.get("j")).toEqual(Option.some(ended))
    })
  ),

  check("jobs/update", "loses none of many rival updates", (a, b) =>
    Effect.gen(function* () {
      yield* a.jobs.put(job("j"))
      const updates = Arr.makeBy(20, (turn) => (turn % 2 === 0 ? a : b).jobs.update("j", count, null))
      yield* Effect.all(updates, { concurrency: 4 })
      expect(yield* a.jobs.update("j", () => null, null)).toEqual(Option.none())
      expect(yield* a.jobs.update("absent", count, null)).toEqual(Option.none())
      expect(yield* a.jobs.update("j", count, null)).toEqual(Option.some(job("j", { body: "21" })))
    })
  ),

  check("jobs/lease", "takes no update under a lost lease", (a) =>
    Effect.gen(function* () {
      yield* a.jobs.put(job("j"))
      const lease = yield* Effect.flatten(a.leases.acquire("slot", 60_000))
      yield* a.jobs.update("j", count, lease)
      yield* a.leases.release(lease)
      expect(yield* Effect.either(a.jobs.update("j", count, lease))).toMatchObject({ left: { _tag: "LeaseLost" } })
      expect(yield* a.jobs.get("j")).toEqual(Option.some(job("j", { body: "1" })))
    })
  ),

  check("jobs/parts", "keeps the parts of the present run only", (a, b) =>
    Effect.gen(function* () {
      const text = "result"
      expect(yield* a.jobs.writePart(part, text)).toBe(false)
      yield* a.jobs.put(job("j"))
      expect(yield* a.jobs.writePart(part, text)).toBe(true)
      yield* a.jobs.put(job("j", { body: "1" }))
      expect(yield* b.jobs.readPart(part)).toEqual(Option.some(text))
      yield* b.jobs.update("j", (held) => ({ ...held, run: "second" }), null)
      expect(yield* a.jobs.writePart(part, text)).toBe(false)
      expect(yield* b.jobs.readPart(part)).toEqual(Option.none())
    })
  ),

  check("storage/text", "keeps a part's awkward text", (a, b) =>
    Effect.gen(function* () {
      yield* Effect.zip(a.jobs.put(job("j")), a.jobs.writePart(part, awkwardTexts.join()))
      expect(yield* b.jobs.readPart(part)).toEqual(Option.some(awkwardTexts.join()))
    })
  ),

  check("jobs/remove", "removes a job with its parts", (a) => expectToLeave(a, a.jobs.remove("l"), ["j", "k"])),

  check("jobs/prune", "prunes the jobs that have expired", (a) => expectToLeave(a, a.jobs.prune(10), ["k", "l"]))
]
