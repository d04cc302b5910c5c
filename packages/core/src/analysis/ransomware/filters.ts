import { Effect } from "effect"
import { Shared } from "../../base/runtime/derived.js"
import { isManagedServer, postureOf } from "../../evaluator/exposure/SourceCounts.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { inventoryKinds } from "../../records/container-addresses.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { Exposure } from "../../records/services.js"
import { managedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { Filter } from "../../store/resources/filters.js"
import type { Scoreboard } from "./Scoreboard.js"
import { scoreboardOf, supposedScoreboard } from "./scoreboards.js"

const activeKinds = Object.values(policyKinds).map(({ active }) => active)
const sharedFor = derivedFromTables([...activeKinds, ...inventoryKinds], () => new Shared<Scoreboard>())

const severityOf = (board: Scoreboard, workload: Workload): Exposure | null =>
  isManagedServer(workload) ? board.scoreOf(board.counts.classOf(workload), postureOf(workload)).exposure : null

/** The highest severity among a workload's unprotected ports. Only a managed server has one. */
export const exposureSeverity: Filter<Workload, Exposure> = {
  schema: Exposure,
  indexKey: () => managedIndex,
  matcher: (wanted, view) => {
    const board = sharedFor(view).now(() => supposedScoreboard(view.provisioned))
    return (workload) => severityOf(board, workload) === wanted
  },
  prepare: (view) =>
    Effect.flatMap(scoreboardOf(view, "active"), (board) =>
      sharedFor(view).get(function* () {
        for (const workload of view.table(workloadKind).find(managedIndex)) yield void severityOf(board, workload)
        return board
      })
    )
}
