import { Effect } from "effect"
import { derived, Shared } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Exposure, ServiceId } from "../../records/services.js"
import { type Category, mostListed, type RansomwareSummary, type RiskSeverity, type RiskyService } from "./model.js"
import type { RiskyPort } from "./risky-ports.js"
import { rounded, type Scoreboard, weights } from "./Scoreboard.js"

/** The risky ports of one severity, one category or one service. */
class Bucket {
  readonly ports = { numProtectedPorts: 0, numUnprotectedPorts: 0 }
  readonly workloads = { protectedWorkloadCount: 0, unprotectedWorkloadCount: 0 }
  /** Null until the workloads at hand show a port of this bucket. */
  private allProtected: boolean | null = null

  addPort(isProtected: boolean, count: number): void {
    if (isProtected) this.ports.numProtectedPorts += count
    else this.ports.numUnprotectedPorts += count
    this.allProtected = isProtected && this.allProtected !== false
  }

  /** Counts the workloads whose ports were added last. */
  addWorkloads(count: number): void {
    if (this.allProtected === true) this.workloads.protectedWorkloadCount += count
    if (this.allProtected === false) this.workloads.unprotectedWorkloadCount += count
    this.allProtected = null
  }
}

export interface Overview {
  readonly summary: RansomwareSummary
  /** For each risky service that some workload has, the mean blocked share of its ports, as a percentage. */
  readonly percentByService: ReadonlyMap<ServiceId, number>
}

const bySeverity = <A>(of: (severity: RiskSeverity) => A): Record<RiskSeverity, A> => ({
  critical: of("critical"),
  high: of("high"),
  medium: of("medium"),
  low: of("low")
})
const byCategory = <A>(of: (category: Category) => A): Record<Category, A> => ({
  admin: of("admin"),
  legacy: of("legacy")
})

interface ServiceSums {
  readonly port: RiskyPort
  readonly bucket: Bucket
  shares: number
}

const percentOf = ({ bucket: { ports }, shares }: ServiceSums): number =>
  rounded((100 * shares) / (ports.numProtectedPorts + ports.numUnprotectedPorts))

/** The least covered come first, and of equals the most severe. A service that every source is kept from is no risk. */
const riskiest = (services: Iterable<ServiceSums>): Array<RiskyService> =>
  [...services]
    .filter((sums) => percentOf(sums) < 100)
    .sort(
      (a, b) =>
        percentOf(a) - percentOf(b) ||
        weights[b.port.severity] - weights[a.port.severity] ||
        a.port.service - b.port.service
    )
    .slice(0, mostListed)
    .map((sums) => ({
      service: sums.port.service,
      name: sums.port.name,
      severity: sums.port.severity,
      numUnprotectedWorkloads: sums.bucket.workloads.unprotectedWorkloadCount,
      numProtectedWorkloads: sums.bucket.workloads.protectedWorkloadCount,
      averageRansomwareServiceProtectionCoveragePercent: percentOf(sums)
    }))

function* survey(board: Scoreboard): Paced<Overview> {
  const [severities, categories] = [bySeverity(() => new Bucket()), byCategory(() => new Bucket())]
  const buckets = [...Object.values(severities), ...Object.values(categories)]
  const byExposure: Record<Exposure, number> = { ...bySeverity(() => 0), fully_protected: 0 }
  const services = new Map<ServiceId, ServiceSums>()
  let [workloads, percents] = [0, 0]

  for (const { workloadClass, posture, count } of board.counts.servers()) {
    const { exposure, percent } = board.score(workloadClass, posture, (port, isProtected, share) => {
      severities[port.severity].addPort(isProtected, count)
      categories[port.category].addPort(isProtected, count)
      const sums = ensure(services, port.service, () => ({ port, bucket: new Bucket(), shares: 0 }))
      sums.bucket.addPort(isProtected, count)
      sums.shares += count * share
    })
    for (const bucket of buckets) bucket.addWorkloads(count)
    for (const { bucket } of services.values()) bucket.addWorkloads(count)
    byExposure[exposure] += count
    workloads += count
    percents += count * percent
    yield
  }

  return {
    summary: {
      numTotalWorkloads: workloads,
      numProtectedWorkloads: byExposure.fully_protected,
      ransomwareProtectionCoveragePercent: workloads === 0 ? 0 : rounded(percents / workloads),
      workloadsByExposure: byExposure,
      workloadProtectionBySeverity: bySeverity((severity) => severities[severity].workloads),
      workloadProtectionByPortType: byCategory((category) => categories[category].workloads),
      riskyPortsBySeverity: bySeverity((severity) => severities[severity].ports),
      riskyPortsByCategory: byCategory((category) => categories[category].ports),
      numRiskyServices: board.policy.numServices,
      topRiskyServices: riskiest(services.values())
    },
    percentByService: new Map([...services].map(([id, sums]) => [id, percentOf(sums)]))
  }
}

const sharedFor = derived<Scoreboard, Shared<Overview>>(() => new Shared())

/** The figures of all managed servers. It costs in proportion to the classes, and is worked out once for each board. */
export const overviewOf = (board: Scoreboard): Effect.Effect<Overview> => sharedFor(board).get(() => survey(board))
