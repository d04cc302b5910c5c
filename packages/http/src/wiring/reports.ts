import type { Group } from "../operations/Group.js"
import { orgSettings } from "../org-settings/handlers.js"
import { ransomware } from "../ransomware/handlers.js"
import { vulnerabilities, vulnerabilityReports } from "../vulnerabilities/handlers.js"

export const reportsGroups: ReadonlyArray<Group> = [orgSettings, ransomware, vulnerabilities, vulnerabilityReports]
