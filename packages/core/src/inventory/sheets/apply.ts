import { Array as Arr, Effect, Either, Struct } from "effect"
import { Conflict, type OrRefusal, type Refusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { View } from "../../records/catalog/View.js"
import { addressIndex, unmanagedHostnameIndex, type WorkloadId, workloadKind } from "../../records/workloads.js"
import type { CurrentCaller } from "../../store/access/Caller.js"
import type { Store, Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { settleEdits } from "../workloads/edits.js"
import { quoted } from "./model.js"
import type { PlannedEdit } from "./plan.js"
import { visibleUnder } from "./shared.js"
import { writeEdit } from "./write.js"

export const importOperation = { permission: ["workloads", "write"], event: "workloads.import" } as const

/** Whether somebody has since changed what the edit sets, or given its address or its hostname to another workload. */
const isOutdated = (tx: Transaction, planned: View, { before, fields, gained }: PlannedEdit): boolean => {
  const hostname = before === undefined ? fields.hostname : undefined
  const keys = [...gained.map(addressIndex), ...(hostname === undefined ? [] : [unmanagedHostnameIndex(hostname)])]
  const hasNewcomer = (key: string): boolean => {
    const known = new Set([...visibleUnder({ view: planned, access: tx.access }, key)].map(({ id }) => id))
    return [...visibleUnder(tx, key)].some(({ id }) => !known.has(id))
  }
  if (keys.some(hasNewcomer)) return true
  if (before === undefined) return false
  const current = tx.view.table(workloadKind).live(before.id)
  if (current === undefined || (current.agent === null) !== (before.agent === null)) return true
  return Struct.keys({ ...fields, labels: null }).some((name) => !sameData(current[name], before[name]))
}

function* writeBatch(
  tx: Transaction,
  planned: View,
  edits: ReadonlyArray<PlannedEdit>
): Paced<OrRefusal<Array<WorkloadId>>> {
  const ids: Array<WorkloadId> = []
  for (const edit of edits) {
    if (isOutdated(tx, planned, edit)) {
      const message = `Somebody else changed ${quoted(edit.title)}, or took its hostname or address, during the import`
      return Either.left(new Conflict({ code: "record_changed", message }))
    }
    const written = writeEdit(tx, edit)
    if (Either.isLeft(written)) return Either.left(written.left)
    yield void ids.push(written.right.id)
  }
  settleEdits(tx, ids)
  return Either.right(ids)
}

export interface Applied {
  /** The workloads of the first so many edits. */
  readonly ids: ReadonlyArray<WorkloadId>
  /** What kept the other edits from being made. */
  readonly error?: Effect.Effect.Error<Write<unknown, Refusal>>
}

/**
 * Makes the edits in their order, and stops at the first transaction that fails. `planned` is the view that they are for.
 * Other writes, such as a quarantine, wait for a transaction, so none is larger than a bulk call.
 */
export const applyEdits = (
  store: Store,
  planned: View,
  edits: ReadonlyArray<PlannedEdit>
): Effect.Effect<Applied, never, CurrentCaller> =>
  Effect.gen(function* () {
    const ids: Array<WorkloadId> = []
    for (const batch of Arr.chunksOf(edits, limits.bulkItems)) {
      const written = yield* Effect.either(
        store.writeInSlices(planned.orgId, importOperation, (tx) => writeBatch(tx, planned, batch))
      )
      if (Either.isLeft(written)) return { ids, error: written.left }
      ids.push(...written.right)
    }
    return { ids }
  })
