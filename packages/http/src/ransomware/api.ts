import { ServiceId, WorkloadId } from "@firebreak/core"
import {
  EstateCounts,
  explained,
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
  topRiskyServices: explained(
    Schema.Array(Schema.Struct({ href: href(ServiceId), ...RiskyService.omit("service").fields })),
    "The five services with the lowest average protection, leaving out any at 100."
  ),
  topRiskyApplications: explained(
    Schema.Array(
      Schema.Struct({
        name: Schema.String,
        labels: Schema.Array(LabelSummary),
        numWorkloads: Schema.Int,
        numUnenforcedWorkloads: Schema.Int,
        ransomwareProtectionCoveragePercent: Schema.Number
      })
    ),
    "The five pairs of an `app` and an `env` label with the lowest mean percent, leaving out any at 100."
  ),
  lastUpdatedAt: explained(SummaryTime, "When this server process last had to work the figures out.")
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
          resolution: explained(
            Schema.optional(Resolution),
            "The length of a period in UTC, `day` by default, where a week starts on Monday."
          ),
          granularity: explained(Schema.optional(Resolution), "Another name for `resolution`."),
          maxResults: explained(Schema.optional(Schema.Int), "The number of periods, 5 by default.")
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
    reply: json(
      Schema.Array(
        Schema.Struct({
          property: SeriesProperty,
          timeSeries: explained(
            Schema.Array(Point),
            "Newest first, each with the value at its `end_date`, or the current one for the running period."
          )
        })
      )
    )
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
