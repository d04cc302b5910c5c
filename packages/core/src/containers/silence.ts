import { Clock, Effect, Either } from "effect"
import { Store } from "../catalog/Store.js"
import type { Transaction } from "../catalog/Transaction.js"
import { View } from "../catalog/View.js"
import { changeOf } from "../events/model.js"
import { firstOrg, orgKind } from "../orgs/model.js"
import { startTimer } from "../runtime/exclusive.js"
import { Presence } from "../storage/Presence.js"
import { type ClusterId, containerClusterKind } from "./model.js"

/** The space of `Presence` that has the time of each cluster's last report, by the cluster's id. */
export const reportSpace = "cluster_reports"
const watchSpace = "cluster_watch"

/** Three missed reports, for a cluster that reports every five minutes. */
const timeoutMillis = 15 * 60_000
const tickMillis = 60_000
/** A longer gap between two ticks means that no server was running, or that the store was out of reach. */
const outageMillis = 3 * tickMillis

/** Notes this tick, and gives the time since which reports could be stored without a break. */
const listeningSince = (nowMillis: number) =>
  Effect.gen(function* () {
    const presence = yield* Presence
    const watch = yield* presence.read(watchSpace)
    const isUnbroken = nowMillis - Number(watch.get("tick")) <= outageMillis
    const since = isUnbroken ? Number(watch.get("since")) : nowMillis
    yield* presence.write(watchSpace, new Map(Object.entries({ tick: String(nowMillis), since: String(since) })))
    return since
  })

const takeOffline = (tx: Transaction, id: ClusterId, heardAt: string | undefined): void => {
  const cluster = tx.view.table(containerClusterKind).get(id)
  if (!cluster?.online) return
  const next = { ...cluster, ...tx.updated(cluster), online: false, lastConnected: heardAt ?? cluster.lastConnected }
  tx.put(containerClusterKind, next)
  const changes = [changeOf(containerClusterKind.name, [cluster, next])]
  tx.raise({ type: "container_cluster.offline", severity: "warning", changes })
}

const checkSilence = Effect.gen(function* () {
  const store = yield* Store
  const snapshot = yield* store.latest
  const online = new View(snapshot, firstOrg)
    .table(orgKind)
    .allLive()
    .flatMap(({ id: orgId }) =>
      new View(snapshot, orgId)
        .table(containerClusterKind)
        .allLive()
        .flatMap((cluster) => (cluster.online ? { orgId, cluster } : []))
    )
  if (online.length === 0) return
  const nowMillis = yield* Clock.currentTimeMillis
  if (nowMillis - (yield* listeningSince(nowMillis)) <= timeoutMillis) return
  const heard = yield* (yield* Presence).read(reportSpace)
  for (const { orgId, cluster } of online) {
    const heardAt = heard.get(cluster.id)
    if (nowMillis - Date.parse(heardAt ?? cluster.lastConnected ?? cluster.createdAt) <= timeoutMillis) continue
    yield* store.transact(orgId, (tx) => Either.right(takeOffline(tx, cluster.id, heardAt)))
  }
})

/** Marks silent clusters offline. Silence counts only while their reports could have been stored. */
export const watchClusters = startTimer("cluster_silence", tickMillis, checkSilence)
