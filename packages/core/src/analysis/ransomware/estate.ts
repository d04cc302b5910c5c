// Scores cover managed servers alone, so a few well guarded ones make a high figure however many others have no agent.
// The figures here take in the unmanaged workloads too, as protected from nothing.
import type { Effect } from "effect"
import { derived, Shared } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { isManagedServer, postureOf } from "../../evaluator/exposure/SourceCounts.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, labelKind, labelsOf } from "../../records/labels.js"
import { workloadKind } from "../../records/workloads.js"
import { type EstateCounts, mostListed, type RiskyApplication } from "./model.js"
import { rounded, type Scoreboard } from "./Scoreboard.js"

export interface EstateRisk extends EstateCounts {
  readonly topRiskyApplications: ReadonlyArray<RiskyApplication>
}

interface Sums {
  workloads: number
  unenforced: number
  percents: number
}

const coverageOf = ({ workloads, percents }: Sums): number => (workloads === 0 ? 0 : rounded(percents / workloads))

/** An application is an `app` label in one environment. */
export const applicationOf = (labels: ReadonlyArray<Label>): Array<Label> => {
  const [app, env] = ["app", "env"].map((wanted) => labels.find(({ key }) => key === wanted))
  return app === undefined ? [] : env === undefined ? [app] : [app, env]
}

function* survey(board: Scoreboard, view: View): Paced<EstateRisk> {
  const estate: Sums = { workloads: 0, unenforced: 0, percents: 0 }
  const applications = new Map<string, Sums & { readonly labels: ReadonlyArray<Label> }>()
  let unmanaged = 0
  for (const [index, workload] of view.table(workloadKind).allLive().entries()) {
    if (index % 64 === 0) yield
    if (workload.agent === null) unmanaged++
    else if (!isManagedServer(workload)) continue
    const posture = postureOf(workload)
    const percent = workload.agent === null ? 0 : board.scoreOf(board.counts.classOf(workload), posture).percent
    const labels = applicationOf(labelsOf(view, workload.labels))
    const key = labels.map(({ id }) => id).join()
    for (const sums of [
      estate,
      ensure(applications, key, () => ({ labels, workloads: 0, unenforced: 0, percents: 0 }))
    ]) {
      sums.workloads++
      sums.unenforced += Number(posture === "open")
      sums.percents += percent
    }
  }
  const listed = [...applications.values()]
    .filter(({ labels }) => labels.length > 0)
    .map((sums) => ({
      name: sums.labels.map(({ value }) => value).join(" | "),
      labels: sums.labels,
      numWorkloads: sums.workloads,
      numUnenforcedWorkloads: sums.unenforced,
      ransomwareProtectionCoveragePercent: coverageOf(sums)
    }))
    .filter(({ ransomwareProtectionCoveragePercent: percent }) => percent < 100)
    .sort(
      (a, b) =>
        a.ransomwareProtectionCoveragePercent - b.ransomwareProtectionCoveragePercent ||
        b.numWorkloads - a.numWorkloads ||
        (a.name < b.name ? -1 : 1)
    )
  return {
    numUnenforcedWorkloads: estate.unenforced,
    numUnmanagedWorkloads: unmanaged,
    estateProtectionCoveragePercent: coverageOf(estate),
    topRiskyApplications: listed.slice(0, mostListed)
  }
}

const sharedFor = derivedFromTables([workloadKind, labelKind], () =>
  derived<Scoreboard, Shared<EstateRisk>>(() => new Shared())
)

/** It looks at every workload, since classes know nothing of the labels that no rule tests. */
export const estateRiskOf = (board: Scoreboard, view: View): Effect.Effect<EstateRisk> =>
  sharedFor(view)(board).get(() => survey(board, view))
