import type { Kind } from "../catalog/Kind.js"
import { orgSettingsKind } from "../org-settings/model.js"
import { scanKind, vulnerabilityKind, vulnerabilityReportKind } from "../vulnerabilities/model.js"

export const reportsKinds: ReadonlyArray<Kind> = [orgSettingsKind, vulnerabilityKind, vulnerabilityReportKind, scanKind]
