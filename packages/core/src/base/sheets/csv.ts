import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js"
import { type CsvError, type Options, parse } from "csv-parse/browser/esm"
import { stringify } from "csv-stringify/browser/esm/sync"
import type { Paced } from "../runtime/pacing.js"
import { asText, fromText } from "./cell-text.js"
import { headerAmong, type HeaderScore, mostHeadRows } from "./header.js"
import { type Allowance, type Row, type Sheet, Unreadable } from "./Sheet.js"

const delimiters = [",", ";", "\t", "|"]
const pieceLength = 8192
const longestRow = 2 ** 20

/** An empty row takes time too. At this rate, a spreadsheet's full million of them are within the limit. */
const cellsPerEmptyRow = 8

type OnRecord = (cells: Array<string>, place: { readonly number: number; readonly endLine: number }) => void

/** Gives the error at which the parser stopped, if any. The parser handles each piece before `write` returns. */
function* parseInPieces(text: string, options: Options, onRecord: OnRecord): Paced<CsvError | undefined> {
  if (text === "") return undefined
  let failure: CsvError | undefined
  let [at, lastRecordAt] = [0, 0]
  const parser = parse({
    ...options,
    record_delimiter: "\n",
    relax_column_count: true,
    skip_empty_lines: true,
    skip_records_with_error: true,
    on_skip: (error) => void (failure ??= error),
    on_record: (cells, { records, empty_lines, lines }) => {
      lastRecordAt = at
      if (failure === undefined) onRecord(cells, { number: records + empty_lines, endLine: lines })
      return null
    }
  })
  while (at < text.length && failure === undefined) {
    if (at - lastRecordAt > longestRow) throw new Unreadable("has a row of over a million characters, or an open quote")
    // A piece must not end between the two halves of a character.
    const end = at + pieceLength + ((text.codePointAt(at + pieceLength - 1) ?? 0) > 0xffff ? 1 : 0)
    parser.write(text.slice(at, end))
    at = end
    yield
  }
  parser.end()
  return failure
}

interface Start {
  readonly delimiter: string
  readonly score: number
  /** What stands above the header. */
  readonly rowsBefore: number
  readonly linesBefore: number
}

/** The delimiter is the one that makes the best header. Failing that, it makes the widest row. */
function* startOf(text: string, scoreOf: HeaderScore): Paced<Start> {
  let best: Start = { delimiter: ",", score: 0, rowsBefore: 0, linesBefore: 0 }
  const head = text.slice(0, 65_536)
  for (const delimiter of delimiters) {
    const starts: Array<Start> = []
    yield* parseInPieces(head, { delimiter, relax_quotes: true }, (cells, { number, endLine }) => {
      const filled = cells.filter((cell) => cell.trim()).length
      if (filled === 0 || starts.length === mostHeadRows) return
      const score = scoreOf(cells) || filled / (filled + 1)
      starts.push({
        delimiter,
        score,
        rowsBefore: number - 1,
        linesBefore: endLine - cells.join("").split("\n").length
      })
    })
    const start = starts[headerAmong(starts.map(({ score }) => score))]
    if (start !== undefined && start.score > best.score) best = start
  }
  return best
}

const afterLines = (text: string, count: number): string => {
  let at = 0
  for (let line = 0; line < count; line++) at = text.indexOf("\n", at) + 1
  return text.slice(at)
}

function* rowsOf(bytes: Uint8Array, scoreOf: HeaderScore, allowance: Allowance): Paced<Array<Row>> {
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, "\n")
  if (text.includes("\0"))
    throw new Unreadable('is neither text nor an xlsx workbook. Save it as "CSV UTF-8" or as xlsx')
  const { delimiter, score, rowsBefore, linesBefore } = yield* startOf(text, scoreOf)
  const rows: Array<Row> = []
  // A quote out of place is refused rather than forgiven, because it can swallow the rows that follow it. A file
  // with no header is refused for that, which says more.
  const options = { delimiter, ltrim: delimiter !== "\t", relax_quotes: score < 1 }
  const failure = yield* parseInPieces(afterLines(text, linesBefore), options, (cells, { number }) => {
    // Spreadsheets write empty cells and rows as far as any formatting goes. The header keeps them, to tell how far that is.
    const width = rows.length === 0 ? cells.length : cells.findLastIndex(Boolean) + 1
    allowance.take("cells", width || cellsPerEmptyRow)
    if (width === 0) return
    allowance.take("rows", 1)
    rows.push({ number: rowsBefore + number, cells: cells.slice(0, width).map(fromText) })
  })
  if (failure === undefined) return rows
  const row = rowsBefore + Number(failure["records"]) + Number(failure["empty_lines"]) + 1
  throw new Unreadable(`has a stray quote in row ${row}. Put that cell between quotes, and write its own quotes twice`)
}

/** A CSV file's rows from its header on. A byte that is no text becomes U+FFFD, and so spoils only its own cell. */
export const csvSheet = (bytes: Uint8Array, scoreOf: HeaderScore, allowance: Allowance): Sheet => ({
  name: null,
  isHidden: false,
  rows: () => rowsOf(bytes, scoreOf, allowance)
})

/** Without the byte order mark, Excel does not take the file for UTF-8. */
export function* writeCsv(rows: Iterable<ReadonlyArray<string | number>>): Paced<Array<Uint8Array>> {
  const encoder = new TextEncoder()
  const chunks: Array<Uint8Array> = []
  let text = "\uFEFF"
  for (const row of rows) {
    const cells = row.map((cell) => (typeof cell === "string" ? asText(cell) : cell))
    text += stringify([cells], { record_delimiter: "windows", quoted_match: /^\s|[\r\n;\t]/ })
    yield
    if (text.length < 65_536) continue
    chunks.push(encoder.encode(text))
    text = ""
  }
  return [...chunks, encoder.encode(text)]
}
