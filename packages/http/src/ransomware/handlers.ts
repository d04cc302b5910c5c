import { Ransomware } from "@firebreak/core"
import type { Figures, SeriesProperty } from "@firebreak/core/internal"
import { Effect } from "effect"
import { type Handler, implement } from "../operations/Group.js"
import { type Point, ransomwareApi } from "./api.js"

type Value = Omit<typeof Point.Type, "startDate" | "endDate">

// The specification has a single value on the point itself, and later releases have it under `data`.
const values: Record<typeof SeriesProperty.Type, (figures: Figures) => Value> = {
  num_managed_workloads: ({ workloads: count }) => ({ count, data: { count } }),
  ransomware_protection_coverage_percent: ({ coveragePercent: percentage }) => ({ percentage, data: { percentage } }),
  num_workloads_by_exposure: ({ byExposure }) => ({ data: byExposure })
}

const timeSeries: Handler<typeof ransomwareApi.timeSeries> = ({ orgId, body }) =>
  Effect.gen(function* () {
    const requests = body.map(({ granularity, resolution = granularity, ...rest }) => ({ ...rest, resolution }))
    const series = yield* (yield* Ransomware).timeSeries(orgId, requests)
    return series.map(({ property, periods }) => ({
      property,
      timeSeries: periods.map(({ figures, ...dates }) => ({ ...dates, ...values[property](figures) }))
    }))
  })

export const ransomware = implement("ransomware", ransomwareApi, {
  summary: ({ orgId }) =>
    Effect.gen(function* () {
      const summary = yield* (yield* Ransomware).summary(orgId)
      const topRiskyServices = summary.topRiskyServices.map((risky) => ({ ...risky, href: risky.service }))
      return { ransomware: { ...summary, topRiskyServices } }
    }),
  timeSeries,
  ransomwareTimeSeries: timeSeries,
  details: ({ orgId, params }) =>
    Effect.gen(function* () {
      const found = yield* (yield* Ransomware).details(orgId, params.id)
      const details = found?.ports.map((port) => ({ ...port, href: port.service, protocol: port.proto })) ?? []
      return { riskDetails: { ransomware: found && { ...found, details, services: details } } }
    })
})
