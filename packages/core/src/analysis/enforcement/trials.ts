/**
 * A mode on trial returns to the former one at a set time, unless it is confirmed first.
 *
 * The time is part of the workload's record, so it outlasts a restart and is in every backup. Each server watches for it.
 * They need no lease, because a revert is decided under the write lock: the server that comes second finds nothing to do.
 */
import { Array as Arr, Clock, Effect, Either, type Scope } from "effect"
import { yieldToEventLoop } from "../../base/runtime/pacing.js"
import { timestampOf } from "../../base/runtime/time.js"
import { orgViews } from "../../records/org-views.js"
import {
  type EnforcementMode,
  type PendingRevert,
  revertingIndex,
  type Workload,
  type WorkloadId,
  workloadKind
} from "../../records/workloads.js"
import type { CurrentCaller } from "../../store/access/Caller.js"
import { changeOf, type EventDraft } from "../../store/audit/events.js"
import { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import type { Holdable } from "../../store/regions/Holdable.js"
import { CurrentRegion, isLeading } from "../../store/regions/OwnRegion.js"
import { withEdit } from "../../store/resources/revise.js"
import { type Objection, shortestTrialSeconds } from "./model.js"

type Mode = Pick<Workload, "enforcementMode" | "pendingRevert">

const shown = ({ pendingRevert: revert }: Mode) => (revert ? { mode: revert.mode, at: revert.at } : null)

const store = (tx: Transaction, before: Workload, next: Mode, event: EventDraft): Workload => {
  const after = withEdit(tx, before, { ...before, ...next })
  tx.put(workloadKind, after)
  const change = changeOf(workloadKind.name, [before, after], { hidden: ["pendingRevert"] })
  const [was, is] = [shown(before), shown(after)]
  const fields = { ...change.fields, ...((was ?? is) && { pendingRevert: { before: was, after: is } }) }
  tx.raise({ ...event, changes: [{ ...change, fields }] })
  return after
}

/** A trial on top of another returns to the last mode that somebody stood by, and not to one that was never confirmed. */
const revertFor = (
  tx: Transaction,
  workload: Workload,
  mode: EnforcementMode,
  seconds: number
): PendingRevert | undefined => {
  const former = workload.pendingRevert?.mode ?? workload.enforcementMode
  const at = timestampOf(tx.circumstances.nowMillis + 1000 * seconds)
  return former === mode ? undefined : { mode: former, at, by: tx.author }
}

interface ModeChange {
  readonly mode: EnforcementMode
  readonly revertAfterSeconds: number | null
  /** What the guard held against it, if it is forced. */
  readonly overridden: ReadonlyArray<Objection>
}

/** Asking again for the mode that is on trial sets a new time, or with none leaves the trial as it is. It never confirms. */
export const setMode = (
  tx: Transaction,
  workload: Workload,
  { mode, revertAfterSeconds, overridden }: ModeChange
): Workload => {
  const pendingRevert = revertAfterSeconds === null ? undefined : revertFor(tx, workload, mode, revertAfterSeconds)
  if (workload.enforcementMode === mode && pendingRevert === undefined) return workload
  const notifications = overridden.map((info) => ({ type: "workload.enforce_forced", info: { ...info } }))
  const severity = overridden.length > 0 ? "warning" : "info"
  return store(
    tx,
    workload,
    { enforcementMode: mode, pendingRevert },
    { type: "workload.enforce", severity, notifications }
  )
}

export const isDue = ({ pendingRevert }: Workload, nowMillis: number): boolean =>
  pendingRevert !== undefined && Date.parse(pendingRevert.at) <= nowMillis

export const confirmMode = (tx: Transaction, workload: Workload): Workload =>
  store(
    tx,
    workload,
    { enforcementMode: workload.enforcementMode, pendingRevert: undefined },
    { type: "workload.confirm_mode" }
  )

const revertIfDue = (tx: Transaction, id: WorkloadId): void => {
  const workload = tx.view.table(workloadKind).live(id)
  if (workload?.pendingRevert === undefined || !isDue(workload, tx.circumstances.nowMillis)) return
  const former = { enforcementMode: workload.pendingRevert.mode, pendingRevert: undefined }
  store(tx, workload, former, { type: "workload.revert_mode", severity: "warning" })
}

/** The mode on trial may be what has cut a region off from its leader. */
export const revertTrials: Holdable<ReadonlyArray<WorkloadId>, void, never> = {
  name: "revert_trials",
  isUrgent: true,
  apply: (tx, ids) => Either.right(ids.forEach((id) => revertIfDue(tx, id)))
}

const lookMillis = (1000 * shortestTrialSeconds) / 2
const hostsPerWrite = 200

/** Reverts what is due, and gives the time at which to look again. */
const revertDue = Effect.gen(function* () {
  const { unchecked } = yield* Store
  const head = yield* unchecked.latest
  const nowMillis = yield* Clock.currentTimeMillis
  const [region, leads] = [yield* CurrentRegion, yield* isLeading]
  let nextMillis = nowMillis + lookMillis
  for (const view of orgViews(head)) {
    const onTrial = [...view.table(workloadKind).find(revertingIndex)].filter(
      (workload) => leads || region?.isOwn(view, workload)
    )
    const [waiting, due] = Arr.partition(onTrial, (workload) => isDue(workload, nowMillis))
    for (const { pendingRevert } of waiting)
      if (pendingRevert) nextMillis = Math.min(nextMillis, Date.parse(pendingRevert.at))
    for (const batch of Arr.chunksOf(due, hostsPerWrite)) {
      const ids = batch.map(({ id }) => id)
      yield* unchecked.write(view.orgId, (tx) => tx.perform(revertTrials, ids))
      yield* yieldToEventLoop
    }
  }
  return nextMillis
})

/** It goes on in listen-only mode, in which an operator who is shut out could not undo the change either. */
export const watchTrials: Effect.Effect<void, never, Store | CurrentCaller | Scope.Scope> = revertDue.pipe(
  Effect.flatMap((nextMillis) =>
    Effect.map(Clock.currentTimeMillis, (nowMillis) => Math.max(1, nextMillis - nowMillis))
  ),
  Effect.catchAllCause((cause) =>
    Effect.as(Effect.logWarning("Modes on trial could not be checked", cause), lookMillis)
  ),
  Effect.flatMap(Effect.sleep),
  Effect.forever,
  Effect.interruptible,
  Effect.forkScoped,
  Effect.asVoid
)
