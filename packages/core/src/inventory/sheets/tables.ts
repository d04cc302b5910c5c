import { Either } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid } from "../../base/schema/parse.js"
import { csvSheet } from "../../base/sheets/csv.js"
import { headerAmong, mostHeadRows } from "../../base/sheets/header.js"
import {
  Allowance,
  columnLetters,
  orUnreadable,
  type Row,
  type Sheet,
  sheetLimits,
  Unreadable
} from "../../base/sheets/Sheet.js"
import { isZip, xlsxSheets } from "../../base/sheets/xlsx-read.js"
import { Headings, namesHost } from "./columns.js"
import { quoted, type SheetImportRequest, type SheetReading } from "./model.js"
import type { Table } from "./rows.js"
import { cleaned, folded } from "./text.js"

type Request = typeof SheetImportRequest.Type

export interface Tables {
  readonly tables: ReadonlyArray<Table>
  readonly readings: ReadonlyArray<SheetReading>
}

const mostColumns = 1000

/** Of the two dozen sheets of RVTools, the others are about disks, switches and hypervisors. */
const isRvtoolsHosts = ({ name }: Sheet): boolean => /^(?:tab)?v(?:info|network)$/i.test(name ?? "")

const whyNotRead = (sheet: Sheet, all: ReadonlyArray<Sheet>, wanted: Request["sheets"]): string | undefined => {
  if (sheet.name === null) return undefined
  if (wanted.length > 0) return wanted.map(folded).includes(folded(sheet.name)) ? undefined : "it was not asked for"
  if (sheet.isHidden) return "it is hidden"
  return !isRvtoolsHosts(sheet) && all.some(isRvtoolsHosts) ? "RVTools has its VMs on other sheets" : undefined
}

/** A workbook's header ends at its last heading, but cells may go on. In CSV, those would show that a row has slipped. */
function* withoutHeadings(header: Row, rows: ReadonlyArray<Row>, isCsv: boolean): Paced<Set<number>> {
  const used = new Set<number>()
  for (const { cells } of rows) {
    const width = isCsv ? Math.min(cells.length, header.cells.length) : cells.length
    for (let index = 0; index < width; index++) if (!header.cells[index] && cells[index]) used.add(index)
    yield
  }
  return used
}

/** The rows under a second header would be read by the first one's columns. An address or an id shows that a row is none. */
function* checkOneHeader({ rows, columns, headerRow }: Table, headings: Headings): Paced<void> {
  const naming = columns.findIndex(({ field }) => namesHost(field))
  for (const { number, cells } of rows) {
    yield
    if (!headings.knows(cells[naming] ?? "") || headings.score(cells) < 2) continue
    if (cells.some((cell) => /\d[.:-]/.test(cell))) continue
    if (columns.every(({ heading, field }, index) => field === null || heading === cleaned(cells[index] ?? "")))
      continue
    throw new Unreadable(
      `has a header in row ${headerRow}, and another in row ${number}. Give each table its own sheet`
    )
  }
}

function* tableIn(file: string, sheet: Sheet, all: ReadonlyArray<Row>, headings: Headings): Paced<Table | undefined> {
  const filled: Array<Row> = []
  for (const row of all) {
    if (row.cells.some((cell) => cleaned(cell) !== "")) filled.push(row)
    yield
  }
  const scores = filled.slice(0, mostHeadRows).map(({ cells }) => headings.score(cells))
  const place = headerAmong(scores)
  const header = filled[place]
  if (header === undefined || scores[place] === 0) return undefined
  const rows = filled.slice(place + 1)
  const unheaded = yield* withoutHeadings(header, rows, sheet.name === null)
  const width = 1 + [...unheaded].reduce((last, index) => Math.max(last, index), header.cells.findLastIndex(Boolean))
  if (width > mostColumns) throw new Unreadable(`has more than ${mostColumns} columns`)
  const names = Array.from({ length: width }, (_, index) =>
    unheaded.has(index) ? `Column ${columnLetters(index)}` : (header.cells[index] ?? "")
  )
  const table = { file, sheet: sheet.name, headerRow: header.number, rows, ...headings.layoutOf(names) }
  yield* checkOneHeader(table, headings)
  return table
}

const readingOf = ({ file, sheet, headerRow, rows, columns }: Table): SheetReading => ({
  file,
  sheet,
  notReadBecause: null,
  headerRow,
  numRows: rows.length,
  columns: columns.flatMap(({ heading, field }) => (heading === "" ? [] : { heading: heading.slice(0, 255), field }))
})

const noHeader = (rows: ReadonlyArray<Row>): Unreadable => {
  const [widest] = rows.slice(0, mostHeadRows).toSorted((a, b) => b.cells.length - a.cells.length)
  if (widest === undefined) return new Unreadable("is empty")
  const cells = widest.cells.filter(Boolean).slice(0, 12).map(quoted).join(", ")
  return new Unreadable(
    `has no header with a column of hostnames, names or addresses. Row ${widest.number} has ${cells}. ` +
      'Add a header, or map the columns, as in --map "Asset=hostname"'
  )
}

function* tablesIn(
  { name: file, content }: Request["files"][number],
  wanted: Request["sheets"],
  headings: Headings,
  allowance: Allowance
): Paced<Tables> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content
  const sheets = isZip(bytes) ? yield* xlsxSheets(bytes, allowance) : [csvSheet(bytes, headings.score, allowance)]
  const [tables, readings]: [Array<Table>, Array<SheetReading>] = [[], []]
  let failure: Unreadable | undefined
  for (const sheet of sheets) {
    const reason = whyNotRead(sheet, sheets, wanted)
    const rows = reason === undefined ? yield* sheet.rows() : []
    const table = yield* tableIn(file, sheet, rows, headings)
    if (table !== undefined) {
      tables.push(table)
      readings.push(readingOf(table))
      continue
    }
    if (reason === undefined) failure ??= noHeader(rows)
    if (failure !== undefined && wanted.length > 0) throw failure
    const notReadBecause =
      reason ?? (rows.length === 0 ? "it is empty" : "it has no column of hostnames, names or addresses")
    readings.push({ file, sheet: sheet.name, notReadBecause, headerRow: null, numRows: 0, columns: [] })
  }
  if (tables.length === 0 && wanted.length === 0) throw failure ?? new Unreadable("has no sheet that is not hidden")
  return { tables, readings }
}

/** A map or a choice of sheets that has no effect is a slip, which would leave data unread. */
const checkAllUsed = ({ map, sheets }: Request, read: Tables): Either.Either<Tables, InvalidInput> => {
  const names = read.readings.flatMap(({ sheet }) => sheet ?? [])
  const sheet = sheets.find((wanted) => !names.some((name) => folded(name) === folded(wanted)))
  if (sheet !== undefined) {
    return invalid("sheets", `names ${quoted(sheet)}, but the sheets are: ${names.map(quoted).join(", ") || "none"}`)
  }
  const headings = new Set(read.readings.flatMap(({ columns }) => columns.map(({ heading }) => heading)))
  const keys = new Set([...headings].map(Headings.keyOf))
  const unused = map.find(({ column }) => !keys.has(Headings.keyOf(column)))
  if (unused === undefined) return Either.right(read)
  const known = [...headings].slice(0, 60).map(quoted).join(", ")
  return invalid("map", `names the column ${quoted(unused.column)}, but the columns are: ${known}`)
}

export const sizeOf = ({ files }: Request): number => files.reduce((sum, { content }) => sum + content.length, 0)

/** Finds the header of each sheet of the files, and what its columns are. */
export function* readTables(request: Request, headings: Headings): Paced<Either.Either<Tables, InvalidInput>> {
  if (sizeOf(request) > sheetLimits.fileBytes) {
    return invalid("files", `must be at most ${sheetLimits.fileBytes / 2 ** 20} MiB in all`)
  }
  const allowance = new Allowance()
  const all: Array<Tables> = []
  for (const file of request.files) {
    const read = yield* orUnreadable(tablesIn(file, request.sheets, headings, allowance))
    if (Either.isLeft(read)) return invalid([], `cannot be imported: ${file.name} ${read.left.message}`)
    all.push(read.right)
  }
  return checkAllUsed(request, {
    tables: all.flatMap((one) => one.tables),
    readings: all.flatMap((one) => one.readings)
  })
}
