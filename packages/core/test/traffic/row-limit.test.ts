import { it } from "@effect/vitest"
import { Array as Arr, Effect, Layer, TestClock } from "effect"
import { describe, expect } from "vitest"
import { FlowStore } from "../../src/base/storage/FlowStore.js"
import {
  engineLayer,
  firstOrg as org,
  Flows,
  Health,
  memoryStorage,
  onBehalfOf,
  Orgs,
  systemCaller
} from "../../src/index.js"
import { expireFlowsOver } from "../../src/traffic/retention.js"

const at = (hour) => new Date(hour * 3_600_000).toISOString()

const seen = (port, hour) => ({
  src: { ip: "10.0.0.1" },
  dst: { ip: "10.0.0.2" },
  service: { proto: 6, port },
  timestampRange: { lastDetected: at(hour) }
})

/** Port 80 in each of 72 hours but the 13th, port 1 in the first and port 2 in the last: 3 kinds, 5 days and 73 hours. */
const records = 81

const withThreeDays = (body) =>
  Effect.gen(function* () {
    yield* TestClock.setTime(71 * 3_600_000)
    yield* (yield* Orgs).bootstrap({ name: "Test" })
    const hourly = Arr.range(0, 71).flatMap((hour) => (hour === 12 ? [] : [seen(80, hour)]))
    yield* (yield* Flows).upload(org, [...hourly, seen(1, 0), seen(2, 71)])
    yield* Effect.gen(body)
  }).pipe(onBehalfOf(systemCaller), Effect.provide(Layer.provideMerge(engineLayer, memoryStorage)))

const counts = (from, to) =>
  Effect.flatMap(Flows, ({ search }) => search(org, { startDate: at(from), endDate: at(to) })).pipe(
    Effect.map((rows) => Object.fromEntries(rows.map(({ port, connections }) => [port, connections])))
  )

const notices = Effect.flatMap(Health, ({ report }) => report()).pipe(
  Effect.map(({ notices }) => notices.filter(({ token }) => token.startsWith("flow")))
)

describe("an org's limit of flow records", () => {
  it.effect("takes nothing from an org that is just within it", () =>
    withThreeDays(function* () {
      yield* expireFlowsOver(records)
      expect([yield* counts(5, 6), yield* notices]).toEqual([{ 80: 2 }, []])
    })
  )

  it.effect("takes the oldest day's hours first, and no connection", () =>
    withThreeDays(function* () {
      yield* expireFlowsOver(records - 1)
      expect(yield* counts(0, 71)).toEqual({ 1: 1, 2: 1, 80: 71 })
      expect([yield* counts(5, 6), yield* counts(12, 12), yield* counts(29, 30)]).toEqual([{ 80: 23 }, {}, { 80: 2 }])
      expect(yield* notices).toMatchObject([
        { status: "warning", token: "flow_detail_dropped", message: expect.stringContaining("before 1970-01-02") }
      ])
    })
  )

  it.effect("takes flows only when no hours are left, and never those of the present hour", () =>
    withThreeDays(function* () {
      yield* expireFlowsOver(8)
      expect(yield* counts(0, 71)).toEqual({ 1: 1, 2: 1, 80: 71 })
      yield* expireFlowsOver(7)
      expect(yield* counts(0, 71)).toEqual({ 2: 1, 80: 71 })
      expect(yield* notices).toMatchObject([{ token: "flows_dropped" }])
      yield* expireFlowsOver(0)
      expect(yield* counts(0, 71)).toEqual({ 2: 1, 80: 24 })
    })
  )

  it.effect("holds although new hourly records arrive while it is applied", () =>
    withThreeDays(function* () {
      const [store, flows] = [yield* FlowStore, yield* Flows]
      let port = 1000
      const census = (orgId) => Effect.zipRight(flows.upload(org, [seen(port++, 71)]), store.census(orgId))
      yield* Effect.provideService(expireFlowsOver(7), FlowStore, { ...store, census })
      expect(yield* counts(0, 1)).toEqual({})
    })
  )

  it.effect("is told of until what it took would have expired", () =>
    withThreeDays(function* () {
      yield* expireFlowsOver(records - 1)
      for (const [hour, told] of [
        [90 * 24 + 23, 1],
        [91 * 24, 0]
      ]) {
        yield* TestClock.setTime(hour * 3_600_000)
        yield* expireFlowsOver(records)
        expect(yield* notices).toHaveLength(told)
      }
    })
  )
})
