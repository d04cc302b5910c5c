import { it } from "@effect/vitest"
import { Clock, Context, Duration, Effect, Exit, Fiber, Layer, Option, Scope, Stream, TestClock } from "effect"
import { describe, expect } from "vitest"
import { yieldToEventLoop } from "../../src/base/runtime/pacing.js"
import { FlowStore } from "../../src/base/storage/FlowStore.js"
import { JobStore } from "../../src/base/storage/JobStore.js"
import {
  engineLayer,
  firstOrg as org,
  Flows,
  memoryStorage,
  onBehalfOf,
  Orgs,
  StorageError,
  systemCaller,
  TrafficQueries
} from "../../src/index.js"
import { Budget, MemoryBudget } from "../../src/store/access/MemoryBudget.js"
import { expireJobs } from "../../src/store/jobs/Jobs.js"
import { expireFlows } from "../../src/traffic/retention.js"

const on = (storage, body) =>
  Effect.flatMap(Orgs, (orgs) => orgs.bootstrap({ name: "Test" })).pipe(
    Effect.zipRight(Effect.scoped(Effect.gen(body))),
    onBehalfOf(systemCaller),
    Effect.provide(Layer.provideMerge(engineLayer, storage))
  )

const reading = (pages) =>
  Layer.map(memoryStorage, (ports) =>
    Context.add(ports, FlowStore, { ...Context.get(ports, FlowStore), read: () => pages })
  )

const reaches = (id, status) =>
  Effect.flatMap(TrafficQueries, ({ get }) =>
    Effect.repeat(Effect.zipRight(yieldToEventLoop, get(org, id)), { until: (query) => query.status === status })
  )

describe("a search whose rows are taken slowly", () => {
  it.live("lets go of the store, and holds up only its own requester", () => {
    let open = 0
    const flow = { source: "00a000001", destination: "00a000002", proto: 6, port: 1, decision: "unknown", traits: "{}" }
    const page = [{ ...flow, firstSeconds: 0, lastSeconds: 2 ** 32, state: 0 }]
    const cursor = Stream.acquireRelease(
      Effect.sync(() => open++),
      () => Effect.sync(() => open--)
    )
    return on(
      reading(Stream.flatMap(cursor, () => Stream.rechunk(Stream.make(page, page, page, page), 1))),
      function* () {
        const flows = yield* Flows
        const stall = Effect.flatMap(flows.stream(org, { maxResults: 3 }), (rows) =>
          Effect.flatten(Stream.toPull(rows))
        )
        const readers = yield* Scope.make()
        yield* Scope.extend(Effect.replicateEffect(stall, 3), readers)
        yield* Effect.repeat(yieldToEventLoop, { until: () => open === 0 })
        const next = yield* Effect.fork(flows.search(org))
        expect(yield* onBehalfOf({ ...systemCaller, id: 9 })(flows.search(org))).toHaveLength(4)
        expect(yield* Fiber.poll(next)).toEqual(Option.none())
        yield* Scope.close(readers, Exit.void)
        expect(yield* Fiber.join(next)).toHaveLength(4)
      }
    ).pipe(Effect.provideService(MemoryBudget, new Budget(10_000)))
  })
})

describe("a long queue", () => {
  it.live("holds up neither another requester's first job nor a cancellation", () =>
    on(reading(Stream.never), function* () {
      const queries = yield* TrafficQueries
      yield* Effect.replicateEffect(queries.submit(org, {}), 120)
      yield* Effect.sleep(2)
      const last = yield* queries.submit(org, {})
      const asOther = onBehalfOf({ ...systemCaller, id: 9 })
      const other = yield* asOther(queries.submit(org, {}))
      yield* queries.cancel(org, last.id)
      yield* queries.runner
      expect((yield* reaches(last.id, "cancelled")).endedAt).not.toBeNull()
      yield* asOther(reaches(other.id, "running"))
    })
  )
})

describe("the passing of time", () => {
  it.effect("deletes flows after 90 days", () =>
    on(memoryStorage, function* () {
      const flows = yield* Flows
      const ports = Effect.zipRight(expireFlows, flows.search(org, { startDate: "1970-01-01" })).pipe(
        Effect.map((rows) => rows.map(({ port }) => port))
      )
      yield* flows.uploadCsv(org, "10.0.0.1,10.0.0.2,1,6")
      yield* TestClock.adjust("90 days")
      yield* flows.uploadCsv(org, "10.0.0.1,10.0.0.2,2,6")
      expect(yield* ports).toEqual([2, 1])
      yield* TestClock.adjust("1 hour")
      expect(yield* ports).toEqual([2])
    })
  )

  it.effect("deletes a result a day after it was made", () =>
    on(memoryStorage, function* () {
      const queries = yield* TrafficQueries
      const { id } = yield* queries.submit(org, {})
      yield* Effect.scoped(Effect.zipRight(queries.runner, reaches(id, "done")))
      yield* TestClock.adjust(86_400_000 - 1)
      expect(yield* queries.list(org)).toHaveLength(1)
      yield* TestClock.adjust(1)
      expect(yield* Effect.flip(queries.get(org, id))).toMatchObject({ _tag: "NotFound" })
      yield* expireJobs
      expect(yield* (yield* JobStore).get(id)).toEqual(Option.none())
    })
  )

  it.effect("lets a query outlast an outage of the flows' database", () => {
    const pages = Stream.flatMap(Clock.currentTimeMillis, (millis) =>
      millis < 20_000 ? Stream.fail(new StorageError({ message: "The database is away" })) : Stream.empty
    )
    return on(reading(pages), function* () {
      const queries = yield* TrafficQueries
      const { id } = yield* queries.submit(org, {})
      yield* queries.runner
      const next = Effect.zipRight(TestClock.adjust("1 second"), queries.get(org, id))
      expect((yield* Effect.repeat(next, { until: ({ endedAt }) => endedAt !== null })).status).toBe("done")
    })
  })

  it.live("fails a query that runs for half an hour", () =>
    on(reading(Stream.never), function* () {
      const queries = yield* TrafficQueries
      const { id } = yield* queries.submit(org, {})
      // A test clock would take the runner through each of its 1,800 polls.
      const clock = Clock.make()
      const sleep = (time) => clock.sleep(Duration.equals(time, "30 minutes") ? Duration.zero : time)
      yield* Effect.withClock(queries.runner, Object.assign(Clock.make(), { sleep }))
      expect((yield* reaches(id, "failed")).failure).toBe("The job ran for more than 30 minutes")
    })
  )
})
