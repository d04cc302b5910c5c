import { expect } from "vitest"
import { origin, rememberedCommits } from "@firebreak/core/ports"
import { Array as Arr, Cause, Effect, Either, Exit } from "effect"
import { allEvents, awkwardTexts, commitAfter, event, record, sorted, type StoreTest, write } from "./harness.js"

export const catalogTests = (test: StoreTest): void => {
  test("starts empty, at the origin", ({ catalog }) =>
    Effect.gen(function* () {
      expect(yield* catalog.changesSince(origin)).toEqual({ head: origin, reset: true, records: [] })
    }))

  test("shows another connection the latest form of what changed, deletions included", (a, b) =>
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
    }))

  test("resets a reader from another history", (a) =>
    Effect.gen(function* () {
      const head = yield* write(a, { records: [record("1")] })
      expect(yield* a.catalog.contains(head)).toBe(true)
      for (const stranger of [
        { ...head, token: "other" },
        { ...head, revision: 2 }
      ]) {
        expect(yield* a.catalog.changesSince(stranger)).toEqual({ head, reset: true, records: [record("1")] })
        expect(yield* a.catalog.contains(stranger)).toBe(false)
      }
    }))

  test("remembers recent commits with their deletions, and never gives an older reader half an answer", (a) =>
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
    }))

  test("stores nothing when the decision refuses, throws, is null or skips a revision", ({ catalog }, b) =>
    Effect.gen(function* () {
      const head = yield* write(b, { records: [record("1")] })
      const defect = new Error("broken")
      expect(yield* Effect.flip(catalog.transact(head, () => Either.left("refused")))).toBe("refused")
      const thrown = catalog.transact(head, () => {
        throw defect
      })
      expect([...Cause.defects(yield* Effect.cause(thrown))]).toEqual([defect])
      yield* catalog.transact(head, () => Either.right(null))
      expect(Exit.isFailure(yield* Effect.exit(write(b, { head: { revision: 3, token: "skipped" } })))).toBe(true)
      expect(yield* catalog.changesSince(head)).toEqual({ head, reset: false, records: [] })
      expect((yield* write(b, {})).revision).toBe(2)
    }))

  test("rolls back all of a commit that fails, here on an event id that is taken", (a, b) =>
    Effect.gen(function* () {
      const head = yield* write(a, { records: [record("1")], archived: [record("1")], events: [event("taken")] })
      for (const events of [
        [event("new"), event("taken")],
        [event("new"), event("new")]
      ]) {
        const failed = commitAfter({ head }, { records: [record("1", null)], archived: [record("1", "2")], events })
        expect((yield* Effect.flip(write(a, failed)))._tag).toBe("StorageError")
        expect(yield* b.catalog.contains(failed.head)).toBe(false)
      }
      expect(yield* a.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [record("1")] })
      expect(yield* a.catalog.readArchive("label", 1, ["1"])).toEqual(new Map([["1", "{}"]]))
      yield* write(a, { events: [event("new")] })
      expect((yield* b.events.read({}, allEvents)).map(({ id }) => id)).toEqual(["taken", "new"])
    }))

  test("runs rival writers one at a time, and shows a reader only whole commits", (a, b) =>
    Effect.gen(function* () {
      let decisions = 0
      const increment = (turn: number) =>
        (turn % 2 === 0 ? a : b).catalog.transact(origin, (changes) => {
          decisions++
          const count = String(Number(changes.records[0]?.body ?? 0) + 1)
          const records = [record("x", count), record("y", count)]
          return Either.right(commitAfter(changes, { records, events: [event(count)] }))
        })
      const check = Effect.map(b.catalog.changesSince(origin), ({ head, records }) =>
        expect(records.map(({ body }) => Number(body))).toEqual([head.revision, head.revision])
      )
      yield* Effect.forEach(Arr.range(1, 60), (turn) => Effect.zipRight(increment(turn), check), { concurrency: 8 })
      expect(decisions).toBe(60)
      expect((yield* a.events.read({}, allEvents)).map(({ id }) => Number(id))).toEqual(Arr.range(1, 60))
    }))

  test("stores an interrupted write whole or not at all, and frees the lock", (a, b) =>
    Effect.gen(function* () {
      const records = Arr.makeBy(5000, (index) => record(String(index)))
      yield* Effect.timeoutOption(write(a, { records }), 10)
      const { revision } = yield* write(b, {})
      expect((yield* a.catalog.changesSince(origin)).records.length).toBe(revision === 2 ? records.length : 0)
    }))

  test("stores a commit that is too large for one statement", (a, b) =>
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
    }))

  test("keeps archived records out of the changes, and replaces and deletes them by kind, org and id", (a, b) =>
    Effect.gen(function* () {
      const others = [record("2", "org", { orgId: 2 }), record("2", "kind", { kind: "rule" })]
      yield* write(a, { archived: [record("1"), record("2"), ...others] })
      yield* write(a, { archived: [record("1", "new"), record("2", null), record("absent", null)] })
      expect((yield* b.catalog.changesSince(origin)).records).toEqual([])
      expect(yield* b.catalog.readArchive("label", 1, ["1", "1", "2", "3"])).toEqual(new Map([["1", "new"]]))
      expect(yield* b.catalog.readArchive("label", 2, ["2"])).toEqual(new Map([["2", "org"]]))
      expect(yield* b.catalog.readArchive("rule", 1, ["2"])).toEqual(new Map([["2", "kind"]]))
      expect(yield* b.catalog.readArchive("label", 1, [])).toEqual(new Map())
    }))

  test("returns awkward text unchanged, and keeps awkward keys apart", (a, b) =>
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
    }))
}
