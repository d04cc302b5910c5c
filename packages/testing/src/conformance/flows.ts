import { expect } from "vitest"
import type { FlowSelection } from "@firebreak/core/ports"
import { Array as Arr, Effect, Stream } from "effect"
import { bucket, byPort, everything, flow, noon, read } from "./flow-builders.js"
import { awkwardTexts, type Check, check } from "./harness.js"

/** More than a page of them, over three hours. */
const many = Arr.makeBy(2500, (port) => bucket({ port, firstSeconds: noon + 3 * port }))

export const flowChecks: ReadonlyArray<Check> = [
  check("flows/orgs", "keeps the buckets of a negative org apart, as gaps need", (a, b) =>
    Effect.gen(function* () {
      const gap = { source: "3f0e8a52-7c1d-4b7e-9a55-0d6f2c9b1e44", decision: "not_running", lastSeconds: noon + 7200 }
      yield* a.flows.record(1, [bucket()], null)
      yield* a.flows.record(-1, [bucket(gap)], null)
      expect([yield* read(b), yield* read(b, { orgId: -1 })]).toEqual([[flow()], [flow(gap)]])
      yield* a.flows.prune(-1, { bucketHour: 500_003, detailDay: 0, batchHour: 0 })
      expect([yield* read(b), yield* read(b, { orgId: -1 })]).toEqual([[flow()], []])
    })
  ),

  check("flows/window", "counts only the buckets that overlap the window", (a, b) =>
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
    })
  ),

  check("flows/merge", "merges repeats, and stops sums at the largest safe integer", (a, b) =>
    Effect.gen(function* () {
      const most = Number.MAX_SAFE_INTEGER
      for (const seen of [{ state: 7 }, { firstSeconds: noon + 9, state: 2 }, { firstSeconds: noon + 9, state: 1 }]) {
        yield* a.flows.record(1, [bucket({ ...seen, bytesIn: most })], null)
      }
      expect(yield* read(b)).toEqual([
        flow({ lastSeconds: noon + 9, state: 2, connections: 3, bytesIn: most, bytesOut: 60 })
      ])
    })
  ),

  check("flows/window", "finds a flow that outlasts the window", (a) =>
    Effect.gen(function* () {
      const long = { firstSeconds: noon - 86_400, lastSeconds: noon + 86_400 }
      yield* a.flows.record(1, [bucket(long), bucket({ firstSeconds: noon + 86_400 })], null)
      expect(yield* read(a, { fromSeconds: noon, toSeconds: noon + 1 })).toEqual([flow(long)])
    })
  ),

  check("flows/selection", "narrows by ends, ports and decisions", (a) =>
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
      expect([yield* ports({ ports: [] }), yield* ports({ decisions: [] })]).toEqual([new Set(), new Set()])
      expect(yield* ports({ ports: [[80, 443]], decisions: ["allowed"] })).toEqual(new Set([443]))
    })
  ),

  check("storage/text", "keeps awkward traits apart", (a) =>
    Effect.gen(function* () {
      const traits = awkwardTexts.map((text) => JSON.stringify(text.repeat(4)))
      yield* Effect.repeatN(
        a.flows.record(
          1,
          traits.map((text) => bucket({ traits: text })),
          null
        ),
        1
      )
      expect((yield* read(a)).map((each) => each.traits).sort()).toEqual(traits.sort())
    })
  ),

  check("flows/batches", "records a batch once, however many servers are sent it", (a, b) =>
    Effect.gen(function* () {
      const sent = [a, b, a, b].map(({ flows }) => flows.record(1, [bucket()], { id: "batch", hour: 1 }))
      expect((yield* Effect.all(sent, { concurrency: 4 })).filter(Boolean)).toHaveLength(1)
      expect(yield* a.flows.record(2, [], { id: "batch", hour: 1 })).toBe(true)
      expect(yield* read(a)).toEqual([flow()])
    })
  ),

  check("flows/order", "breaks each tie by the next field", (a) =>
    Effect.gen(function* () {
      // Each flow comes after the one above it by its first field, although the later fields say otherwise.
      const ordered = [
        { firstSeconds: noon + 1, state: 0, port: 4 },
        { state: 1, port: 3 },
        { port: 1, source: "b" },
        { port: 2, source: "a", destination: "c" },
        { port: 2, source: "b", destination: "a", proto: 17 },
        { port: 2, source: "b", destination: "b", proto: 6, decision: "blocked" },
        { port: 2, source: "b", proto: 17, decision: "allowed", traits: "2" },
        { port: 2, source: "b", proto: 17, decision: "blocked", traits: "1" },
        { port: 2, source: "b", proto: 17, decision: "blocked", traits: "2" }
      ]
      yield* a.flows.record(1, ordered.toReversed().map(bucket), null)
      expect(yield* read(a)).toEqual(ordered.map(flow))
    })
  ),

  check("storage/no-deadlock", "takes rival writes of the same flows in opposite orders", (a, b) =>
    Effect.gen(function* () {
      yield* Effect.all([a.flows.record(1, many, null), b.flows.record(1, many.toReversed(), null)], { concurrency: 2 })
      expect((yield* read(a)).map(({ connections }) => connections)).toEqual(many.map(() => 2))
    })
  ),

  check("flows/read", "gives each of many kinds once, after readers that stopped early", (a, b) =>
    Effect.gen(function* () {
      yield* a.flows.record(1, many, null)
      yield* Effect.repeatN(Stream.runHead(a.flows.read(everything)), 5)
      yield* b.flows.record(2, [bucket()], null)
      expect(byPort(yield* read(a))).toEqual(many.map(({ port, firstSeconds }) => flow({ port, firstSeconds })))
    })
  ),

  check("flows/census", "counts the kinds by the hour in which each was last seen", (a, b) =>
    Effect.gen(function* () {
      yield* a.flows.record(
        1,
        [
          bucket({ firstSeconds: noon - 86_400 }),
          bucket({ firstSeconds: noon + 7200 }),
          bucket({ port: 1 }),
          bucket({ port: 2 })
        ],
        null
      )
      expect(yield* b.flows.census(1)).toMatchObject({
        oldestDay: 20_832,
        kinds: [
          { hour: 500_000, count: 2 },
          { hour: 500_002, count: 1 }
        ]
      })
      expect(yield* b.flows.census(2)).toEqual({ oldestDay: null, kinds: [], dailyRecords: 0, hourlyRecords: [] })
    })
  ),

  check("flows/expiry", "drops the kinds that were last seen before an hour", (a, b) =>
    Effect.gen(function* () {
      yield* a.flows.record(1, many, null)
      yield* a.flows.prune(2, { bucketHour: 600_000, detailDay: 0, batchHour: 0 })
      yield* a.flows.prune(1, { bucketHour: 500_001, detailDay: 0, batchHour: 0 })
      expect(byPort(yield* read(b)).map(({ port }) => port)).toEqual(Arr.range(1200, 2499))
      expect((yield* b.flows.census(1)).kinds.map(({ count }) => count)).toEqual([1200, 100])
    })
  ),

  check("flows/batch-expiry", "forgets older batch ids", (a, b) =>
    Effect.gen(function* () {
      const send = Effect.forEach([1, 2], (hour) => b.flows.record(1, [], { id: `${hour}`, hour }))
      yield* Effect.zipRight(send, a.flows.prune(1, { bucketHour: 0, detailDay: 0, batchHour: 2 }))
      expect(yield* send).toEqual([true, false])
    })
  )
]
