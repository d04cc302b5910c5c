import { Clock, Effect, Either } from "effect"
import { startTimer } from "../../base/runtime/exclusive.js"
import { skippedMillis } from "../../base/runtime/SimulatedTime.js"
import { Presence } from "../../base/storage/Presence.js"
import { type ClusterId, containerClusterKind } from "../../records/containers.js"
import { orgViews } from "../../records/org-views.js"
import { regionNamed } from "../../records/regions.js"
import { changeOf } from "../../store/audit/events.js"
import { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { CurrentRegion, whileLeading } from "../../store/regions/OwnRegion.js"
import { withEdit } from "../../store/resources/revise.js"
import { advance, checkMillis, decodeWatch, secondsSince } from "../agents/silence.js"

/** The space of `Presence` that has the time of each cluster's last report, by the cluster's id. */
export const reportSpace = "cluster-reports"
const [watchSpace, watchKey] = ["cluster-watch", "all"]

/** Three missed reports, for a cluster that reports every five minutes. */
const timeoutSeconds = 15 * 60

/** This write goes where reports do, so it fails whenever they cannot be stored, and the next check finds a gap. */
const advanceWatch = Effect.gen(function* () {
  const presence = yield* Presence
  const former = decodeWatch((yield* presence.read(watchSpace)).get(watchKey))
  const watch = advance(former, yield* Clock.currentTimeMillis, yield* skippedMillis)
  yield* presence.write(watchSpace, new Map([[watchKey, JSON.stringify(watch)]]))
  return watch
})

const takeOffline = (tx: Transaction, id: ClusterId, heardAt: string | undefined): void => {
  const cluster = tx.view.table(containerClusterKind).get(id)
  if (!cluster?.online) return
  const next = withEdit(tx, cluster, { ...cluster, online: false, lastConnected: heardAt ?? cluster.lastConnected })
  tx.put(containerClusterKind, next)
  const changes = [changeOf(containerClusterKind.name, [cluster, next])]
  tx.raise({ type: "container_cluster.offline", severity: "warning", changes })
}

const checkSilence = Effect.gen(function* () {
  const store = yield* Store
  const region = yield* CurrentRegion
  const online = orgViews(yield* store.unchecked.latest).flatMap((view) =>
    view
      .table(containerClusterKind)
      .allLive()
      .flatMap((cluster) => (cluster.online ? { view, cluster } : []))
  )
  if (online.length === 0) return
  const watch = yield* advanceWatch
  const heard = yield* (yield* Presence).read(reportSpace)
  for (const { view, cluster } of online) {
    const reportsAt = regionNamed(view, cluster.pceFqdn)
    // Its reports come through a region that cannot be reached.
    if (reportsAt !== undefined && region?.isInStep(view, reportsAt.id) === false) continue
    const heardAt = heard.get(cluster.id)
    if (secondsSince(watch, Date.parse(heardAt ?? cluster.updatedAt)) <= timeoutSeconds) continue
    yield* store.unchecked.write(view.orgId, (tx) => Either.right(takeOffline(tx, cluster.id, heardAt)))
  }
})

/** Marks silent clusters offline. Silence counts only while their reports could have been stored. */
export const watchClusters = startTimer("clusters", checkMillis, whileLeading(checkSilence))
