import { Clock, Effect, Either, type Schema } from "effect"
import type { Refusal, StorageError, Unauthenticated, Unavailable } from "../../base/errors.js"
import { Entropy } from "../../base/runtime/Entropy.js"
import { type Paced, paced } from "../../base/runtime/pacing.js"
import { timestampOf } from "../../base/runtime/time.js"
import { Presence } from "../../base/storage/Presence.js"
import type { ClusterReport } from "../../records/containers.js"
import { type Caller, CurrentCaller } from "../../store/access/Caller.js"
import { requireWritable } from "../../store/catalog/listen-only.js"
import { Store } from "../../store/catalog/Store.js"
import { Transaction } from "../../store/catalog/Transaction.js"
import { atLeader } from "../../store/regions/atLeader.js"
import { applyReport, parseReport } from "./report.js"
import { reportSpace } from "./silence.js"
import { authenticateCluster, callingCluster } from "./tokens.js"

export interface ClusterReportInput extends Schema.Schema.Encoded<typeof ClusterReport> {}

/** What a container cluster can ask, with its token. */
export class ClusterProtocol extends Effect.Service<ClusterProtocol>()("firebreak/ClusterProtocol", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const presence = yield* Presence
    const entropy = yield* Entropy

    const report = yield* atLeader("cluster_report", (input: ClusterReportInput, fqdn) =>
      Effect.gen(function* () {
        const caller = yield* CurrentCaller
        const report = yield* yield* paced(() => parseReport(input))
        const nowMillis = yield* Clock.currentTimeMillis
        // The report is first applied in a transaction that is never committed, to learn whether it changes anything.
        const snapshot = yield* store.unchecked.snapshot
        const dryRun = Transaction.begin(snapshot, caller.homeOrg, { caller, entropy, nowMillis })
        const { id, online } = yield* callingCluster(dryRun.view, caller)
        // An offline cluster's report is sure to change something, and a first report is the costliest to try.
        if (online) yield* yield* paced(() => applyReport(dryRun, report, fqdn))
        yield* presence.write(reportSpace, new Map([[id, timestampOf(nowMillis)]]))
        if (online && dryRun.view.snapshot === snapshot) return
        yield* store.unchecked.writeInSlices(caller.homeOrg, function* (tx): Paced<
          Either.Either<void, Refusal | Unavailable>
        > {
          const writable = requireWritable(tx.view)
          return Either.isLeft(writable) ? writable : yield* applyReport(tx, report, fqdn)
        })
      })
    )

    return {
      /** The caller behind a cluster's token. */
      authenticate: (token: string): Effect.Effect<Caller, Unauthenticated | StorageError> =>
        Effect.flatMap(store.unchecked.snapshot, (snapshot) => authenticateCluster(snapshot, token)),

      /** Takes in what the calling cluster has now. A report with nothing new makes no revision and takes no lock. */
      report
    }
  })
}) {}
