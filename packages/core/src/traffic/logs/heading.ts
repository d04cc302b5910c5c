/** Finds out from the first lines of a table what its columns are. */
import { parseAddress } from "../../base/addresses/address.js"
import { awsHeaderFor, looksLikeAws } from "./aws.js"
import { cellsOf, delimiterOf } from "./cells.js"
import { isHeader, type Layout, layoutOf } from "./columns.js"
import type { Cells } from "./dialects.js"
import { type Line, longestLine } from "./Lines.js"
import { type FlowLogFormat, quoted, unreadable } from "./record.js"
import { protocolIn } from "./values.js"

export interface Heading {
  readonly layout: Layout
  /** Without a header, each line shows its own. */
  readonly delimiter: string | undefined
  /** Nothing in the first lines looks like a header or a flow. */
  readonly isAssumed?: boolean
}

/** How many lines may stand above the first flow. Zeek writes eight. */
const mostPreambleLines = 20

const mostColumns = 500

const fourColumns = layoutOf(["source", "destination", "port", "protocol"])

const cellsIn = (text: string): Cells =>
  text.length > longestLine ? [] : (cellsOf(text, delimiterOf(text)) ?? []).map((cell) => cell.trim())

const addressesIn = (text: string): number =>
  text.split(/[\s,;|"]+/).filter((word) => parseAddress(word) !== undefined).length

const isValue = (cell: string): boolean => /^[\d.:]+$/.test(cell) || /^(?:tcp|udp|icmp)$/i.test(cell)

/** The heading that a line gives if it is a header that names both ends. */
export const headingIn = (line: string, format: FlowLogFormat | undefined): Heading | undefined => {
  // Zeek's header, and that of Windows Firewall, are comments.
  const text = line.replace(/^#\s*(?:fields\b[:,;]?\s*)?/i, "")
  if (/\d\.\d+\.\d+\.\d/.test(text)) return undefined
  const cells = cellsIn(text)
  const isProse = delimiterOf(text) === " " && !/\b[sd]?port|addr|proto|\w[_.]\w/i.test(text)
  return !isProse && cells.length <= mostColumns && !cells.some(isValue) && isHeader(cells)
    ? { layout: layoutOf(cells, format), delimiter: delimiterOf(text) }
    : undefined
}

const isFourColumnFlow = (cells: Cells): boolean =>
  !looksLikeAws(cells) && /^\d*(?:\.\d+)?$/.test(cells[2] ?? "") && protocolIn(cells[3] ?? "") !== undefined

const isTitle = (text: string): boolean =>
  text.startsWith("#") || text.split(/[,;\t]/).filter((cell) => cell.trim()).length === 1

/** The heading, and how many lines it and any title take. If nothing shows the columns, they are the usual four. */
export const findHeading = (
  lines: ReadonlyArray<Line>,
  format: FlowLogFormat | undefined
): Heading & { readonly length: number } => {
  const head = lines.slice(0, mostPreambleLines + 1).map(({ text }) => text)
  const rows = head.map(cellsIn)
  // A title may name a host, so only a line with two addresses ends the search for a header.
  const firstFlow = rows.findIndex(
    (cells, index) => addressesIn(head[index] ?? "") >= 2 || isFourColumnFlow(cells) || looksLikeAws(cells)
  )
  const preamble = firstFlow < 0 ? head : head.slice(0, firstFlow)
  // The header is the last line that could be one, since a title may speak of sources and destinations too.
  for (const [index, text] of [...preamble.entries()].reverse()) {
    const heading = headingIn(text, format)
    if (heading !== undefined) return { ...heading, length: index + 1 }
  }
  const titles = Math.max(
    0,
    preamble.findIndex((text) => !isTitle(text)),
    preamble.every(isTitle) ? firstFlow : 0
  )

  if (format === undefined || format === "aws") {
    for (const [index, cells] of rows.entries()) {
      const header = awsHeaderFor(cells)
      if (header) return { layout: layoutOf(header, "aws"), delimiter: delimiterOf(head[index] ?? ""), length: titles }
    }
    if (format === "aws" || (looksLikeAws(rows[firstFlow] ?? []) && !rows.some(isFourColumnFlow))) {
      throw unreadable(
        'has no header, and its fields are in none of the usual orders of AWS. Put the log\'s format on the first line, as in "srcaddr dstaddr srcport dstport protocol start end"'
      )
    }
  }
  if (format !== undefined && format !== "csv") {
    throw unreadable(`has no header of the format ${format}. It starts with ${quoted(head[0] ?? "")}`)
  }
  const header = rows[firstFlow - 1] ?? []
  const delimiter = delimiterOf(head[firstFlow - 1] ?? "")
  if (delimiter === delimiterOf(head[firstFlow] ?? "") && header.filter(Boolean).length >= 4 && !header.some(isValue)) {
    return { layout: layoutOf(header, "csv"), delimiter, length: firstFlow }
  }
  return {
    layout: fourColumns,
    delimiter: undefined,
    length: titles,
    isAssumed: !rows.some(isFourColumnFlow) && !head.some((text) => addressesIn(text) >= 2)
  }
}
