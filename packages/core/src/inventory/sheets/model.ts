import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { flag, list, many, Name } from "../../base/schema/fields.js"
import { sheetLimits } from "../../base/sheets/Sheet.js"
import type { WorkloadId } from "../../records/workloads.js"

export const SheetImportOptions = Schema.Struct({
  map: explained(
    many(Schema.Struct({ column: Name, field: Name }), 1000),
    "What to read some columns as: a field, a label's key, or `ignore`."
  ),
  sheets: explained(
    many(Name, sheetLimits.sheets),
    "The sheets of a workbook to read; the default is all that hold hosts and are not hidden."
  ),
  dryRun: explained(flag(false), "Shows every change and previews it against recorded traffic, but changes nothing."),
  skipProblems: explained(
    flag(false),
    "Imports the rows that have no problem, where otherwise one problem stops them all."
  ),
  force: explained(flag(false), "Imports without a preview, and so whatever the changes would block.")
})

export const SheetImportRequest = Schema.Struct({
  files: list(Schema.Struct({ name: Name, content: Schema.Union(Schema.Uint8ArrayFromSelf, Schema.String) }), {
    min: 1,
    max: sheetLimits.files
  }),
  ...SheetImportOptions.fields
})
export interface SheetImportRequest extends Schema.Schema.Encoded<typeof SheetImportRequest> {}

export const SheetFormat = Schema.Literal("csv", "xlsx")
export type SheetFormat = typeof SheetFormat.Type

export const SheetExportQuery = Schema.Struct({ format: Schema.optional(SheetFormat) })
export interface SheetExportQuery extends Schema.Schema.Encoded<typeof SheetExportQuery> {}

/** Where a row is. `sheet` is null for CSV. */
export interface RowPlace {
  readonly file: string
  readonly sheet: string | null
  readonly row: number
}

export const ProblemCause = Schema.Literal(
  "repeated_row",
  "shared_address",
  "ambiguous_match",
  "invalid_value",
  "forbidden"
)

/** Why a row cannot be imported. */
export interface RowProblem extends RowPlace {
  readonly cause: typeof ProblemCause.Type
  readonly reason: string
}

export const NoteCause = Schema.Literal(
  "template",
  "powered_off",
  "retired",
  "not_a_host",
  "no_address",
  "no_name",
  "managed",
  "unknown_id"
)
export type NoteCause = typeof NoteCause.Type

const noteReasons: Readonly<Record<NoteCause, string>> = {
  template: "Left out: a template or a placeholder",
  powered_off: "Left out: powered off",
  retired: "Left out: retired",
  not_a_host: "Left out: a comment, a total or the header again",
  no_address: "Has no address, so it matches no traffic until it gets one or its agent pairs",
  no_name: "Has no hostname or name, so it is named by its address",
  managed: "Has an agent, whose hostname, addresses and OS stand although the sheet's differ",
  unknown_id: "Its id is that of no workload here, so it is matched by its names"
}

/** Something to know about a row, which does not stop the import. */
export interface RowNote extends RowPlace {
  readonly cause: NoteCause
  readonly reason: string
}

export const noteAt = ({ file, sheet, row }: RowPlace, cause: NoteCause): RowNote => ({
  file,
  sheet,
  row,
  cause,
  reason: noteReasons[cause]
})

export const problemAt = ({ file, sheet, row }: RowPlace, cause: RowProblem["cause"], reason: string): RowProblem => ({
  file,
  sheet,
  row,
  cause,
  reason
})

/** Another row, as a problem of the row at `from` names it. */
export const placeText = (other: RowPlace, from: RowPlace): string => {
  if (other.file !== from.file)
    return `row ${other.row} of ${other.file}${other.sheet === null ? "" : `, ${other.sheet}`}`
  return other.sheet === from.sheet ? `row ${other.row}` : `row ${other.row} of ${other.sheet}`
}

/** Some of a user's text, for a message. */
export const quoted = (text: string): string => `"${text.length > 80 ? `${text.slice(0, 77)}...` : text}"`

/** How one sheet was read. */
export interface SheetReading {
  readonly file: string
  readonly sheet: string | null
  /** Why the sheet was not read, or null if it was. */
  readonly notReadBecause: string | null
  readonly headerRow: number | null
  readonly numRows: number
  /** `field` is null for a column that is not read. */
  readonly columns: ReadonlyArray<{ readonly heading: string; readonly field: string | null }>
}

/** A workload that the import creates or updates. */
export interface SheetChange extends RowPlace {
  readonly action: "create" | "update"
  /** Null for a workload that has not been created. */
  readonly workload: WorkloadId | null
  readonly name: string
  /** The values are written as the export writes them. */
  readonly fields: ReadonlyArray<{ readonly field: string; readonly before: string | null; readonly after: string }>
  readonly isApplied: boolean
}
