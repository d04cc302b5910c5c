/**
 * Takes hosts offline whose agents have stopped sending heartbeats. Each minute, for each org:
 *
 * 1. It reads the last heartbeats, and counts the silent hosts. If they are most of a large fleet, the fault is more likely
 *    the network's, so the timer goes on hold and takes offline only those that said goodbye.
 * 2. It finds the hosts whose silence has passed their warning or offline timeout, without the write lock.
 * 3. It marks them in batches, testing each again under the lock.
 * 4. Heartbeats take no lock, so it reads them once more, and brings back any host that was heard in between.
 *
 * Each region of a supercluster times its own agents alone, so no host goes offline because a link between regions is down.
 */
import { Array as Arr, Clock, Effect, Either } from "effect"
import { startTimer } from "../../base/runtime/exclusive.js"
import { paced, type Paced, yieldToEventLoop } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import { skippedMillis } from "../../base/runtime/SimulatedTime.js"
import { timestampOf } from "../../base/runtime/time.js"
import type { OrgId } from "../../base/schema/ids.js"
import { agentCredentialKind, type AgentId } from "../../records/agents.js"
import { View } from "../../records/catalog/View.js"
import { orgViews } from "../../records/org-views.js"
import { regionNamed, reportsTo } from "../../records/regions.js"
import { type Managed, managedIndex, type WorkloadId, workloadKind } from "../../records/workloads.js"
import { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import type { Holdable } from "../../store/regions/Holdable.js"
import { CurrentRegion, type OwnRegion } from "../../store/regions/OwnRegion.js"
import { HeartbeatStore, lastHeardMillis, type LastHeartbeat, type LastHeartbeats } from "./last-heartbeats.js"
import { contactOf } from "./lifecycle.js"
import {
  advance,
  checkMillis,
  type Hold,
  isMassSilence,
  readWatches,
  secondsSince,
  unwatched,
  type Watch,
  writeWatch
} from "./silence.js"
import { heartbeatSecondsOf, timeoutsOf } from "./timeouts.js"
import { isManaged, signal } from "./transitions.js"

const batchSize = 200

/** No timer runs for an agent that a host product speaks for, nor for one that is suspended. */
const isTimed = ({ agent, online }: Managed): boolean => online && agent.paired && agent.status === "active"

const silentSinceMillis = (workload: Managed, heard: LastHeartbeats): number => {
  const { resumedAt } = workload.agent
  return Math.max(lastHeardMillis(workload.agent, heard), resumedAt === null ? 0 : Date.parse(resumedAt))
}

/** How many of the hosts that ought to be heard have missed their heartbeats. Laptops sleep, so endpoints do not count. */
function* countSilent(
  view: View,
  hosts: ReadonlyArray<Managed>,
  heard: LastHeartbeats,
  watch: Watch
): Paced<Omit<Hold, "since">> {
  let [silent, fleet] = [0, 0]
  for (const workload of hosts) {
    yield
    const timeouts = timeoutsOf(view, workload)
    const isExpected = workload.agent.venType !== "endpoint" && contactOf(workload) !== "leaving"
    if (!isExpected || timeouts.offlineSeconds === Infinity) continue
    fleet++
    // Two intervals, so that hosts which fell silent together are all counted before the first of them is due.
    const limitSeconds = Math.min(2 * heartbeatSecondsOf(timeouts), timeouts.offlineSeconds)
    if (secondsSince(watch, silentSinceMillis(workload, heard), "outage") >= limitSeconds) silent++
  }
  return { silent, fleet }
}

const dueSignal = (
  view: View,
  workload: Managed,
  heard: LastHeartbeats,
  watch: Watch
): "warn" | "expire" | undefined => {
  const { warningSeconds, offlineSeconds, goodbyeSeconds } = timeoutsOf(view, workload)
  const sinceMillis = silentSinceMillis(workload, heard)
  const contact = contactOf(workload)
  // A host that said goodbye is known to be gone, so a hold does not cover it.
  if (contact === "leaving") return secondsSince(watch, sinceMillis, "outage") >= goodbyeSeconds ? "expire" : undefined
  if (watch.hold !== null) return undefined
  const seconds = secondsSince(watch, sinceMillis)
  if (seconds >= offlineSeconds) return "expire"
  return contact === "online" && seconds >= warningSeconds ? "warn" : undefined
}

/** A workload with its agent, and the region that judged it. */
type Judged = readonly [id: WorkloadId, agent: AgentId, region: string]

const current = (tx: Transaction, hosts: ReadonlyArray<Judged>): Array<Managed> =>
  hosts.flatMap(([id, agent, region]) => {
    const workload = tx.view.table(workloadKind).get(id)
    const isSame = workload && isManaged(workload) && workload.agent.id === agent
    return isSame && reportsTo(tx.view, workload.agent, region) ? workload : []
  })

interface Silence {
  readonly hosts: ReadonlyArray<Judged>
  readonly heartbeats: ReadonlyArray<readonly [number, LastHeartbeat]>
  readonly watch: Watch
}

export const markSilent: Holdable<Silence, void, never> = {
  name: "agents_silent",
  apply: (tx, { hosts, heartbeats, watch }) => {
    const heard = new Map(heartbeats)
    for (const workload of current(tx, hosts).filter(isTimed)) {
      const due = dueSignal(tx.view, workload, heard, watch)
      if (due !== undefined) signal(tx, workload, due, timestampOf(lastHeardMillis(workload.agent, heard)))
    }
    return Either.void
  }
}

export const takeBackSilence: Holdable<ReadonlyArray<Judged>, void, never> = {
  name: "agents_heard",
  isUrgent: true,
  apply: (tx, hosts) => {
    for (const workload of current(tx, hosts)) {
      if (workload.agent.absence?.reason === "silence") signal(tx, workload, "heartbeat", tx.now)
    }
    return Either.void
  }
}

/** Signals the hosts that are still due under the write lock, and takes that back for any that was heard meanwhile. */
const signalDue = (orgId: OrgId, hosts: ReadonlyArray<Managed>, watch: Watch) =>
  Effect.gen(function* () {
    const store = yield* Store
    const { fqdn } = yield* ServerIdentity
    const judged = ({ id, agent }: Managed): Judged => [id, agent.id, fqdn]
    const read = (yield* HeartbeatStore.make).read(orgId, hosts)
    const before = yield* read
    yield* store.unchecked.write(orgId, (tx) =>
      tx.perform(markSilent, { hosts: hosts.map(judged), heartbeats: [...before], watch })
    )
    const after = yield* read
    const returned = hosts.filter(
      (workload) => lastHeardMillis(workload.agent, after) > lastHeardMillis(workload.agent, before)
    )
    if (returned.length > 0)
      yield* store.unchecked.write(orgId, (tx) => tx.perform(takeBackSilence, returned.map(judged)))
  })

/** An agent that was told to move may have arrived at a region that has been unable to say so. */
const isTimedBy = (region: OwnRegion, view: View, workload: Managed): boolean =>
  region.isOwn(view, workload) &&
  region.isInStep(view, regionNamed(view, workload.agent.targetPceFqdn)?.id ?? region.name)

const announce = (orgId: OrgId, isHeld: boolean, info: Omit<Hold, "since">) => {
  const type = `system_task.agent_offline_check_${isHeld ? "held" : "resumed"}` as const
  const event = { type, severity: isHeld ? "warning" : "info", notifications: [{ type, info }] } as const
  return Effect.flatMap(Store, (store) => store.unchecked.write(orgId, (tx) => Either.right(tx.raise(event))))
}

const checkOrg = (orgId: OrgId, former: Watch) =>
  Effect.gen(function* () {
    const nowMillis = yield* Clock.currentTimeMillis
    const heartbeats = yield* HeartbeatStore.make
    const region = yield* CurrentRegion
    const heard = yield* (region === null ? heartbeats : new HeartbeatStore(region.parts.presence.own)).read(orgId)
    const view = new View(yield* (yield* Store).unchecked.latest, orgId)
    const hosts = [...view.table(workloadKind).find(managedIndex)]
      .filter(isManaged)
      .filter((host) => isTimed(host) && (region === null || isTimedBy(region, view, host)))

    const advanced = advance(former, nowMillis, yield* skippedMillis)
    const count = yield* paced(() => countSilent(view, hosts, heard, advanced))
    const since = former.hold?.since ?? timestampOf(nowMillis)
    const watch = { ...advanced, hold: isMassSilence(count) ? { since, ...count } : null }
    // This write goes where heartbeats do, so it fails whenever they cannot be stored, and the next check finds a gap.
    yield* writeWatch(orgId, watch)
    if ((watch.hold === null) !== (former.hold === null)) yield* announce(orgId, watch.hold !== null, count)

    const due: Array<Managed> = []
    yield* paced(function* () {
      for (const workload of hosts) {
        if (dueSignal(view, workload, heard, watch) !== undefined) due.push(workload)
        yield
      }
    })
    for (const batch of Arr.chunksOf(due, batchSize))
      yield* Effect.zipRight(signalDue(orgId, batch, watch), yieldToEventLoop)

    const credentials = view.table(agentCredentialKind)
    const replaced = [...heard.keys()].filter((id) => credentials.get(id) === undefined)
    yield* heartbeats.forget(orgId, replaced)
  })

const check = Effect.gen(function* () {
  const head = yield* (yield* Store).unchecked.latest
  const watches = yield* readWatches
  for (const view of orgViews(head)) {
    if (view.table(agentCredentialKind).size > 0) yield* checkOrg(view.orgId, watches.get(view.orgId) ?? unwatched)
  }
})

/** Warns of silent agents and marks their workloads offline. One of the store's servers checks each minute. */
export const startOfflineTimer = startTimer("agents", checkMillis, check)
