import type { HttpServerResponse } from "@effect/platform"
import { Clock, Effect, Metric, MetricBoundaries, MetricLabel } from "effect"
import { fullPath, type Operation } from "../operations/Operation.js"

const requests = Metric.counter("firebreak_http_requests_total", {
  description: "Requests that were answered",
  incremental: true
})

const durations = Metric.histogram(
  "firebreak_http_request_duration_seconds",
  MetricBoundaries.fromIterable([0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10]),
  "The time until a response began"
)

/** Counts and times an operation's requests. The labels hold the route's pattern, so no client can multiply them. */
export const observed = (operation: Operation) => {
  const route = fullPath(operation).replace(/:(\w+)/g, "{$1}")
  const labels = [MetricLabel.make("method", operation.method), MetricLabel.make("route", route)]
  return <E, R>(
    served: Effect.Effect<HttpServerResponse.HttpServerResponse, E, R>
  ): Effect.Effect<HttpServerResponse.HttpServerResponse, E, R> =>
    Clock.clockWith((clock) => {
      const startedNanos = clock.unsafeCurrentTimeNanos()
      const record = (status: number): Effect.Effect<void> =>
        Effect.sync(() => {
          requests.unsafeUpdate(1, [...labels, MetricLabel.make("status", String(status))])
          durations.unsafeUpdate(Number(clock.unsafeCurrentTimeNanos() - startedNanos) / 1e9, labels)
        })
      return Effect.annotateCurrentSpan("http.route", route).pipe(
        Effect.zipRight(served),
        Effect.tap(({ status }) => record(status)),
        Effect.tapDefect(() => record(500))
      )
    })
}
