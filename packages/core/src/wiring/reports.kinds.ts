import type { Kind } from "../catalog/Kind.js"
import { orgSettingsKind } from "../org-settings/model.js"
import { sampleKind } from "../ransomware/model.js"
import { scanKind, vulnerabilityKind, vulnerabilityReportKind } from "../vulnerabilities/model.js"

export const reportsKinds: ReadonlyArray<Kind> = [
  orgSettingsKind,
  sampleKind,
  vulnerabilityKind,
  vulnerabilityReportKind,
  scanKind
]
