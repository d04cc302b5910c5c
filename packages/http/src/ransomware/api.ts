import { ServiceId, WorkloadId } from "@firebreak/core"
import {
  EstateCounts,
  ExposureCounts,
  list,
  maxSeries,
  PortRisk,
  RansomwareSummary,
  Resolution,
  RiskyService,
  SeriesProperty
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { json, operation, org } from "../operations/Operation.js"
import { LabelSummary } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { writtenAs } from "../wire/write.js"

/** The service's href is that of the active version, which is the one that makes it risky. */
const PortRecords = Schema.Array(
  Schema.Struct({ href: href(ServiceId), ...PortRisk.omit("service").fields, protocol: Schema.Int })
)

/** The specification gives this one timestamp a shape of its own. */
const SummaryTime = writtenAs(Schema.String, (time: string) => time.replace("T", " ").replace("Z", "000"))

const Summary = Schema.Struct({
  ...RansomwareSummary.fields,
  ...EstateCounts.fields,
  topRiskyServices: Schema.Array(Schema.Struct({ href: href(ServiceId), ...RiskyService.omit("service").fields })),
  topRiskyApplications: Schema.Array(
    Schema.Struct({
      name: Schema.String,
      labels: Schema.Array(LabelSummary),
      numWorkloads: Schema.Int,
      numUnenforcedWorkloads: Schema.Int,
      ransomwareProtectionCoveragePercent: Schema.Number
    })
  ),
  lastUpdatedAt: SummaryTime
})

const Value = { count: Schema.optional(Schema.Int), percentage: Schema.optional(Schema.Number) }

export const Point = Schema.Struct({
  startDate: Schema.String,
  endDate: Schema.String,
  ...Value,
  data: Schema.extend(Schema.Struct(Value), Schema.partial(ExposureCounts))
})

const timeSeries = (path: `/${string}`) =>
  operation({
    method: "POST",
    path,
    summary: "Get the history of the ransomware figures",
    auditable: false,
    body: body(
      list(
        Schema.Struct({
          property: SeriesProperty,
          resolution: Schema.optional(Resolution),
          granularity: Schema.optional(Resolution),
          maxResults: Schema.optional(Schema.Int)
        }).pipe(
          Schema.filter(
            ({ resolution, granularity }) =>
              (resolution ?? granularity) === (granularity ?? resolution) ||
              "has a `resolution` and a `granularity` that differ"
          )
        ),
        { max: maxSeries }
      )
    ),
    reply: json(Schema.Array(Schema.Struct({ property: SeriesProperty, timeSeries: Schema.Array(Point) })))
  })

export const ransomwareApi = {
  summary: operation({
    method: "GET",
    path: `${org}/reports/risk_summary`,
    summary: "Get the org's ransomware protection",
    reply: json(Schema.Struct({ ransomware: Summary }))
  }),
  timeSeries: timeSeries(`${org}/reports/time_series_statistics`),
  ransomwareTimeSeries: timeSeries(`${org}/reports/risk_summary/ransomware_timeseries_statistics`),
  details: operation({
    method: "GET",
    path: `${org}/workloads/:id/risk_details`,
    params: { id: WorkloadId },
    summary: "Get the state of each of a workload's risky ports",
    versionIn: () => "active",
    reply: json(
      Schema.Struct({
        riskDetails: Schema.Struct({
          // Clients read the list, and the protocol in it, under either of two names.
          ransomware: Schema.NullOr(
            Schema.Struct({ details: PortRecords, services: PortRecords, lastUpdatedAt: Schema.String })
          )
        })
      })
    )
  })
}
