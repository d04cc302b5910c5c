import { expect } from "vitest"
import type { FlowSelection } from "@firebreak/core/ports"
import { Array as Arr, Effect, Stream } from "effect"
import { bucket, everything, flow, noon, read } from "./flow-builders.js"
import { awkwardTexts, type StoreTest } from "./harness.js"

export const flowTests = (test: StoreTest): void => {
  test("keeps the buckets of a negative org apart, as gaps need", (a, b) =>
    Effect.gen(function* () {
      const gap = { source: "3f0e8a52-7c1d-4b7e-9a55-0d6f2c9b1e44", decision: "not_running", lastSeconds: noon + 7200 }
      yield* a.flows.record(1, [bucket()], null)
      yield* a.flows.record(-1, [bucket(gap)], null)
      expect([yield* read(b), yield* read(b, { orgId: -1 })]).toEqual([[flow()], [flow(gap)]])
      yield* a.flows.prune(-1, { bucketHour: 500_003, detailDay: 0, batchHour: 0 })
      expect([yield* read(b), yield* read(b, { orgId: -1 })]).toEqual([[flow()], []])
    }))

  test("merges repeats, and counts only the buckets that overlap the window", (a, b) =>
    Effect.gen(function* () {
      yield* a.flows.record(
        1,
        [bucket({ firstSeconds: noon + 9, state: 2 }), bucket({ firstSeconds: noon + 7200 })],
        null
      )
      yield* b.flows.record(1, [bucket({ state: 7 })], null)
      yield* a.flows.record(2, [bucket()], null)
      const twice = { connections: 2, bytesIn: 20, bytesOut: 40 }
      expect(yield* read(b, { toSeconds: noon })).toEqual([flow({ lastSeconds: noon + 9, state: 2, ...twice })])
      expect(yield* read(b, { fromSeconds: noon + 10, toSeconds: noon + 7199 })).toEqual([])
      expect(yield* read(b, { fromSeconds: noon + 9 })).toMatchObject([{ connections: 3, lastSeconds: noon + 7200 }])
    }))

  test("finds a flow that outlasts the window", (a) =>
    Effect.gen(function* () {
      const long = { firstSeconds: noon - 86_400, lastSeconds: noon + 86_400 }
      yield* a.flows.record(1, [bucket(long), bucket({ firstSeconds: noon + 86_400 })], null)
      expect(yield* read(a, { fromSeconds: noon, toSeconds: noon + 1 })).toEqual([flow(long)])
    }))

  test("narrows by ends, ports and decisions", (a) =>
    Effect.gen(function* () {
      const given = [{}, { source: "c", port: 22 }, { destination: "e", port: 80, decision: "blocked" }]
      yield* a.flows.record(1, given.map(bucket), null)
      const ports = (selection: Partial<FlowSelection>) =>
        Effect.map(read(a, selection), (found) => new Set(found.map(({ port }) => port)))
      const sources = { points: Arr.makeBy(5000, (index) => "c".repeat(1 + (index % 9))), ranges: [] }
      const destinations = { points: [], ranges: Arr.replicate(["d", "e"] as const, 100) }
      expect(yield* ports({ sources })).toEqual(new Set([22]))
      expect(yield* ports({ sources, destinations })).toEqual(new Set())
      expect(yield* ports({ sources, destinations, eitherEnd: true })).toEqual(new Set([22, 80]))
      const both = { points: sources.points, ranges: Arr.replicate(["a", "b"] as const, 3) }
      expect(yield* ports({ sources: { ...both, ranges: destinations.ranges }, destinations: both })).toEqual(
        new Set([22])
      )
      expect(yield* ports({ sources: { points: [], ranges: [] } })).toEqual(new Set())
      expect(yield* ports({ ports: [[80, 443]], decisions: ["allowed"] })).toEqual(new Set([443]))
    }))

  test("keeps awkward traits apart, and stops sums at the largest safe integer", (a) =>
    Effect.gen(function* () {
      const traits = awkwardTexts.map((text) => JSON.stringify(text.repeat(4)))
      const buckets = traits.map((text) => bucket({ traits: text, bytesIn: Number.MAX_SAFE_INTEGER }))
      yield* Effect.repeatN(a.flows.record(1, buckets, null), 1)
      const found = yield* read(a)
      expect(found.map((each) => each.traits).sort()).toEqual(traits.sort())
      expect(found[0]).toMatchObject({ connections: 2, bytesIn: Number.MAX_SAFE_INTEGER })
    }))

  test("records a batch once, however many servers are sent it", (a, b) =>
    Effect.gen(function* () {
      const sent = [a, b, a, b].map(({ flows }) => flows.record(1, [bucket()], { id: "batch", hour: 1 }))
      expect((yield* Effect.all(sent, { concurrency: 4 })).filter(Boolean)).toHaveLength(1)
      expect(yield* a.flows.record(2, [], { id: "batch", hour: 1 })).toBe(true)
      expect(yield* read(a)).toEqual([flow()])
    }))

  test("orders flows that were seen in the same second by port and then by source", (a) =>
    Effect.gen(function* () {
      const ordered = [1, 2].flatMap((port) => ["00a000001", "00a000002"].map((source) => ({ port, source })))
      yield* a.flows.record(
        1,
        ordered.toReversed().map((flow) => bucket(flow)),
        null
      )
      expect((yield* read(a)).map(({ port, source }) => ({ port, source }))).toEqual(ordered)
    }))

  test("takes rival writes in opposite orders, pages newest first, and prunes", (a, b) =>
    Effect.gen(function* () {
      const buckets = Arr.makeBy(2500, (port) => bucket({ port, firstSeconds: noon + 3 * port }))
      const rivals = [a.flows.record(1, buckets, { id: "old", hour: 1 }), b.flows.record(1, buckets.toReversed(), null)]
      yield* Effect.all(rivals, { concurrency: 2 })
      // A reader that stops early must give back what it holds.
      yield* Effect.repeatN(Stream.runHead(a.flows.read(everything)), 5)
      const found = yield* read(a)
      expect(found.map(({ port, connections }) => [port, connections])).toEqual(Arr.makeBy(2500, (n) => [2499 - n, 2]))
      yield* a.flows.prune(2, { bucketHour: 600_000, detailDay: 0, batchHour: 2 })
      yield* a.flows.prune(1, { bucketHour: 500_001, detailDay: 0, batchHour: 2 })
      expect((yield* b.flows.census(1)).kinds).toEqual([
        { hour: 500_001, count: 1200 },
        { hour: 500_002, count: 100 }
      ])
      expect(yield* b.flows.record(1, [], { id: "old", hour: 3 })).toBe(true)
    }))
}
