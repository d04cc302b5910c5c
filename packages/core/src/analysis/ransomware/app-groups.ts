// An app group is the workloads that share an `app` label and an `env` label. It is not stored, and exists while it has any.
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { WorkloadClass } from "../../evaluator/classes/WorkloadClasses.js"
import { isManagedServer, type Posture, postureOf } from "../../evaluator/exposure/SourceCounts.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, labelsOf } from "../../records/labels.js"
import type { Exposure } from "../../records/services.js"
import { workloadKind } from "../../records/workloads.js"
import type { Reach } from "../../store/access/Reach.js"
import { type AppGroup, AppGroupId, type AppGroupPort } from "./model.js"
import type { RiskyPort } from "./risky-ports.js"
import { rounded, type Scoreboard, weights } from "./Scoreboard.js"

/** The managed servers and unmanaged workloads of one app group, or those that are in none. */
export class Members {
  workloads = 0
  unmanaged = 0
  unenforced = 0
  /** The sum of the workloads' percentages, to which an unmanaged one adds nothing. */
  percents = 0
  readonly byExposure: Record<Exposure, number> = { critical: 0, high: 0, medium: 0, low: 0, fully_protected: 0 }
  readonly servers = new Map<Posture, Map<WorkloadClass, number>>()

  constructor(readonly labels: ReadonlyArray<Label>) {}

  addServer(board: Scoreboard, host: WorkloadClass, posture: Posture): void {
    const { exposure, percent } = board.scoreOf(host, posture)
    const counts = ensure(this.servers, posture, () => new Map())
    counts.set(host, (counts.get(host) ?? 0) + 1)
    this.byExposure[exposure]++
    this.percents += percent
  }
}

/** An application is an `app` label in one environment. */
export const applicationOf = (labels: ReadonlyArray<Label>): Array<Label> => {
  const [app, env] = ["app", "env"].map((wanted) => labels.find(({ key }) => key === wanted))
  return app === undefined ? [] : env === undefined ? [app] : [app, env]
}

const idOf = (labels: ReadonlyArray<Label>): string => labels.map(({ id }) => id).join("x")

/** By the group's id. It looks at every workload, since classes know nothing of the labels that no rule tests. */
export function* membersWithin(board: Scoreboard, view: View, reach: Reach): Paced<ReadonlyMap<string, Members>> {
  const groups = new Map<string, Members>()
  for (const [index, workload] of view.table(workloadKind).allLive().entries()) {
    if (index % 64 === 0) yield
    if ((workload.agent !== null && !isManagedServer(workload)) || !reach.coversLabels(workload.labels)) continue
    const labels = applicationOf(labelsOf(view, workload.labels))
    const members = ensure(groups, idOf(labels), () => new Members(labels))
    const posture = postureOf(workload)
    members.workloads++
    members.unenforced += Number(posture === "open")
    if (workload.agent === null) members.unmanaged++
    else members.addServer(board, board.counts.classOf(workload), posture)
  }
  return groups
}

const worstFirst: ReadonlyArray<Exposure> = ["critical", "high", "medium", "low", "fully_protected"]

export const showAppGroup = ({
  labels,
  workloads,
  unmanaged,
  unenforced,
  percents,
  byExposure
}: Members): AppGroup => ({
  id: AppGroupId.make(idOf(labels)),
  name: labels.map(({ value }) => value).join(" | "),
  labels,
  numWorkloads: workloads,
  numUnmanagedWorkloads: unmanaged,
  numUnenforcedWorkloads: unenforced,
  ransomwareProtectionCoveragePercent: rounded(percents / workloads),
  workloadExposureSeverity: worstFirst.find((exposure) => byExposure[exposure] > 0) ?? null,
  workloadsByExposure: byExposure
})

/** The least covered come first, and of equals the largest. */
export const appGroupsOf = (groups: ReadonlyMap<string, Members>): Array<AppGroup> =>
  [...groups.values()]
    .filter(({ labels }) => labels.length > 0)
    .map(showAppGroup)
    .sort(
      (a, b) =>
        a.ransomwareProtectionCoveragePercent - b.ransomwareProtectionCoveragePercent ||
        b.numWorkloads - a.numWorkloads ||
        (a.name < b.name ? -1 : 1)
    )

interface PortSums {
  readonly port: RiskyPort
  guarded: number
  unguarded: number
  shares: number
}

/** Each risky port that some server of the group has. The least covered come first, and of equals the most severe. */
export function* portsOf(board: Scoreboard, { servers }: Members): Paced<Array<AppGroupPort>> {
  const ports = new Map<string, PortSums>()
  for (const [posture, counts] of servers) {
    for (const [host, count] of counts) {
      yield void board.score(host, posture, (port, isProtected, share) => {
        const key = `${port.service} ${port.proto} ${port.port}`
        const sums = ensure(ports, key, () => ({ port, guarded: 0, unguarded: 0, shares: 0 }))
        sums[isProtected ? "guarded" : "unguarded"] += count
        sums.shares += count * share
      })
    }
  }
  return [...ports.values()]
    .map(({ port: { traffic: _traffic, ...port }, guarded, unguarded, shares }) => ({
      ...port,
      numProtectedWorkloads: guarded,
      numUnprotectedWorkloads: unguarded,
      averageRansomwareServiceProtectionCoveragePercent: rounded((100 * shares) / (guarded + unguarded))
    }))
    .sort(
      (a, b) =>
        a.averageRansomwareServiceProtectionCoveragePercent - b.averageRansomwareServiceProtectionCoveragePercent ||
        weights[b.severity] - weights[a.severity] ||
        a.service - b.service ||
        a.port - b.port ||
        a.proto - b.proto
    )
}
