import { DateTime, Effect, Either, Schedule } from "effect"
import { startTimer } from "../../base/runtime/exclusive.js"
import { sameData } from "../../base/runtime/sameData.js"
import { firstOrg, type OrgId } from "../../base/schema/ids.js"
import { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import { scanKind } from "../../records/vulnerabilities.js"
import { managedIndex, workloadKind } from "../../records/workloads.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { whileLeading } from "../../store/regions/OwnRegion.js"
import { exposureCounterOf } from "../vulnerabilities/exposure.js"
import { figuresOf, riskSamplesOf } from "./history.js"
import { sampleKind } from "./model.js"
import { catchUpScores, scoreboardOf } from "./scoreboards.js"
import { overviewOf } from "./summary.js"

/** Stores today's figures, unless they repeat the last sample. An org's history starts with its first managed server. */
const sample = (store: Store, orgId: OrgId): Write<void> =>
  Effect.gen(function* () {
    const date = DateTime.formatIsoDateUtc(yield* DateTime.now)
    const view = new View(yield* store.unchecked.latest, orgId)
    const last = riskSamplesOf(view).find(({ id }) => id <= date)
    if (last === undefined && view.table(workloadKind).count(managedIndex) === 0) return
    const board = yield* scoreboardOf(view, "active")
    const figures = figuresOf((yield* overviewOf(board)).summary)
    if (last === undefined ? figures.workloads === 0 : sameData(last.figures, figures)) return
    yield* store.unchecked.write(orgId, (tx) => Either.right(tx.put(sampleKind, { ...tx.created(date), figures })))
  })

const sampleAll = Effect.gen(function* () {
  const store = yield* Store
  const orgs = new View(yield* store.unchecked.latest, firstOrg).table(orgKind).allLive()
  // Every org has its turn before a failure is reported.
  yield* Effect.validateAll(orgs, ({ id }) => sample(store, id), { discard: true })
})

/** A count keeps the workloads that it last counted, which would stay in memory on a server that nobody asks again. */
const catchUpAll = Effect.gen(function* () {
  const snapshot = yield* (yield* Store).unchecked.lastKnown
  for (const { id } of new View(snapshot, firstOrg).table(orgKind).allLive()) {
    const view = new View(snapshot, id)
    yield* catchUpScores(view)
    if (view.table(scanKind).size > 0) yield* exposureCounterOf(view.provisioned).catchUp(view)
  }
})

/** Keeps each org's daily sample, and this server's counts, within a minute of the truth. */
export const startSampling = Effect.zipRight(
  startTimer("ransomware_samples", "1 minute", whileLeading(sampleAll)),
  catchUpAll.pipe(Effect.schedule(Schedule.spaced("1 minute")), Effect.interruptible, Effect.forkScoped, Effect.asVoid)
)
