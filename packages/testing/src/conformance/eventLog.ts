import { expect } from "vitest"
import type { EventSelection } from "@firebreak/core/ports"
import { Array as Arr, Effect } from "effect"
import { awkwardTexts, type Check, check, event, readEvents, write } from "./harness.js"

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

export const eventLogChecks: ReadonlyArray<Check> = [
  check("events/positions", "numbers events from 1 in commit order", (a, b) =>
    Effect.gen(function* () {
      yield* write(a, { events: sample.slice(0, 3) })
      yield* write(b, { events: sample.slice(3) })
      expect(yield* readEvents(b)).toEqual(sample.map((event, index) => ({ ...event, position: index + 1 })))
    })
  ),

  check("events/pages", "pages from either end", (a) =>
    Effect.gen(function* () {
      yield* write(a, { events: sample })
      const ids = (order: "oldest_first" | "newest_first", limit: number) =>
        Effect.map(readEvents(a, {}, { order, limit }), (found) => found.map(({ id }) => id).join(""))
      expect([yield* ids("oldest_first", 3), yield* ids("newest_first", 3), yield* ids("newest_first", 0)]).toEqual([
        "abc",
        "dcb",
        ""
      ])
    })
  ),

  check("events/selection", "narrows reads and counts by every field", (a) =>
    Effect.gen(function* () {
      yield* write(a, { events: sample })
      for (const [selection, ids] of selections) {
        const found = yield* readEvents(a, selection)
        expect(found.map(({ id }) => id).join(""), JSON.stringify(selection)).toBe(ids)
        expect(yield* a.events.count(selection)).toBe(ids.length)
      }
    })
  ),

  check("storage/text", "matches awkward text exactly", (a) =>
    Effect.gen(function* () {
      yield* write(a, { events: awkwardTexts.map((text) => event(text, { author: text })) })
      for (const text of awkwardTexts) {
        expect(yield* readEvents(a, { author: text })).toMatchObject([{ id: text, author: text }])
      }
    })
  ),

  check("events/containing", "finds the events whose bodies hold one of some texts", (a) =>
    Effect.gen(function* () {
      const bodies = ['{"id":1}', '{"id":12}', '{"ID":1}', '{"id":"a_%"}', '{"id":"abc"}']
      yield* write(a, { events: bodies.map((body, index) => event(String(index), { body })) })
      const selection: EventSelection = { orgId: 1, containing: ['"id":1}', '"a_%"'] }
      expect((yield* readEvents(a, selection)).map(({ id }) => id)).toEqual(["0", "3"])
      expect(yield* a.events.count(selection)).toBe(2)
    })
  ),

  check("events/prune", "prunes one org's older events, and never gives out their positions again", (a) =>
    Effect.gen(function* () {
      const old = Arr.makeBy(4500, (index) => event(String(index), { timestampMillis: 1 }))
      yield* write(a, { events: [...sample, ...old] })
      expect(yield* a.events.prune(1, 30)).toBe(4501)
      yield* write(a, { events: [event("e")] })
      expect((yield* readEvents(a)).map(({ position }) => position)).toEqual([1, 2, 4, 4505])
    })
  )
]
