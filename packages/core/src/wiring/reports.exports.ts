// index
export { OrgSettings } from "../org-settings/OrgSettings.js"
export { VulnerabilityId, VulnerabilityReportId } from "../vulnerabilities/model.js"
export { Vulnerabilities } from "../vulnerabilities/Vulnerabilities.js"
export { VulnerabilityReports } from "../vulnerabilities/VulnerabilityReports.js"

// schemas
export { OrgSettingsFields, OrgSettingsInput } from "../org-settings/model.js"
export {
  ReportFields,
  VulnerabilityFields,
  VulnerabilityInput,
  VulnerabilityReportInput
} from "../vulnerabilities/model.js"

// ports
