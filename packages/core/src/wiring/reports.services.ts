import { OrgSettings } from "../org-settings/OrgSettings.js"
import { Ransomware } from "../ransomware/Ransomware.js"
import { startSampling } from "../ransomware/sampling.js"
import { Vulnerabilities } from "../vulnerabilities/Vulnerabilities.js"
import { VulnerabilityReports } from "../vulnerabilities/VulnerabilityReports.js"

export const reportsServices = {
  orgSettings: OrgSettings,
  ransomware: Ransomware,
  vulnerabilities: Vulnerabilities,
  vulnerabilityReports: VulnerabilityReports
}

export const reportsBackground = startSampling
