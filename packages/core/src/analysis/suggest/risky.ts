import { type Entry, entryOf } from "../../evaluator/meaning/traffic.js"
import type { View } from "../../records/catalog/View.js"
import { type RansomwareRisk, type ServiceId, serviceKind } from "../../records/services.js"

/** A service that is marked as a ransomware risk, on whatever platform: an imported workload seldom says which it has. */
export interface RiskyService {
  readonly id: ServiceId
  readonly name: string
  readonly severity: RansomwareRisk["severity"]
  readonly entries: ReadonlyArray<Entry>
  /** Whether it names Windows programs, which not every host can tell apart. */
  readonly hasPrograms: boolean
}

export const riskyServicesOf = (view: View): Array<RiskyService> =>
  view
    .table(serviceKind)
    .allLive()
    .flatMap(({ id, name, riskDetails, servicePorts, windowsServices, windowsEgressServices }) => {
      const severity = riskDetails?.ransomware?.severity
      const entries = [...servicePorts, ...windowsServices.filter(({ port }) => port !== null)].map(entryOf)
      const hasPrograms = windowsServices.length + windowsEgressServices.length > 0
      return severity === undefined || entries.length === 0 ? [] : { id, name, severity, entries, hasPrograms }
    })
