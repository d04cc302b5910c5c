import { Array as Arr, Schema } from "effect"
import { Preview, previewReport } from "../analysis/previewReport.js"
import { counted, printable, table } from "../analysis/text.js"
import { OptionalText } from "../client/names.js"

const place = { file: Schema.String, sheet: OptionalText, row: Schema.Number }
const Remark = Schema.Struct({ ...place, reason: Schema.String })

const Sheet = Schema.Struct({
  file: Schema.String,
  sheet: OptionalText,
  not_read_because: OptionalText,
  header_row: Schema.NullOr(Schema.Number),
  num_rows: Schema.Number,
  columns: Schema.Array(Schema.Struct({ heading: Schema.String, field: OptionalText }))
})

const Change = Schema.Struct({
  ...place,
  action: Schema.String,
  name: Schema.String,
  fields: Schema.Array(Schema.Struct({ field: Schema.String, before: OptionalText, after: Schema.String })),
  is_applied: Schema.Boolean
})

export const SheetImport = Schema.Struct({
  outcome: Schema.Literal("planned", "applied", "refused", "stopped"),
  stopped_because: OptionalText,
  needs_force: Schema.Boolean,
  sheets: Schema.Array(Sheet),
  new_labels: Schema.Array(Schema.Struct({ key: Schema.String, value: Schema.String, is_applied: Schema.Boolean })),
  changes: Schema.Array(Change),
  num_unchanged: Schema.Number,
  problems: Schema.Array(Remark),
  notes: Schema.Array(Remark),
  preview: Schema.NullOr(Preview)
})
export type SheetImport = typeof SheetImport.Type

type Source = Pick<typeof Sheet.Type, "file" | "sheet">
type RowText = (at: Source & { readonly row: number }) => string

const sourceText = ({ file, sheet }: Source): string => (sheet === null ? file : `${file}, ${sheet}`)

const sheetSection = (sheet: typeof Sheet.Type): string => {
  const unread = sheet.columns.flatMap(({ heading, field }) => (field === null ? heading : []))
  const read = sheet.columns.flatMap(({ heading, field }) =>
    field === null ? [] : [[heading, `-> ${field.replace("label:", "label ")}`]]
  )
  return [
    printable(`${sourceText(sheet)}: ${counted(sheet.num_rows, "row")} under the header in row ${sheet.header_row}`),
    table(read),
    ...(unread.length === 0 ? [] : [printable(`  Not read: ${unread.join(", ")}`)])
  ].join("\n")
}

const unreadSheets = (sheets: SheetImport["sheets"]): Array<string> =>
  Object.values(Arr.groupBy(sheets, ({ file, not_read_because: reason }) => `${file}:${reason}`)).flatMap((group) => {
    const [{ file, not_read_because: reason }] = group
    return reason === null
      ? []
      : printable(`${file}: did not read ${group.map(({ sheet }) => sheet).join(", ")}, as ${reason}`)
  })

const valueText = (text: string): string => {
  const line = text.replace(/\s+/g, " ")
  return /[ ,]/.test(line) ? `"${line.length > 200 ? `${line.slice(0, 197)}...` : line}"` : line
}

const fieldsText = ({ action, name, fields }: typeof Change.Type): string =>
  fields
    .filter(({ field, after }) => action === "update" || field !== "hostname" || after !== name)
    .map(({ field, before, after }) => {
      const was = action === "create" ? "=" : `: ${before === null ? "(none)" : valueText(before)} -> `
      return field.replace("label:", "") + was + valueText(after)
    })
    .join(", ")

/** Outside a dry run, a list is cut short after so many lines. */
const mostListed = 20

const section = <A>(
  title: string,
  items: ReadonlyArray<A>,
  most: number,
  rowOf: (item: A) => Array<string>
): Array<string> => {
  const rest = items.length > most ? `\n  and ${(items.length - most).toLocaleString("en")} more` : ""
  return items.length === 0 ? [] : [`${title}:\n${table(items.slice(0, most).map(rowOf))}${rest}`]
}

const notesSection = (notes: SheetImport["notes"], rowText: RowText): Array<string> =>
  section("Notes", Object.values(Arr.groupBy(notes, ({ reason }) => reason)), Infinity, (group) => [
    `${group[0].reason}. ${counted(group.length, "row")}: ${group.slice(0, 5).map(rowText).join("; ")}${group.length > 5 ? "; ..." : ""}`
  ])

const trafficSection = ({ preview, changes }: SheetImport): Array<string> => {
  if (preview === null) return changes.length === 0 ? [] : ["You may not read traffic, so there is no preview."]
  if (
    preview.judged_flows + preview.displaced_flows + preview.evidence.num_hosts + preview.broken_assertions.length ===
    0
  ) {
    return ["No recorded flow reaches a host with an agent, so there is nothing to preview."]
  }
  const verdicts = {
    pass: ["No recorded flow would be blocked, but for any that were accepted."],
    inconclusive: ["The preview is inconclusive: too little is recorded to show what would be blocked."],
    break: []
  }
  return [previewReport(preview), ...verdicts[preview.outcome]]
}

const summary = (result: SheetImport, isDryRun: boolean): string => {
  const counts = ({ is_applied }: { readonly is_applied: boolean }): boolean => isDryRun || is_applied
  const changes = result.changes.filter(counts)
  const created = changes.filter(({ action }) => action === "create").length
  const made = `${counted(created, "workload")} and ${counted(result.new_labels.filter(counts).length, "label")}`
  const [updated, unchanged] = [changes.length - created, result.num_unchanged].map((count) =>
    count.toLocaleString("en")
  )
  const next = result.changes.find((change) => !counts(change))
  return [
    isDryRun
      ? `Would create ${made}, update ${updated} and leave ${unchanged} unchanged.`
      : `Created ${made}, updated ${updated} and left ${unchanged} unchanged.`,
    ...(result.problems.length > 0 && result.outcome !== "refused"
      ? [`Skipped: ${counted(result.problems.length, "problem")}.`]
      : []),
    ...(next === undefined
      ? []
      : [
          printable(
            `Not applied: ${counted(result.changes.length - changes.length, "change")}, from row ${next.row} of ${sourceText(next)} on.`
          )
        ])
  ].join(" ")
}

export const importReport = (result: SheetImport, isDryRun: boolean): string => {
  const read = result.sheets.filter(({ not_read_because }) => not_read_because === null)
  const rowText: RowText = (at) => `${read.length > 1 ? `${sourceText(at)}, ` : ""}row ${at.row}`
  const most = isDryRun ? Infinity : mostListed
  const changes = result.changes.filter(({ is_applied }) => isDryRun || is_applied)
  const labels = result.new_labels.filter(({ is_applied }) => isDryRun || is_applied)
  return [
    ...read.map(sheetSection),
    ...unreadSheets(result.sheets),
    ...section("New labels", labels, most, ({ key, value }) => [`${key}=${value}`]),
    ...section("Changes", changes, most, (change) => [rowText(change), change.action, change.name, fieldsText(change)]),
    ...notesSection(result.notes, rowText),
    ...section("Problems", result.problems, Infinity, (problem) => [rowText(problem), problem.reason]),
    ...(isDryRun || result.needs_force ? trafficSection(result) : []),
    ...(isDryRun || result.outcome !== "refused" ? [summary(result, isDryRun)] : [])
  ].join("\n\n")
}
