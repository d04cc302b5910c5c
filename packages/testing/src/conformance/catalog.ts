import { expect } from "vitest"
import { type Head, origin, rememberedCommits } from "@firebreak/core/ports"
import { Array as Arr, Cause, Effect, Either, Exit } from "effect"
import { awkwardTexts, type Check, check, commitAfter, event, readEvents, record, sorted, write } from "./harness.js"

const strangersTo = (head: Head): Array<Head> => [
  { ...head, token: "other" },
  { ...head, revision: head.revision + 1 }
]

/** Lists of events that cannot be stored beside one with the id `taken`. */
const clashes = [
  [event("new"), event("taken")],
  [event("new"), event("new")]
]

export const catalogChecks: ReadonlyArray<Check> = [
  check("storage/shared", "shows one connection's commit to another", (a, b) =>
    Effect.gen(function* () {
      yield* b.catalog.changesSince(origin)
      const head = yield* write(a, { records: [record("1")] })
      expect(yield* b.catalog.changesSince(origin)).toMatchObject({ head, records: [record("1")] })
    })
  ),

  check("catalog/reset", "starts empty, at the origin", ({ catalog }) =>
    Effect.gen(function* () {
      expect(yield* catalog.changesSince(origin)).toEqual({ head: origin, reset: true, records: [] })
    })
  ),

  check("catalog/changes", "shows another connection the latest form of what changed, deletions included", (a, b) =>
    Effect.gen(function* () {
      const first = yield* write(a, { records: [record("1"), record("2"), record("3"), record("4")] })
      yield* write(a, { records: [record("1", "1"), record("2", null), record("3", null)] })
      const changed = [record("1", "2"), record("3", "3", { ordinal: 2 ** 40 })]
      const head = yield* write(a, { records: changed })
      const changes = yield* b.catalog.changesSince(first)
      expect(changes).toMatchObject({ head, reset: false })
      expect(sorted(changes.records)).toEqual(sorted([...changed, record("2", null)]))
      expect(yield* b.catalog.changesSince(head)).toEqual({ head, reset: false, records: [] })
      expect(sorted((yield* b.catalog.changesSince(origin)).records)).toEqual([...changed, record("4")])
    })
  ),

  check("catalog/reset", "resets a reader from the origin or from another history", (a) =>
    Effect.gen(function* () {
      const head = yield* write(a, { records: [record("1"), record("2", null)] })
      for (const since of [origin, ...strangersTo(head)]) {
        expect(yield* a.catalog.changesSince(since)).toEqual({ head, reset: true, records: [record("1")] })
      }
    })
  ),

  check("catalog/contains", "knows its own commits from others", (a, b) =>
    Effect.gen(function* () {
      const head = yield* write(a, {})
      yield* write(a, {})
      expect(yield* Effect.forEach([head, ...strangersTo(head)], b.catalog.contains)).toEqual([true, false, false])
    })
  ),

  check(
    "catalog/memory",
    "remembers recent commits with their deletions, and never gives an older reader half an answer",
    (a) =>
      Effect.gen(function* () {
        const old = yield* write(a, { records: [record("early"), record("late"), record("kept")] })
        const edge = yield* write(a, { records: [record("early", null)] }, old)
        let head = yield* write(a, { records: [record("late", null)] }, edge)
        while (head.revision < edge.revision + rememberedCommits - 1) head = yield* write(a, {}, head)
        expect(yield* a.catalog.changesSince(edge)).toEqual({ head, reset: false, records: [record("late", null)] })
        for (let more = 0; more < 3; more++) {
          const { reset, records } = yield* a.catalog.changesSince(old)
          expect(sorted(records)).toEqual(reset ? [record("kept")] : [record("early", null), record("late", null)])
          head = yield* write(a, {}, head)
        }
      })
  ),

  check("catalog/no-commit", "stores nothing when the decision refuses, throws or is null", ({ catalog }, b) =>
    Effect.gen(function* () {
      const head = yield* write(b, { records: [record("1")] })
      const defect = new Error("broken")
      expect(yield* Effect.flip(catalog.transact(head, () => Either.left("refused")))).toBe("refused")
      const thrown = catalog.transact(head, () => {
        throw defect
      })
      expect([...Cause.defects(yield* Effect.cause(thrown))]).toEqual([defect])
      yield* catalog.transact(head, () => Either.right(null))
      expect(yield* catalog.changesSince(head)).toEqual({ head, reset: false, records: [] })
      expect((yield* write(b, {})).revision).toBe(2)
    })
  ),

  check("catalog/next-revision", "refuses a revision that is skipped or repeated", (a, b) =>
    Effect.gen(function* () {
      const head = yield* write(a, {})
      for (const revision of [3, 1]) {
        const attempt = write(a, { head: { revision, token: "wrong" }, records: [record("1")] })
        expect(Exit.isFailure(yield* Effect.exit(attempt)), `whether revision ${revision} fails after 1`).toBe(true)
        expect(yield* b.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [] })
      }
    })
  ),

  check("catalog/event-ids", "refuses an event id that is taken", (a) =>
    Effect.gen(function* () {
      yield* write(a, { events: [event("taken")] })
      for (const events of clashes) {
        expect(yield* Effect.either(write(a, { events }))).toMatchObject({ left: { _tag: "StorageError" } })
      }
    })
  ),

  check("catalog/atomic", "rolls back all of a commit that fails, here on an event id that is taken", (a, b) =>
    Effect.gen(function* () {
      const head = yield* write(a, { records: [record("1")], archived: [record("1")], events: [event("taken")] })
      for (const events of clashes) {
        const failed = commitAfter({ head }, { records: [record("1", null)], archived: [record("1", "2")], events })
        yield* Effect.flip(write(a, failed))
        expect(yield* b.catalog.contains(failed.head)).toBe(false)
      }
      expect(yield* a.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [record("1")] })
      expect(yield* a.catalog.readArchive("label", 1, ["1"])).toEqual(new Map([["1", "{}"]]))
      yield* write(a, { events: [event("new")] })
      expect((yield* readEvents(b)).map(({ id }) => id)).toEqual(["taken", "new"])
    })
  ),

  check("catalog/one-writer", "runs rival writers one at a time, and shows a reader only whole commits", (a, b) =>
    Effect.gen(function* () {
      let decisions = 0
      const increment = (turn: number) =>
        (turn % 2 === 0 ? a : b).catalog.transact(origin, (changes) => {
          decisions++
          const count = String(Number(changes.records[0]?.body ?? 0) + 1)
          const records = [record("x", count), record("y", count)]
          return Either.right(commitAfter(changes, { records, events: [event(count)] }))
        })
      const look = Effect.map(b.catalog.changesSince(origin), ({ head, records }) =>
        expect(records.map(({ body }) => Number(body))).toEqual([head.revision, head.revision])
      )
      yield* Effect.forEach(Arr.range(1, 60), (turn) => Effect.zipRight(increment(turn), look), { concurrency: 8 })
      expect(decisions).toBe(60)
      expect((yield* readEvents(a)).map(({ id }) => Number(id))).toEqual(Arr.range(1, 60))
    })
  ),

  check("catalog/atomic", "stores an interrupted write whole or not at all, and frees the lock", (a, b) =>
    Effect.gen(function* () {
      const records = Arr.makeBy(5000, (index) => record(String(index)))
      yield* Effect.timeoutOption(write(a, { records }), 10)
      const { revision } = yield* write(b, {})
      expect((yield* a.catalog.changesSince(origin)).records.length).toBe(revision === 2 ? records.length : 0)
    })
  ),

  check("catalog/size", "stores a commit that is too large for one statement", (a, b) =>
    Effect.gen(function* () {
      const records = Arr.makeBy(12_000, (ordinal) => record(String(ordinal), "{}", { ordinal, orgId: ordinal % 2 }))
      const large = record("large", JSON.stringify("x".repeat(5_000_000)))
      yield* write(a, { records: [large, ...records], archived: records, events: records.map(({ id }) => event(id)) })
      const loaded = (yield* b.catalog.changesSince(origin)).records
      expect(JSON.stringify(sorted(loaded).map(({ id, body }) => [id, body?.length]))).toBe(
        JSON.stringify(sorted([large, ...records]).map(({ id, body }) => [id, body?.length]))
      )
      const ids = Arr.makeBy(40_000, String)
      expect((yield* b.catalog.readArchive("label", 1, ids)).size).toBe(6000)
      expect(yield* b.events.count({})).toBe(12_000)
    })
  ),

  check(
    "catalog/archive",
    "keeps archived records out of the changes, and replaces and deletes them by kind, org and id",
    (a, b) =>
      Effect.gen(function* () {
        const others = [record("2", "org", { orgId: 2 }), record("2", "kind", { kind: "rule" })]
        yield* write(a, { archived: [record("1"), record("2"), ...others] })
        yield* write(a, { archived: [record("1", "new"), record("2", null), record("absent", null)] })
        expect((yield* b.catalog.changesSince(origin)).records).toEqual([])
        expect(yield* b.catalog.readArchive("label", 1, ["1", "1", "2", "3"])).toEqual(new Map([["1", "new"]]))
        expect(yield* b.catalog.readArchive("label", 2, ["2"])).toEqual(new Map([["2", "org"]]))
        expect(yield* b.catalog.readArchive("rule", 1, ["2"])).toEqual(new Map([["2", "kind"]]))
        expect(yield* b.catalog.readArchive("label", 1, [])).toEqual(new Map())
      })
  ),

  check("storage/text", "returns awkward text unchanged, and keeps awkward keys apart", (a, b) =>
    Effect.gen(function* () {
      const records = [
        ...awkwardTexts.map((text) => record(text, `{ "z": 1.0,  "a": ${JSON.stringify(text)} }`)),
        record("x", "1", { kind: "a/1", orgId: 2 }),
        record("2/x", "2", { kind: "a", orgId: 1 })
      ]
      yield* write(a, { records, archived: records })
      expect(sorted((yield* b.catalog.changesSince(origin)).records)).toEqual(sorted(records))
      expect(yield* b.catalog.readArchive("label", 1, awkwardTexts)).toEqual(
        new Map(records.filter(({ kind }) => kind === "label").map(({ id, body }) => [id, body]))
      )
    })
  )
]
