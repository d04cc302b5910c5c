import { cellsOf, delimiterOf, hasOddQuotes } from "./cells.js"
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
import { recordOf, type RowContext } from "./rows.js"
import { dateOrderIn } from "./times.js"

/** The first lines are held back, to find the header and whether dates have the day or the month first. */
const [headLines, headLength] = [1000, 500_000]

/** A quote that is still open after so many lines is taken for a stray one. */
const mostLinesInRow = 50

export const isEmpty = (text: string): boolean => !/[^\s,;|"]/.test(text)

const nfdumpSummary = /^(?:Summary\b|flows\W+bytes\W+packets|No matching flows|(?:\d+[,;|\s]+){5}\d+[,;|\s]*$)/i

/** Reads a file that has one record in each row, under a header or in a known order. */
export class TableParser implements FileParser {
  private readonly lines = new Lines((line) => this.take(line))
  private head: Array<Line> = []
  private heldLength = 0
  private isQuoteOpen = false
  private heading: Heading | undefined
  /** The lines of a row whose quoted cell holds a line break. */
  private openRow: Array<Line> = []

  constructor(
    private readonly named: FlowLogFormat | undefined,
    private context: RowContext,
    private readonly sink: LineSink
  ) {}

  get format(): FlowLogFormat | null {
    return this.heading === undefined || this.heading.isAssumed ? null : this.heading.layout.format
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
    if (hasOddQuotes(line.text)) this.isQuoteOpen = !this.isQuoteOpen
    // An empty line matters only inside a quoted cell.
    else if (!this.isQuoteOpen && isEmpty(line.text)) return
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
    const { length, ...heading } = findHeading(lines, this.named, this.context.map)
    const body = held.filter(({ number }) => number > (lines[length - 1]?.number ?? 0))
    this.context = { ...this.context, dateOrder: dateOrderIn(body.map(({ text }) => text).join("\n")) }
    this.heading = heading
    for (const line of body) this.take(line)
  }

  private readLine(line: Line, heading: Heading): void {
    if (this.openRow.length === 0 && isEmpty(line.text)) return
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
    // Only Zeek's `#fields` is of use, of the many lines that it starts with a hash.
    if (heading.layout.format === "zeek" && /^#(?!fields)/.test(text)) return
    const outcome = this.outcomeOf(text, heading)
    if (typeof outcome !== "string" && heading.isAssumed) this.heading = { ...heading, isAssumed: false }
    const isRecord = typeof outcome !== "string" || outcome === harmless.noData
    this.sink(isRecord ? outcome : (this.otherMeaningOf(text, heading) ?? outcome), number, text)
  }

  /** What a line is, if it was never meant to be a record. */
  private otherMeaningOf(text: string, { layout, isAssumed }: Heading): Reason | undefined {
    // Files that were joined have a header each, and not always the same one.
    const next = headingIn(text, this.named, this.context.map)
    if (next !== undefined) {
      this.heading = next
      return harmless.header
    }
    if (text.startsWith("#")) return harmless.comment
    if (layout.format === "nfdump" && nfdumpSummary.test(text.replaceAll('"', "").trim())) return harmless.summary
    return isAssumed ? "is neither a flow nor a header that names a source and a destination" : undefined
  }

  private outcomeOf(text: string, { layout, delimiter = delimiterOf(text) }: Heading): LogRecord | Reason {
    if (text.length > longestLine) return "is too long to be a flow"
    if (text.startsWith("#")) return harmless.comment
    const cells = cellsOf(text, delimiter)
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
