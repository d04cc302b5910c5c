// Flows that recur for days, which a store will have summed up, must read as if it had kept every bucket.
import { expect } from "vitest"
import type { StorageError } from "@firebreak/core"
import type { FlowBucket, FlowHorizon, FlowSelection, StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Effect, FastCheck as fc } from "effect"
import { bucket, byPort, read } from "./flow-builders.js"
import { type Check, check, type Ports } from "./harness.js"

const [hour, day] = [3600, 86_400]
const firstDay = 20_000
const midnight = firstDay * day
const keepAll: FlowHorizon = { bucketHour: 0, detailDay: 0, batchHour: 0 }

type Window = Pick<FlowSelection, "fromSeconds" | "toSeconds">

const dayOf = (seconds: number): number => Math.floor(seconds / day)

const total = (buckets: Arr.NonEmptyReadonlyArray<FlowBucket>): StoredFlow => {
  const sum = (field: "connections" | "bytesIn" | "bytesOut") => buckets.reduce((sum, each) => sum + each[field], 0)
  const last = buckets.reduce((a, b) => ((b.lastSeconds - a.lastSeconds || b.state - a.state) > 0 ? b : a))
  const { hour: _hour, span: _span, ...flow } = last
  const firstSeconds = Math.min(...buckets.map((each) => each.firstSeconds))
  return { ...flow, firstSeconds, connections: sum("connections"), bytesIn: sum("bytesIn"), bytesOut: sum("bytesOut") }
}

/** What the port promises, for kinds that differ in their port alone and a window of whole hours. */
const expected = (buckets: ReadonlyArray<FlowBucket>, { fromSeconds, toSeconds }: Window): Array<StoredFlow> => {
  const within = buckets.filter((each) => each.lastSeconds >= fromSeconds && each.firstSeconds <= toSeconds)
  return Object.values(Arr.groupBy(within, ({ port }) => `${port}`))
    .map((own) => ({ ...total(own), days: Arr.dedupe(own.map((each) => dayOf(each.lastSeconds)).sort()) }))
    .sort((a, b) => b.lastSeconds - a.lastSeconds || b.state - a.state || a.port - b.port)
}

const anyHour = fc.integer({ min: -2, max: 5 * 24 })

/** Low ports are seen far more often than high ones, and some buckets last for hours or days. */
const anyBucket = fc
  .record({
    port: fc.tuple(fc.nat(11), fc.nat(11)).map((two) => Math.min(...two)),
    end: fc.tuple(anyHour, fc.constantFrom(0, 1, 1800, hour - 1)),
    duration: fc.constantFrom(0, 0, 0, 0, 1, 60, 60, 2 * hour, 30 * hour),
    state: fc.nat(7),
    connections: fc.nat(9)
  })
  .map(({ end: [hours, seconds], duration, ...rest }) => {
    const lastSeconds = midnight + hours * hour + seconds
    return bucket({ ...rest, firstSeconds: lastSeconds - duration, lastSeconds })
  })

const anyWindow = fc.tuple(anyHour, fc.constantFrom(1, 1, 2, 5, 24, 50, 200)).map(([start, hours]) => ({
  fromSeconds: midnight + start * hour,
  toSeconds: midnight + (start + hours) * hour - 1
}))

const sampling = { seed: 1, unbiased: true }
const allTime = { fromSeconds: -Infinity, toSeconds: Infinity }
const windows = [allTime, ...fc.sample(anyWindow, { ...sampling, numRuns: 10 })]

/** Batches in no order of time, of which every third belongs to no import. */
const batches = Arr.chunksOf(fc.sample(anyBucket, { ...sampling, numRuns: 480 }), 20).map((buckets, index) => ({
  buckets: Arr.dedupeWith(buckets, (a, b) => a.port === b.port && a.hour === b.hour && a.span === b.span),
  batch: { id: `${index}`, hour: (firstDay + 6) * 24, ...(index % 3 > 0 && { importId: index % 3 === 1 ? 1 : 11 }) }
}))

const recorded = batches.flatMap(({ buckets }) => buckets)

const recordAll = (a: Ports, b: Ports): Effect.Effect<Array<boolean>, StorageError> =>
  Effect.forEach(batches, ({ buckets, batch }, index) => (index % 2 ? a : b).flows.record(1, buckets, batch), {
    concurrency: 3
  })

const expectToRead = (ports: Ports, buckets: ReadonlyArray<FlowBucket>): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    for (const window of windows) {
      const flows = expected(buckets, window).map(({ days: _days, ...flow }) => flow)
      expect(byPort(yield* read(ports, window))).toEqual(byPort(flows))
    }
  })

const portsOf = (flows: ReadonlyArray<StoredFlow>): Array<number> => flows.map(({ port }) => port)

const hourly = (port: number, hours: ReadonlyArray<number>): Array<FlowBucket> =>
  hours.map((each) => bucket({ port, firstSeconds: midnight + each * hour }))

export const flowHistoryChecks: ReadonlyArray<Check> = [
  check("flows/window", "answers any window to the hour", (a, b) =>
    Effect.zipRight(recordAll(a, b), expectToRead(a, recorded))
  ),

  check("flows/order", "orders flows that recur for days, in any window", (a, b) =>
    Effect.gen(function* () {
      yield* recordAll(a, b)
      for (const window of windows) expect(portsOf(yield* read(a, window))).toEqual(portsOf(expected(recorded, window)))
    })
  ),

  check("flows/days", "tells the days on which a flow was seen", (a, b) =>
    Effect.gen(function* () {
      yield* recordAll(a, b)
      for (const [index, window] of windows.slice(0, 4).entries()) {
        const found = yield* read(a, { ...window, withDays: true, inAnyOrder: index > 0 })
        expect(byPort(found)).toEqual(byPort(expected(recorded, window)))
      }
    })
  ),

  check("flows/selection", "finds a port among flows that were last seen on days far apart", (a) =>
    Effect.gen(function* () {
      const on = (days: number, port: number): FlowBucket =>
        bucket({ source: `${days}`, port, firstSeconds: midnight + days * day })
      yield* a.flows.record(1, [on(-1, 80), on(0, 80), on(1, 22), on(2, 443), on(40, 80), on(41, 22)], null)
      const found = yield* read(a, {
        fromSeconds: midnight,
        ports: [
          [80, 80],
          [400, 500]
        ]
      })
      expect(found.map(({ source }) => source).sort()).toEqual(["0", "2", "40"])
    })
  ),

  check("flows/forget", "takes out one import, and leaves what came otherwise", (a, b) =>
    Effect.gen(function* () {
      const only = bucket({ port: 99, firstSeconds: midnight })
      yield* recordAll(a, b)
      for (const orgId of [1, 2]) yield* a.flows.record(orgId, [only], { id: "0", hour: 1, importId: 1 })
      yield* Effect.all([a.flows.forget(1, 1), b.flows.forget(1, 1)], { concurrency: 2 })
      yield* expectToRead(
        b,
        batches.flatMap(({ buckets, batch }) => (batch.importId === 1 ? [] : buckets))
      )
      expect(yield* read(b, { orgId: 2 })).toHaveLength(1)
      expect(yield* recordAll(a, b)).toEqual(batches.map(({ batch }) => batch.importId === 1))
      expect(byPort(yield* read(a, { withDays: true }))).toEqual(byPort(expected(recorded, allTime)))
    })
  ),

  check("flows/batch-expiry", "remembers the batches of an import for as long as its flows", (a) =>
    Effect.gen(function* () {
      const send = a.flows.record(1, [], { id: "first", hour: 10, importId: 1 })
      yield* Effect.zipRight(send, a.flows.prune(1, { ...keepAll, bucketHour: 10, batchHour: 99 }))
      expect(yield* send).toBe(false)
      yield* a.flows.prune(1, { ...keepAll, bucketHour: 11 })
      expect(yield* send).toBe(true)
    })
  ),

  check("flows/expiry", "drops old days from flows that go on", (a, b) =>
    Effect.gen(function* () {
      yield* recordAll(a, b)
      yield* a.flows.prune(1, { ...keepAll, bucketHour: (firstDay + 2) * 24 })
      yield* expectToRead(
        b,
        recorded.filter(({ lastSeconds }) => dayOf(lastSeconds) >= firstDay + 2)
      )
      expect((yield* b.flows.census(1)).oldestDay).toBe(firstDay + 2)
      yield* a.flows.prune(1, { ...keepAll, bucketHour: (firstDay + 6) * 24 })
      expect(yield* b.flows.census(1)).toEqual({ oldestDay: null, kinds: [], dailyRecords: 0, hourlyRecords: [] })
    })
  ),

  check("flows/detail", "finds the same flows in every window after it has given up hourly records", (a, b) =>
    Effect.gen(function* () {
      const often = hourly(
        20,
        Arr.range(0, 95).filter((each) => each % 24 !== 12)
      )
      const late = hourly(20, [36])
      yield* Effect.zipRight(recordAll(a, b), a.flows.record(1, often, null))
      const [everything, before] = [yield* read(a), yield* a.flows.census(1)]
      yield* a.flows.prune(1, { ...keepAll, detailDay: firstDay + 3 })
      const after = yield* b.flows.census(1)
      expect(after.hourlyRecords).toEqual(before.hourlyRecords.filter(({ day }) => day >= firstDay + 3))
      expect(yield* read(b)).toEqual(everything)

      yield* Effect.zipRight(a.flows.record(1, late, null), a.flows.forget(1, 11))
      const kept = [
        ...batches.flatMap(({ buckets, batch }) => (batch.importId === 11 ? [] : buckets)),
        ...often,
        ...late
      ]
      const hours = [12, 13, 36, 60].map((each) => midnight + each * hour)
      const ports = (flows: ReadonlyArray<StoredFlow>) => new Set(portsOf(flows))
      for (const window of [...windows, ...hours.map((from) => ({ fromSeconds: from, toSeconds: from + hour - 1 }))]) {
        expect(ports(yield* read(b, window))).toEqual(ports(expected(kept, window)))
      }
    })
  ),

  check("flows/order", "orders many flows by their last sighting within a window that they outlast", (a) =>
    Effect.gen(function* () {
      const within = Arr.makeBy(2400, (port) => bucket({ port, firstSeconds: midnight + ((port * 7) % 1000) }))
      const later = within.flatMap(({ port }) => (port % 2 ? hourly(port, [1 + (port % 5)]) : []))
      yield* a.flows.record(1, [...within, ...later], null)
      const window = { fromSeconds: midnight, toSeconds: midnight + hour - 1 }
      expect(portsOf(yield* read(a, window))).toEqual(portsOf(expected(within, window)))
    })
  )
]
