import { limits, VulnerabilityId, VulnerabilityReportId } from "@firebreak/core"
import {
  list,
  ReportFields,
  VulnerabilityFields,
  VulnerabilityInput,
  VulnerabilityReportInput
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body, tolerated } from "../operations/body.js"
import { collection, created, json, noContent, operation, org } from "../operations/Operation.js"
import { paged } from "../operations/resource.js"
import { stamps } from "../wire/common.js"
import { href } from "../wire/forms.js"

/** The reads and the deletion of a record whose id is the caller's. */
const recordsAt = <I, R, Wire>(
  path: `/${string}`,
  [one, many]: readonly [string, string],
  id: Schema.Schema<I>,
  record: Schema.Schema<R, Wire>
) => {
  const single = { path: `${path}/:id`, params: { id }, experimental: true, conditional: true } as const
  return {
    list: operation({
      method: "GET",
      path,
      experimental: true,
      summary: `List ${many}`,
      query: paged,
      reply: collection(record)
    }),
    get: operation({ ...single, method: "GET", summary: `Get ${one}`, reply: json(record) }),
    delete: operation({ ...single, method: "DELETE", summary: `Delete ${one} and its detections`, reply: noContent })
  }
}

// The id of a record that may be new is checked by core, so that a bad one is told why rather than "not found".
const upsert = {
  method: "PUT",
  params: { id: Schema.String },
  experimental: true,
  conditional: true,
  reply: noContent
} as const

const VulnerabilityRecord = Schema.Struct({ href: href(VulnerabilityId), ...VulnerabilityFields.fields, ...stamps })
const vulnerabilities = `${org}/vulnerabilities` as const

export const vulnerabilitiesApi = {
  ...recordsAt(vulnerabilities, ["a vulnerability", "vulnerabilities"], VulnerabilityId, VulnerabilityRecord),
  putAll: operation({
    method: "POST",
    path: vulnerabilities,
    experimental: true,
    summary: "Create or change many vulnerabilities, all or none",
    body: body(list(VulnerabilityInput, { max: limits.bulkItems }), { echoes: [Schema.Array(VulnerabilityRecord)] }),
    reply: created(
      Schema.Array(Schema.Struct({ href: href(VulnerabilityId), status: Schema.Literal("created", "updated") }))
    )
  }),
  put: operation({
    ...upsert,
    path: `${vulnerabilities}/:id`,
    summary: "Create or change a vulnerability",
    body: body(VulnerabilityFields, { echoes: [VulnerabilityRecord, tolerated("referenceId")] })
  })
}

const ReportRecord = Schema.Struct({
  href: href(VulnerabilityReportId),
  ...ReportFields.fields,
  numVulnerabilities: Schema.Int,
  ...stamps
})
const reports = `${org}/vulnerability_reports` as const

export const vulnerabilityReportsApi = {
  ...recordsAt(reports, ["a vulnerability report", "vulnerability reports"], VulnerabilityReportId, ReportRecord),
  put: operation({
    ...upsert,
    path: `${reports}/:id`,
    summary: "Create or replace a vulnerability report",
    body: body(VulnerabilityReportInput, { echoes: [ReportRecord] })
  })
}
