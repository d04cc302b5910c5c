import { expect } from "vitest"
import type { EventSelection } from "@firebreak/core/ports"
import { Array as Arr, Effect } from "effect"
import { allEvents, awkwardTexts, event, type StoreTest, write } from "./harness.js"

const sample = [
  event("a", { timestampMillis: 30 }),
  event("b", { timestampMillis: 10, orgId: 2 }),
  event("c", { timestampMillis: 20, type: "label.delete", status: null }),
  event("d", { timestampMillis: 40, severity: "err", status: "failure", author: "system" })
]

const selections: ReadonlyArray<readonly [EventSelection, string]> = [
  [{}, "abcd"],
  [{ orgId: 2 }, "b"],
  [{ id: "c" }, "c"],
  [{ type: "label.delete" }, "c"],
  [{ type: "LABEL.%" }, ""],
  [{ severity: "err" }, "d"],
  [{ status: "success" }, "ab"],
  [{ author: "system" }, "d"],
  [{ fromMillis: 20, toMillis: 30 }, "ac"],
  [{ fromMillis: 20.5, toMillis: 39.5 }, "a"],
  [{ fromMillis: -Infinity, toMillis: 1e30 }, "abcd"],
  [{ afterPosition: 1, beforePosition: 4 }, "bc"],
  [{ orgId: 1, status: "success" }, "a"]
]

export const eventLogTests = (test: StoreTest): void => {
  test("numbers events from 1 in commit order, and pages from either end", (a, { events }) =>
    Effect.gen(function* () {
      yield* write(a, { events: sample.slice(0, 3) })
      yield* write(a, { events: sample.slice(3) })
      const stored = sample.map((event, index) => ({ ...event, position: index + 1 }))
      expect(yield* events.read({}, { order: "oldest_first", limit: 3 })).toEqual(stored.slice(0, 3))
      expect(yield* events.read({}, { order: "newest_first", limit: 3 })).toEqual(stored.slice(1).reverse())
      expect(yield* events.read({}, { order: "newest_first", limit: 0 })).toEqual([])
    }))

  test("narrows reads and counts by every field", (a) =>
    Effect.gen(function* () {
      yield* write(a, { events: sample })
      for (const [selection, ids] of selections) {
        const found = yield* a.events.read(selection, allEvents)
        expect(found.map(({ id }) => id).join(""), JSON.stringify(selection)).toBe(ids)
        expect(yield* a.events.count(selection)).toBe(ids.length)
      }
    }))

  test("matches awkward text exactly", (a) =>
    Effect.gen(function* () {
      yield* write(a, { events: awkwardTexts.map((text) => event(text, { author: text })) })
      for (const text of awkwardTexts) {
        expect(yield* a.events.read({ author: text }, allEvents)).toMatchObject([{ id: text, author: text }])
      }
    }))

  test("finds the events whose bodies hold one of some texts", (a) =>
    Effect.gen(function* () {
      const bodies = ['{"id":1}', '{"id":12}', '{"ID":1}', '{"id":"a_%"}', '{"id":"abc"}']
      yield* write(a, { events: bodies.map((body, index) => event(String(index), { body })) })
      const selection: EventSelection = { orgId: 1, containing: ['"id":1}', '"a_%"'] }
      expect((yield* a.events.read(selection, allEvents)).map(({ id }) => id)).toEqual(["0", "3"])
      expect(yield* a.events.count(selection)).toBe(2)
    }))

  test("prunes one org's older events, and never gives out their positions again", (a) =>
    Effect.gen(function* () {
      const old = Arr.makeBy(4500, (index) => event(String(index), { timestampMillis: 1 }))
      yield* write(a, { events: [...sample, ...old] })
      expect(yield* a.events.prune(1, 30)).toBe(4501)
      yield* write(a, { events: [event("e")] })
      expect((yield* a.events.read({}, allEvents)).map(({ position }) => position)).toEqual([1, 2, 4, 4505])
    }))
}
