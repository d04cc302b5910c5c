import { Effect } from "effect"
import type { Refusal } from "../../base/errors.js"
import { paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { supposed } from "../preview/supposing.js"
import type { Scoreboard } from "../ransomware/Scoreboard.js"
import { scoreboardOf, supposedScoreboard } from "../ransomware/scoreboards.js"
import { overviewOf } from "../ransomware/summary.js"
import { writeProposals } from "./apply.js"
import type { Coverage } from "./model.js"
import type { Proposal } from "./Proposal.js"

const percentOf = (board: Scoreboard): Effect.Effect<number> =>
  Effect.map(overviewOf(board), ({ summary }) => summary.ransomwareProtectionCoveragePercent)

const percentIn = (view: View): Effect.Effect<number> =>
  Effect.flatMap(
    paced(() => supposedScoreboard(view)),
    percentOf
  )

/** The transaction is never committed. */
export const coverageWith = (tx: Transaction, proposals: ReadonlyArray<Proposal>): Effect.Effect<Coverage, Refusal> =>
  Effect.gen(function* () {
    const before = yield* Effect.flatMap(scoreboardOf(tx.view, "active"), percentOf)
    yield* Effect.flatten(paced(() => writeProposals(tx, proposals)))
    const { view } = tx
    const lax = view
      .table(workloadKind)
      .allLive()
      .filter(({ agent, enforcementMode }) => agent === null || enforcementMode !== "full")
    const selective = yield* paced(() =>
      supposed(tx, [[{ labels: [], removeKeys: [], enforcementMode: "selective" }, lax]])
    )
    return {
      before,
      after: yield* percentIn(view),
      onceSelective: yield* percentIn(view.supposing(workloadKind, selective.table(workloadKind)))
    }
  })
