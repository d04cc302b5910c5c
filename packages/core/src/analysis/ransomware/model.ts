import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { Count, defaulted, list } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import type { Label } from "../../records/labels.js"
import { Exposure, RansomwareRisk, ServiceId } from "../../records/services.js"

export const RiskSeverity = RansomwareRisk.fields.severity
export type RiskSeverity = typeof RiskSeverity.Type
export type Category = RansomwareRisk["category"]

export const WorkloadRansomware = Schema.Struct({
  workloadExposureSeverity: explained(
    Exposure,
    "The highest severity among its unprotected risky ports, or `fully_protected`."
  ),
  ransomwareProtectionPercent: explained(
    Schema.Number,
    "The share of sources that its risky ports block, weighted 40, 30, 20 and 10 from critical to low."
  ),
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
  portStatus: explained(
    Schema.Literal("listening", "inactive"),
    "Whether the agent reports a process listening there, which affects no figure."
  ),
  protectionState: explained(
    Schema.Literal("unprotected", "protected_open", "protected_closed"),
    "A port is protected under full enforcement, or under selective with a deny, and is then open if an allow rule has a source for it."
  ),
  activePolicy: explained(
    PortPolicy,
    "Whether the active policy has an allow rule for the port, a boundary or deny rule, both or neither."
  ),
  draftPolicy: explained(PortPolicy, "The same as `active_policy`, under the draft."),
  recommendation: explained(
    Schema.optional(Schema.Literal("add_boundary", "has_draft_policy_needs_provisioning")),
    "For an unprotected port with no active deny: provision the draft if that denies it, and otherwise add a boundary."
  )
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
  numUnenforcedWorkloads: explained(
    Count,
    "Its workloads with no agent, and its servers that are idle, visibility-only or scored as idle."
  ),
  ransomwareProtectionCoveragePercent: explained(
    Schema.Number,
    "The mean percent of its workloads, with unmanaged ones as 0."
  ),
  workloadExposureSeverity: explained(
    Schema.NullOr(Exposure),
    "The worst exposure of any of its servers, or null when it has none."
  ),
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
  numUnenforcedWorkloads: explained(
    Count,
    "The workloads with no agent, and the servers that are idle, visibility-only or scored as idle."
  ),
  numUnmanagedWorkloads: explained(Count, "The workloads with no agent."),
  estateProtectionCoveragePercent: explained(
    Schema.Number,
    "The mean percent of servers and unmanaged workloads together, with the unmanaged as 0."
  )
})
export type EstateCounts = typeof EstateCounts.Type

/** The figures of the managed servers. */
export const RansomwareSummary = Schema.Struct({
  numTotalWorkloads: explained(Count, "The managed servers, offline ones included."),
  numProtectedWorkloads: explained(Count, "The servers that are `fully_protected`."),
  ransomwareProtectionCoveragePercent: explained(
    Schema.Number,
    "The mean percent of the managed servers alone, or 0 with none."
  ),
  workloadsByExposure: explained(ExposureCounts, "The servers, by the highest severity among their unprotected ports."),
  workloadProtectionBySeverity: explained(
    Schema.Struct(bySeverity(WorkloadCounts)),
    "The servers with ports of each severity, as protected when all of those are."
  ),
  workloadProtectionByPortType: explained(
    Schema.Struct({ admin: WorkloadCounts, legacy: WorkloadCounts }),
    "The servers with ports of each category, as protected when all of those are."
  ),
  riskyPortsBySeverity: explained(
    Schema.Struct(bySeverity(PortCounts)),
    "The ports of each severity over all servers, where open and closed ones are both protected."
  ),
  riskyPortsByCategory: explained(
    Schema.Struct({ admin: PortCounts, legacy: PortCounts }),
    "The ports of each category over all servers, where open and closed ones are both protected."
  ),
  numRiskyServices: explained(Count, "The services of the active policy that have `risk_details`."),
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
