import { Schema } from "effect"
import { IpAddress } from "../base/addresses/address.js"
import { explained } from "../base/schema/descriptions.js"
import { defaulted, flag, integer, LongText, many, nullable, ShortText, Timestamp } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema } from "../base/schema/ids.js"
import { defineKind, stamps } from "./catalog/Kind.js"
import { WorkloadId } from "./workloads.js"

/** The bound on each of a report's lists. */
export const maxReportItems = 100_000

// The caller's id is a segment of the record's href, so it holds nothing that a path would need escaped.
const ReferenceId = Schema.String.pipe(
  Schema.pattern(/^\w[\w.~-]{0,254}$/, { description: "at most 255 letters, digits, '-', '_', '.' and '~'" })
)

export const VulnerabilityId: IdSchema<VulnerabilityId> = idOf("vulnerability", ReferenceId)
export type VulnerabilityId = Branded<string, "vulnerability">

export const VulnerabilityFields = Schema.Struct({
  /** Scanners have titles far longer than other names. */
  name: LongText,
  score: explained(integer(0, 100), "Ten times the CVSS score."),
  cveIds: many(ShortText),
  description: nullable(LongText)
})

export const VulnerabilityInput = Schema.Struct({ referenceId: ReferenceId, ...VulnerabilityFields.fields })
export interface VulnerabilityInput extends Schema.Schema.Encoded<typeof VulnerabilityInput> {}

export const Vulnerability = Schema.Struct({ id: VulnerabilityId, ...VulnerabilityInput.fields, ...stamps })
export type Vulnerability = typeof Vulnerability.Type

export const vulnerabilityKind = defineKind({ name: "vulnerability", schema: Vulnerability })

export const VulnerabilityReportId: IdSchema<VulnerabilityReportId> = idOf("vulnerability_report", ReferenceId)
export type VulnerabilityReportId = Branded<string, "vulnerability_report">

export const ReportFields = Schema.Struct({
  name: ShortText,
  reportType: ShortText,
  authoritative: explained(
    flag(false),
    "Whether it supersedes everything that earlier reports found at its `scanned_ips`, which by default it does not."
  ),
  scannedIps: many(IpAddress, maxReportItems),
  exportedAt: nullable(Timestamp)
})

const VulnerabilityReport = Schema.Struct({ id: VulnerabilityReportId, ...ReportFields.fields, ...stamps })
export type VulnerabilityReport = typeof VulnerabilityReport.Type

export const vulnerabilityReportKind = defineKind({ name: "vulnerability_report", schema: VulnerabilityReport })

const Detection = Schema.Struct({
  vulnerability: VulnerabilityId,
  ipAddress: IpAddress,
  port: explained(
    nullable(integer(0, 65_535)),
    "A detection with no port, or at port 0, is counted and scored but has no exposure."
  ),
  proto: explained(nullable(integer(0, 255)), "An IANA protocol number; a port with none is TCP."),
  state: explained(
    defaulted(Schema.Literal("active", "fixed"), "active"),
    "`active` by default; a `fixed` detection is no finding."
  ),
  externalDataReference: nullable(LongText)
})
export type Detection = typeof Detection.Type

export const DetectionInput = Schema.Struct({ workload: WorkloadId, ...Detection.fields })

export const VulnerabilityReportInput = Schema.Struct({
  ...ReportFields.fields,
  detectedVulnerabilities: many(DetectionInput, maxReportItems)
})
export interface VulnerabilityReportInput extends Schema.Schema.Encoded<typeof VulnerabilityReportInput> {}

/** What one report found on one workload. It goes when either of them does. */
const Scan = Schema.Struct({
  id: Schema.String,
  report: VulnerabilityReportId,
  workload: WorkloadId,
  detections: Schema.Array(Detection),
  ...stamps
})

export const scanKind = defineKind({ name: "vulnerability_scan", schema: Scan, dependent: true })
