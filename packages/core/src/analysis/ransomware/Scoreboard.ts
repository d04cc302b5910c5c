import { ensure } from "../../base/runtime/ensure.js"
import type { WorkloadClass } from "../../evaluator/classes/WorkloadClasses.js"
import type { EnforcingMode, PortFilter } from "../../evaluator/exposure/PortFilter.js"
import type { SourceCounts, Posture } from "../../evaluator/exposure/SourceCounts.js"
import type { Exposure } from "../../records/services.js"
import type { RiskPolicy } from "./RiskPolicy.js"
import type { RiskyPort } from "./risky-ports.js"

export const weights: Readonly<Record<Exposure, number>> = {
  critical: 40,
  high: 30,
  medium: 20,
  low: 10,
  fully_protected: 0
}

/** Percentages are rounded only on their way out. */
export const rounded = (percent: number): number => Math.round(percent * 100) / 100

/** Under selective enforcement, an allow restricts nothing unless a deny is there too. */
export const protects = (filter: PortFilter, posture: Posture): boolean =>
  posture === "full" || (posture === "selective" && filter.hasDeny)

export interface Score {
  readonly exposure: Exposure
  readonly percent: number
}

type Visit = (port: RiskyPort, isProtected: boolean, blockedShare: number) => void

/** The scores under one policy and one count of its workloads. It is the same object for as long as no input to them changes. */
export class Scoreboard {
  private readonly known: Record<Posture, Map<WorkloadClass, Score>> = {
    open: new Map(),
    selective: new Map(),
    full: new Map()
  }

  constructor(
    readonly policy: RiskPolicy,
    readonly counts: SourceCounts
  ) {}

  /** Scores the servers of one class and one posture, and shows `visit` each of their risky ports. */
  score(host: WorkloadClass, posture: Posture, visit?: Visit): Score {
    const filters = posture === "open" ? [] : this.policy.filtersOn(host.identity)
    let exposure: Exposure = "fully_protected"
    let [total, covered] = [0, 0]
    for (const [index, port] of this.policy.portsOn(host.identity).entries()) {
      const filter = filters[index]
      const isProtected = filter !== undefined && posture !== "open" && protects(filter, posture)
      const share = isProtected ? this.blockedShare(filter, posture, host) : 0
      if (!isProtected && weights[port.severity] > weights[exposure]) exposure = port.severity
      total += weights[port.severity]
      covered += weights[port.severity] * share
      visit?.(port, isProtected, share)
    }
    return { exposure, percent: total === 0 ? 100 : (100 * covered) / total }
  }

  /** Like `score`, worked out once. */
  scoreOf(host: WorkloadClass, posture: Posture): Score {
    return ensure(this.known[posture], host, () => this.score(host, posture))
  }

  /** The blocked share of the sources. Each other workload is one, and all the remaining IPv4 addresses are one more. */
  private blockedShare(filter: PortFilter, enforcement: EnforcingMode, host: WorkloadClass): number {
    const { counts } = this
    const strangers = Number(counts.strangerAdmitted(filter, enforcement) === 4)
    return (counts.size - counts.othersAdmitted(filter, enforcement, host) - strangers) / counts.size
  }
}
