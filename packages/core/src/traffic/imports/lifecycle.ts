// The steps of an import's record. Whoever calls these has checked the permission.
import { Either } from "effect"
import type { IllegalState, OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { invalid } from "../../base/schema/parse.js"
import { changeOf } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { noteUpload } from "../../store/handovers/handovers.js"
import {
  filesArchive,
  type FlowImport,
  FlowImportId,
  type FlowImportInput,
  flowImportKind,
  importLimits,
  type Skipped
} from "./model.js"
import { SkipCounter } from "./skipped.js"

const audit = (tx: Transaction, before: FlowImport | null, after: FlowImport): FlowImport => {
  tx.put(flowImportKind, after)
  tx.audit(changeOf(flowImportKind.name, before === null ? [null, after] : [before, after], { hidden: ["digest"] }))
  return after
}

export const create = (tx: Transaction, { files, ...summary }: FlowImportInput): OrRefusal<FlowImport> => {
  const table = tx.view.table(flowImportKind)
  if (table.size >= importLimits.imports) return invalid([], `would pass the limit of ${importLimits.imports} imports`)
  const missing = summary.continues.find((id) => table.get(id)?.status !== "complete")
  if (missing !== undefined) return invalid("continues", `names import ${missing}, which has been undone`)
  const id = FlowImportId.make(tx.serial(flowImportKind))
  tx.archive(filesArchive, id, files)
  noteUpload(tx)
  const fields = { name: files[0]?.name ?? "", numFiles: files.length, numBatchesStored: 0, numFlows: 0 }
  return Either.right(audit(tx, null, { ...summary, ...fields, status: "unfinished", ...tx.created(id) }))
}

/** Whether an import still lacks a batch. Batches come in order, so that one number says how far it has got. */
export const lacksBatch = (record: FlowImport, number: number): OrRefusal<boolean> => {
  if (record.status === "undoing") return illegal("flow_import_undone", "The import is being undone")
  const next = Math.min(record.numBatchesStored + 1, record.numBatches)
  return number > next ? invalid("number", `must be at most ${next}`) : Either.right(number > record.numBatchesStored)
}

/** Counts the next batch. Only the last is audited, since the import's first event stands for them all. */
export const countBatch = (
  tx: Transaction,
  record: FlowImport,
  { numFlows, skipped }: { readonly numFlows: number; readonly skipped: ReadonlyArray<Skipped> }
): FlowImport => {
  const next = {
    ...record,
    ...tx.updated(record),
    numBatchesStored: record.numBatchesStored + 1,
    numFlows: record.numFlows + numFlows,
    skipped: new SkipCounter([...record.skipped, ...skipped]).all
  }
  if (next.numBatchesStored === next.numBatches) return audit(tx, record, { ...next, status: "complete" })
  tx.put(flowImportKind, next)
  return next
}

/** From now on the import takes no batch, and its files count as not imported. */
export const startUndoing = (tx: Transaction, record: FlowImport): Either.Either<FlowImport, IllegalState> => {
  if (record.status === "undoing") return Either.right(record)
  const later = tx.view
    .table(flowImportKind)
    .allLive()
    .findLast(({ continues }) => continues.includes(record.id))
  // The later import's file would still count as imported whole, and its first part could never be brought back.
  if (later !== undefined) {
    return illegal("flow_import_continued", `Import ${later.id} goes on with a log of this one. Undo that first`)
  }
  return Either.right(audit(tx, record, { ...record, ...tx.updated(record), status: "undoing" }))
}

export const remove = (tx: Transaction, id: FlowImportId): Either.Either<void> => {
  tx.remove(flowImportKind, id)
  tx.archive(filesArchive, id, null)
  return Either.void
}
