import { DateTime, Effect, Either } from "effect"
import type { CurrentCaller } from "../access/Caller.js"
import { Store } from "../catalog/Store.js"
import { View } from "../catalog/View.js"
import { censusOf } from "../exposure/Census.js"
import { firstOrg, orgKind } from "../orgs/model.js"
import { startTimer } from "../runtime/exclusive.js"
import { paced } from "../runtime/paced.js"
import type { OrgId } from "../schema/ids.js"
import { managedIndex, workloadKind } from "../workloads/model.js"
import { figuresOf, samplesOf } from "./history.js"
import { sampleKind } from "./model.js"
import { overviewOf } from "./summary.js"

/** Stores today's figures, unless they repeat the last sample. An org's history starts with its first managed server. */
const sample = (store: Store, orgId: OrgId): Effect.Effect<void, unknown, CurrentCaller> =>
  Effect.gen(function* () {
    const date = DateTime.formatIsoDateUtc(yield* DateTime.now)
    const view = new View(yield* store.latest, orgId)
    const last = samplesOf(view).find(({ id }) => id <= date)
    if (last === undefined && view.table(workloadKind).count(managedIndex) === 0) return
    const census = yield* censusOf(view.provisioned)
    const figures = figuresOf((yield* paced(() => overviewOf(census))).summary)
    if (last === undefined ? figures.workloads === 0 : JSON.stringify(last.figures) === JSON.stringify(figures)) return
    yield* store.transact(orgId, (tx) => Either.right(tx.put(sampleKind, { ...tx.created(date), figures })))
  })

/** Keeps each org's daily sample within a minute of the truth. */
export const startSampling = startTimer(
  "ransomware_samples",
  "1 minute",
  Effect.gen(function* () {
    const store = yield* Store
    const orgs = new View(yield* store.latest, firstOrg).table(orgKind).allLive()
    // Every org has its turn before a failure is reported.
    yield* Effect.validateAll(orgs, ({ id }) => sample(store, id), { discard: true })
  })
)
