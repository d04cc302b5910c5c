// Scores cover managed servers alone, so a few well guarded ones make a high figure however many others have no agent.
// The figures here take in the unmanaged workloads too, as protected from nothing.
import { Effect, Struct } from "effect"
import { derived, Shared } from "../../base/runtime/derived.js"
import { paced } from "../../base/runtime/pacing.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { labelKind } from "../../records/labels.js"
import { workloadKind } from "../../records/workloads.js"
import { Reach } from "../../store/access/Reach.js"
import { appGroupsOf, type Members, membersWithin } from "./app-groups.js"
import { type EstateCounts, mostListed, type RiskyApplication } from "./model.js"
import { rounded, type Scoreboard } from "./Scoreboard.js"

export interface EstateRisk extends EstateCounts {
  readonly topRiskyApplications: ReadonlyArray<RiskyApplication>
}

type Groups = ReadonlyMap<string, Members>

const sharedFor = derivedFromTables([workloadKind, labelKind], () =>
  derived<Scoreboard, Shared<Groups>>(() => new Shared())
)

/** The workloads within a reach, by app group. Those of the whole org are gathered once for all who may see them. */
export const groupsWithin = (board: Scoreboard, view: View, reach: Reach): Effect.Effect<Groups> => {
  const gather = () => membersWithin(board, view, reach)
  return reach.unlimited ? sharedFor(view)(board).get(gather) : paced(gather)
}

const riskOf = derived((groups: Groups): EstateRisk => {
  const sum = (figure: "workloads" | "unmanaged" | "unenforced" | "percents"): number =>
    [...groups.values()].reduce((total, members) => total + members[figure], 0)
  const workloads = sum("workloads")
  return {
    numUnenforcedWorkloads: sum("unenforced"),
    numUnmanagedWorkloads: sum("unmanaged"),
    estateProtectionCoveragePercent: workloads === 0 ? 0 : rounded(sum("percents") / workloads),
    topRiskyApplications: appGroupsOf(groups)
      .filter(({ ransomwareProtectionCoveragePercent: percent }) => percent < 100)
      .slice(0, mostListed)
      .map(Struct.omit("id", "numUnmanagedWorkloads", "workloadExposureSeverity", "workloadsByExposure"))
  }
})

export const estateRiskOf = (board: Scoreboard, view: View): Effect.Effect<EstateRisk> =>
  Effect.map(groupsWithin(board, view, Reach.everything), riskOf)
