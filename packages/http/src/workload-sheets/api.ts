import { sheetLimits, WorkloadId } from "@firebreak/core"
import {
  explained,
  list,
  NoteCause,
  OptionalText,
  ProblemCause,
  SheetExportQuery,
  SheetImportOptions
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { PreviewRecord } from "../analysis/api.js"
import { body } from "../operations/body.js"
import { recordInPieces } from "../operations/in-pieces.js"
import { handmade, json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { SentFile, sentFile } from "../wire/files.js"

const place = { file: Schema.String, sheet: OptionalText, row: Schema.Int }

const SheetRecord = Schema.Struct({
  file: Schema.String,
  sheet: OptionalText,
  notReadBecause: OptionalText,
  headerRow: Schema.NullOr(Schema.Int),
  numRows: Schema.Int,
  columns: Schema.Array(Schema.Struct({ heading: Schema.String, field: OptionalText }))
})

const ChangeRecord = Schema.Struct({
  ...place,
  action: Schema.Literal("create", "update"),
  workload: Schema.NullOr(WorkloadId),
  name: Schema.String,
  fields: Schema.Array(Schema.Struct({ field: Schema.String, before: OptionalText, after: Schema.String })),
  isApplied: Schema.Boolean
})

const ImportRecord = Schema.Struct({
  outcome: explained(
    Schema.Literal("planned", "applied", "refused", "stopped"),
    "`planned` for a dry run, `applied` if all changes were made, `refused` if `problems` or `needs_force` let none be, and `stopped` if only those with `is_applied` were."
  ),
  stoppedBecause: OptionalText,
  needsForce: explained(
    Schema.Boolean,
    "Whether the preview shows a break, or cannot rule one out because a region did not respond."
  ),
  sheets: explained(Schema.Array(SheetRecord), "How each sheet and each of its columns was read."),
  newLabels: Schema.Array(Schema.Struct({ key: Schema.String, value: Schema.String, isApplied: Schema.Boolean })),
  changes: Schema.Array(ChangeRecord),
  numUnchanged: Schema.Int,
  problems: Schema.Array(Schema.Struct({ ...place, cause: ProblemCause, reason: Schema.String })),
  notes: explained(
    Schema.Array(Schema.Struct({ ...place, cause: NoteCause, reason: Schema.String })),
    "The rows that were left out, or that need a second look."
  ),
  preview: explained(
    Schema.NullOr(PreviewRecord),
    "What a dry run's changes would do to recorded traffic, for a caller who may read that."
  )
})

export const workloadSheetsApi = {
  import: operation({
    method: "POST",
    path: `${org}/workloads/import`,
    summary: "Create and update workloads and labels from CSV or xlsx files",
    body: body(
      Schema.Struct({
        files: list(sentFile(sheetLimits.fileBytes), { min: 1, max: sheetLimits.files }),
        ...SheetImportOptions.fields
      })
    ),
    reply: recordInPieces(json(ImportRecord))
  }),
  export: operation({
    method: "GET",
    path: `${org}/workloads/export`,
    summary: "Get the workloads as a CSV or xlsx file that the import reads back unchanged",
    query: query(SheetExportQuery),
    reservesBytes: 16 * 2 ** 20,
    reply: handmade(json(SentFile))
  })
}
