import { cellsOf, delimiterOf, hasOddQuotes } from "./cells.js"
import { cellAt, type Cells } from "./dialects.js"
import { findHeading, type Heading, headingIn } from "./heading.js"
import { type Line, Lines, longestLine } from "./Lines.js"
import {
  type FileParser,
  type FlowLogFormat,
  harmless,
  type LineSink,
  type LogRecord,
  type Reason,
  unreadable
} from "./record.js"
import { firstTimeAt, recordOf, type RowContext } from "./rows.js"
import { dateOrderIn } from "./times.js"

/** The first lines are held back, to find the header and whether dates have the day or the month first. */
const [headLines, headLength] = [1000, 4_000_000]

/** A quote that is still open after so many lines is taken for a stray one. */
const mostLinesInRow = 50

const isEmpty = (text: string): boolean => !/[^\s,;|"]/.test(text)

const nfdumpSummary =
  /^(?:Summary\b|flows,bytes,packets,|No matching flows|Time window:|Total (?:flows|records)|Sys:|(?:\d+,){5}\d+,*$)/

/** Reads a file that has one record in each row, under a header or in a known order. */
export class TableParser implements FileParser {
  private readonly lines = new Lines((line) => this.take(line))
  private head: Array<Line> = []
  private heldLength = 0
  private heading: Heading | undefined
  /** The lines of a row whose quoted cell holds a line break. */
  private openRow: Array<Line> = []

  constructor(
    private readonly named: FlowLogFormat | undefined,
    private context: RowContext,
    private readonly sink: LineSink
  ) {}

  get format(): FlowLogFormat | null {
    return this.heading?.layout.format ?? null
  }

  write(text: string): void {
    this.lines.write(text)
  }

  end(): void {
    this.lines.end()
    if (this.heading === undefined && this.head.length > 0) this.readHead()
    while (this.heading !== undefined && this.openRow.length > 0) this.dropStrayQuote(this.heading)
  }

  private take(line: Line): void {
    if (this.heading !== undefined) return this.readLine(line, this.heading)
    // An empty line matters only inside a quoted cell.
    if (
      isEmpty(line.text) &&
      !line.text.includes('"') &&
      !this.head.slice(-mostLinesInRow).some(({ text }) => text.includes('"'))
    )
      return
    this.head.push(line)
    this.heldLength += line.text.length
    if (this.head.length >= headLines || this.heldLength >= headLength) this.readHead()
  }

  private readHead(): void {
    const held = this.head.splice(0)
    const lines = held.filter(({ text }) => !isEmpty(text))
    if (lines[0]?.text.includes("\0")) {
      throw unreadable("is not text in UTF-8. It may be compressed, binary or in UTF-16")
    }
    const { length, ...heading } = findHeading(lines, this.named)
    const body = held.filter(({ number }) => number > (lines[length - 1]?.number ?? 0))
    const orders = body.flatMap(({ text }) => {
      const cells =
        (heading.delimiter !== undefined && /\d[-/]\d+[-/]\d/.test(text) && cellsOf(text, heading.delimiter)) || []
      return dateOrderIn(firstTimeAt(cells, heading.layout)) ?? dateOrderIn(cellAt(cells, heading.layout.at.last)) ?? []
    })
    this.context = { ...this.context, dateOrder: orders[0] }
    this.heading = heading
    for (const line of body) this.take(line)
  }

  private readLine(line: Line, heading: Heading): void {
    const togglesQuote = heading.delimiter !== undefined && hasOddQuotes(line.text)
    if (this.openRow.length === 0 && !togglesQuote) return this.readRow(line.text, line.number, heading)
    const [first = line] = this.openRow
    this.openRow.push(line)
    if (first === line || (!togglesQuote && this.openRow.length < mostLinesInRow)) return
    const text = this.openRow.map((part) => part.text + (part === line ? "" : part.ending)).join("")
    const cells = togglesQuote && text.length <= longestLine ? cellsOf(text, heading.delimiter ?? ",") : undefined
    if (cells?.length !== heading.layout.width) return this.dropStrayQuote(heading)
    this.openRow = []
    this.readRow(text, first.number, heading)
  }

  /** A stray quote spoils only its own line. */
  private dropStrayQuote(heading: Heading): void {
    const [first, ...others] = this.openRow.splice(0)
    if (first !== undefined) this.readRow(first.text, first.number, heading)
    for (const line of others) this.take(line)
  }

  private readRow(text: string, number: number, heading: Heading): void {
    if (isEmpty(text)) return
    const outcome = this.outcomeOf(text, heading)
    if (typeof outcome !== "string") return this.sink(outcome, number, text)
    if (outcome === harmless.noData) return this.sink(outcome, number, text)
    // Files that were joined have a header each, and not always the same one.
    const next = /^[^\d]*$|^#/.test(text.replace(/[a-z]\d+/gi, "")) ? headingIn(text, this.named) : undefined
    if (next !== undefined) {
      this.heading = next
      return this.sink(harmless.header, number, text)
    }
    if (text.startsWith("#")) return
    const isSummary =
      heading.layout.format === "nfdump" &&
      nfdumpSummary.test(text.replace(/[;\t]/g, ",").replace(/[" ](?![a-z])|"/g, ""))
    this.sink(isSummary ? harmless.summary : outcome, number, text)
  }

  private outcomeOf(text: string, { layout, delimiter = delimiterOf(text) }: Heading): LogRecord | Reason {
    if (text.length > longestLine) return "is too long to be a flow"
    if (text.startsWith("#")) return "is a comment"
    const cells: Cells | undefined = cellsOf(text, delimiter)
    if (cells === undefined) return "has a quote that is not closed, or one inside a cell"
    if (cells.length > layout.width && cells.slice(layout.width).some((cell) => cell.trim())) {
      return "has more cells than the file has columns"
    }
    // A spreadsheet may leave out the empty cells at the end of a row. In a program's log, the line was cut short.
    const least =
      layout.format === "csv" && delimiter !== " "
        ? Math.max(layout.at.protocol, layout.at.destination) + 1
        : layout.width
    return cells.length < least ? "has fewer cells than the file has columns" : recordOf(cells, layout, this.context)
  }
}
