import { Schema } from "effect"
import { authenticateAgent } from "../agent-protocol/credentials.js"
import { rawBody } from "../operations/body.js"
import { created, handmade, json, operation, org } from "../operations/Operation.js"
import { FlowRecord } from "./record.js"
import { searchBody } from "./search.js"
import { batchBody, uploadedReports } from "./upload.js"

export const flowList = handmade(json(Schema.Array(FlowRecord)))

const counts = { numFlowsReceived: Schema.Int, numFlowsFailed: Schema.Int }

const failure = { token: Schema.String, message: Schema.String }

/** It names a line of text, from 1, or an index of a JSON array, from 0. */
export const UploadFailure = Schema.Struct({
  line: Schema.optional(Schema.Int),
  index: Schema.optional(Schema.Int),
  ...failure
})

export const trafficApi = {
  report: operation({
    method: "POST",
    path: "/agent/v1/flows",
    atRoot: true,
    authenticate: authenticateAgent,
    auditable: false,
    summary: "Report the flows that a host saw",
    body: batchBody,
    reply: json(
      Schema.Struct({
        ...counts,
        numFlowsFiltered: Schema.Int,
        failures: Schema.Array(Schema.Struct({ index: Schema.Int, ...failure })),
        repeated: Schema.Boolean
      })
    )
  }),
  upload: operation({
    method: "POST",
    path: `${org}/agents/bulk_traffic_flows`,
    experimental: true,
    summary: "Upload flows, as a CSV, another flow log or a JSON array",
    body: rawBody("text/csv", uploadedReports.ast),
    reply: created(
      Schema.Struct({
        ...counts,
        failedFlows: Schema.Array(Schema.String),
        failures: Schema.optional(Schema.Array(UploadFailure))
      })
    )
  }),
  search: operation({
    method: "POST",
    path: `${org}/traffic_flows/traffic_analysis_queries`,
    experimental: true,
    deprecated: true,
    auditable: false,
    summary: "Search flows, and wait for the result",
    body: searchBody,
    reply: flowList
  }),
  metrics: operation({
    method: "GET",
    path: `${org}/traffic_flows/database_metrics`,
    experimental: true,
    summary: "Get how much traffic is stored",
    reply: json(
      Schema.Struct({
        orgId: Schema.Int,
        flowsDays: Schema.Int,
        flowsDaysLimit: Schema.Int,
        flowsSizeGb: Schema.Number,
        flowsSizeGbLimit: Schema.Number,
        flowsOldestDay: Schema.optional(Schema.String),
        flowsPerSecond: Schema.Number,
        updatedAt: Schema.String
      })
    )
  })
}
