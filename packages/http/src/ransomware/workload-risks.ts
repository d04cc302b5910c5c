import {
  type OrgId,
  Ransomware,
  VulnerabilityId,
  VulnerabilityReportId,
  VulnerabilityReports,
  WorkloadId,
  type WorkloadVulnerabilities
} from "@firebreak/core"
import { derived, explained, VulnerabilitySummary, WideExposure, WorkloadRansomware } from "@firebreak/core/internal"
import { Effect, Schema } from "effect"
import type { Handled } from "../operations/Group.js"
import { href } from "../wire/forms.js"

const Figure = Schema.NullOr(Schema.Int)

const FindingRecord = Schema.Struct({
  ipAddress: Schema.String,
  port: Figure,
  proto: Figure,
  portExposure: explained(Figure, "How many other workloads the host does not block on that port, as things stand."),
  portWideExposure: WideExposure,
  workload: WorkloadId,
  vulnerability: Schema.Struct({ href: href(VulnerabilityId), score: Schema.Int, name: Schema.String }),
  vulnerabilityReport: VulnerabilityReportId
})

/** The fields of a workload's record that tell its risks. Clients read the summary under either of two names. */
export const riskFields = {
  riskSummary: Schema.Struct({ ransomware: Schema.NullOr(WorkloadRansomware) }),
  vulnerabilitySummary: Schema.optional(VulnerabilitySummary),
  vulnerabilitiesSummary: Schema.optional(VulnerabilitySummary),
  detectedVulnerabilities: Schema.optional(Schema.Array(FindingRecord))
}

export type Risks = Schema.Struct.Type<typeof riskFields>

/** The query parameter that asks for more detail. A value that we do not know asks for nothing. */
export const Representation = Schema.Struct({ representation: Schema.optional(Schema.String) })

/** The wire's names of the filters on the exposure score. */
export const exposureFilterNames = {
  minExposureScore: "vulnerability_summary.vulnerability_exposure_score[gte]",
  maxExposureScore: "vulnerability_summary.vulnerability_exposure_score[lte]"
}

const presentVulnerabilities = (
  workload: WorkloadId,
  { summary, findings }: WorkloadVulnerabilities
): Omit<Risks, "riskSummary"> => ({
  vulnerabilitySummary: summary,
  vulnerabilitiesSummary: summary,
  detectedVulnerabilities: findings.map((finding) => ({
    ...finding,
    workload,
    vulnerability: { ...finding.vulnerability, href: finding.vulnerability.id },
    vulnerabilityReport: finding.report
  }))
})

const unscored: Risks = { riskSummary: { ransomware: null } }

/** One score gives one object, by which a list knows at a glance that the bytes it has kept are still right. */
const scored = derived((ransomware: WorkloadRansomware): Risks => ({ riskSummary: { ransomware } }))

/**
 * Gives the function that tells the risks of each of these workloads. Vulnerabilities are shown under their
 * representation, and on a workload that is read alone if it has some.
 */
export const risksOf = (
  orgId: OrgId,
  workloads: ReadonlyArray<{ readonly id: WorkloadId; readonly agent: object | null }>,
  { representation, isAlone = false }: typeof Representation.Type & { readonly isAlone?: boolean }
): Handled<(id: WorkloadId) => Risks> =>
  Effect.gen(function* () {
    const ids = workloads.map(({ id }) => id)
    const isAsked = representation === "workload_labels_vulnerabilities"
    const managed = workloads.filter(({ agent }) => agent !== null).map(({ id }) => id)
    const scores = managed.length > 0 ? yield* (yield* Ransomware).ofWorkloads(orgId, managed) : undefined
    const scanned = isAsked || isAlone ? yield* (yield* VulnerabilityReports).ofWorkloads(orgId, ids) : undefined
    return (id) => {
      const [score, found] = [scores?.get(id), scanned?.get(id)]
      const risks = score === undefined ? unscored : scored(score)
      return found && (isAsked || found.findings.length > 0)
        ? { ...risks, ...presentVulnerabilities(id, found) }
        : risks
    }
  })
