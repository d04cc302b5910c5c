import { Effect } from "effect"
import { OrgSettings } from "../org-settings/OrgSettings.js"
import { Vulnerabilities } from "../vulnerabilities/Vulnerabilities.js"
import { VulnerabilityReports } from "../vulnerabilities/VulnerabilityReports.js"

export const reportsServices = {
  orgSettings: OrgSettings,
  vulnerabilities: Vulnerabilities,
  vulnerabilityReports: VulnerabilityReports
}

export const reportsBackground = Effect.void
