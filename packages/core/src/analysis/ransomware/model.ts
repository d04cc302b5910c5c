import { Schema } from "effect"
import { Count, defaulted, list } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { Label } from "../../records/labels.js"
import { Exposure, RansomwareRisk, ServiceId } from "../../records/services.js"

export const RiskSeverity = RansomwareRisk.fields.severity
export type RiskSeverity = typeof RiskSeverity.Type
export type Category = RansomwareRisk["category"]

export const WorkloadRansomware = Schema.Struct({
  workloadExposureSeverity: Exposure,
  ransomwareProtectionPercent: Schema.Number,
  lastUpdatedAt: Schema.String
})
export interface WorkloadRansomware extends Schema.Schema.Type<typeof WorkloadRansomware> {}

export const PortPolicy = Schema.Literal("allowed", "allowed_across_boundary", "blocked_by_boundary", "blocked_no_rule")
export type PortPolicy = typeof PortPolicy.Type

/** One risky port of one workload. */
export const PortRisk = Schema.Struct({
  service: ServiceId,
  name: Schema.String,
  port: Schema.Int,
  proto: Schema.Int,
  ...RansomwareRisk.fields,
  portStatus: Schema.Literal("listening", "inactive"),
  protectionState: Schema.Literal("unprotected", "protected_open", "protected_closed"),
  activePolicy: PortPolicy,
  draftPolicy: PortPolicy,
  recommendation: Schema.optional(Schema.Literal("add_boundary", "has_draft_policy_needs_provisioning"))
})
export type PortRisk = typeof PortRisk.Type

const bySeverity = <S extends Schema.Schema.Any>(value: S) => ({
  critical: value,
  high: value,
  medium: value,
  low: value
})

const WorkloadCounts = Schema.Struct({ protectedWorkloadCount: Count, unprotectedWorkloadCount: Count })
const PortCounts = Schema.Struct({ numProtectedPorts: Count, numUnprotectedPorts: Count })

export const ExposureCounts = Schema.Struct({ ...bySeverity(Count), fully_protected: Count })

/** How many applications and services the summary lists. */
export const mostListed = 5

export const RiskyService = Schema.Struct({
  service: ServiceId,
  name: Schema.String,
  severity: RiskSeverity,
  numUnprotectedWorkloads: Count,
  numProtectedWorkloads: Count,
  averageRansomwareServiceProtectionCoveragePercent: Schema.Number
})
export type RiskyService = typeof RiskyService.Type

export interface RiskyApplication {
  readonly name: string
  readonly labels: ReadonlyArray<Label>
  readonly numWorkloads: number
  readonly numUnenforcedWorkloads: number
  readonly ransomwareProtectionCoveragePercent: number
}

/** The id of its `app` label, and then `x` and that of its `env` label if it has one. */
export const AppGroupId: IdSchema<AppGroupId> = idOf("app_group", Schema.String)
export type AppGroupId = Branded<string, "app_group">

/** The exposures are those of the group's managed servers. The other figures take in its unmanaged workloads too. */
export const AppGroupFigures = Schema.Struct({
  numWorkloads: Count,
  numUnmanagedWorkloads: Count,
  numUnenforcedWorkloads: Count,
  ransomwareProtectionCoveragePercent: Schema.Number,
  /** The worst of any server, or null when the group has none. */
  workloadExposureSeverity: Schema.NullOr(Exposure),
  workloadsByExposure: ExposureCounts
})

export interface AppGroup extends Schema.Schema.Type<typeof AppGroupFigures> {
  readonly id: AppGroupId
  readonly name: string
  readonly labels: ReadonlyArray<Label>
}

/** One risky port, over the servers of an app group that have it. */
export const AppGroupPort = Schema.Struct({
  ...PortRisk.omit("portStatus", "protectionState", "activePolicy", "draftPolicy", "recommendation").fields,
  ...RiskyService.omit("service", "name", "severity").fields
})
export type AppGroupPort = typeof AppGroupPort.Type

/** These count managed servers and unmanaged workloads together. */
export const EstateCounts = Schema.Struct({
  numUnenforcedWorkloads: Count,
  numUnmanagedWorkloads: Count,
  estateProtectionCoveragePercent: Schema.Number
})
export type EstateCounts = typeof EstateCounts.Type

/** The figures of the managed servers. */
export const RansomwareSummary = Schema.Struct({
  numTotalWorkloads: Count,
  numProtectedWorkloads: Count,
  ransomwareProtectionCoveragePercent: Schema.Number,
  workloadsByExposure: ExposureCounts,
  workloadProtectionBySeverity: Schema.Struct(bySeverity(WorkloadCounts)),
  workloadProtectionByPortType: Schema.Struct({ admin: WorkloadCounts, legacy: WorkloadCounts }),
  riskyPortsBySeverity: Schema.Struct(bySeverity(PortCounts)),
  riskyPortsByCategory: Schema.Struct({ admin: PortCounts, legacy: PortCounts }),
  numRiskyServices: Count,
  topRiskyServices: Schema.Array(RiskyService)
})
export interface RansomwareSummary extends Schema.Schema.Type<typeof RansomwareSummary> {}

const Figures = Schema.Struct({ workloads: Count, coveragePercent: Schema.Number, byExposure: ExposureCounts })

/** What the history keeps of a summary. */
export type Figures = typeof Figures.Type

/** The last figures of one UTC day, whose date is the id. A day with no sample repeats the one before. */
export const sampleKind = defineKind({
  name: "ransomware_sample",
  schema: Schema.Struct({ id: Schema.String, figures: Figures, ...stamps })
})

export const SeriesResolution = Schema.Literal("day", "week", "month", "quarter")
export type SeriesResolution = typeof SeriesResolution.Type

export const SeriesProperty = Schema.Literal(
  "num_managed_workloads",
  "ransomware_protection_coverage_percent",
  "num_workloads_by_exposure"
)

const SeriesRequest = Schema.Struct({
  property: SeriesProperty,
  resolution: defaulted(SeriesResolution, "day"),
  /** The number of periods. */
  maxResults: defaulted(Count, 5)
})

export const maxSeries = 100

export const SeriesRequests = list(SeriesRequest, { max: maxSeries })
export interface SeriesRequestInput extends Schema.Schema.Encoded<typeof SeriesRequest> {}
