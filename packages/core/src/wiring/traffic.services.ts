import { Effect } from "effect"
import { expireJobs, Jobs } from "../jobs/Jobs.js"
import { startTimer } from "../runtime/exclusive.js"
import { Flows } from "../traffic/Flows.js"
import { expireFlows } from "../traffic/retention.js"
import { TrafficCollector } from "../traffic/TrafficCollector.js"
import { TrafficQueries } from "../traffic/TrafficQueries.js"

export const trafficServices = {
  flows: Flows,
  trafficCollector: TrafficCollector,
  trafficQueries: TrafficQueries,
  jobs: Jobs
}

export const trafficBackground = Effect.all(
  [
    Effect.flatMap(TrafficQueries, ({ runner }) => runner),
    Effect.flatMap(Jobs, ({ runner }) => runner),
    startTimer("expire_flows", "1 hour", expireFlows),
    startTimer("expire_jobs", "10 minutes", expireJobs)
  ],
  { discard: true }
)
