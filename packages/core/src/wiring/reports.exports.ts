// index
export { OrgSettings } from "../org-settings/OrgSettings.js"
export { Ransomware } from "../ransomware/Ransomware.js"
export type { WorkloadVulnerabilities } from "../vulnerabilities/exposure.js"
export { VulnerabilityId, VulnerabilityReportId } from "../vulnerabilities/model.js"
export { Vulnerabilities } from "../vulnerabilities/Vulnerabilities.js"
export { VulnerabilityReports } from "../vulnerabilities/VulnerabilityReports.js"

// schemas
export {
  ExposureCounts,
  type Figures,
  maxSeries,
  PortRisk,
  RansomwareSummary,
  Resolution,
  SeriesProperty,
  WorkloadRansomware
} from "../ransomware/model.js"
export { RansomwareRisk } from "../services/model.js"
export { VulnerabilitySummary, WideExposure } from "../vulnerabilities/exposure.js"
export { OrgSettingsFields, OrgSettingsInput } from "../org-settings/model.js"
export {
  ReportFields,
  VulnerabilityFields,
  VulnerabilityInput,
  VulnerabilityReportInput
} from "../vulnerabilities/model.js"

// ports
