/** Finds out from the first lines of a table what its columns are. */
import { Either } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { awsHeaderFor, looksLikeAws } from "./aws.js"
import { cellsOf, delimiterOf } from "./cells.js"
import { type ColumnMap, describeColumns, type LogColumn, reworded } from "./column-map.js"
import { columnsByName, isHeader, type Layout, layoutOf } from "./columns.js"
import type { Cells } from "./dialects.js"
import { type Line, longestLine } from "./Lines.js"
import { attempt, type FlowLogFormat, quoted, unreadable } from "./record.js"
import { bare, protocolIn } from "./values.js"

export interface Heading {
  readonly layout: Layout
  /** As the file words it, if it has one. */
  readonly header?: Cells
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
export const headingIn = (line: string, format: FlowLogFormat | undefined, map?: ColumnMap): Heading | undefined => {
  // Zeek's header, and that of Windows Firewall, are comments.
  const text = line.replace(/^#\s*(?:fields\b[:,;]?\s*)?/i, "")
  if (/\d\.\d+\.\d+\.\d/.test(text)) return undefined
  const cells = cellsIn(text)
  const isProse = delimiterOf(text) === " " && !/\b[sd]?port|addr|proto|\w[_.]\w/i.test(text)
  if (cells.length > mostColumns || cells.some(isValue)) return undefined
  const names = reworded(cells, map)
  const isMapped = names.some((name, column) => name !== cells[column])
  return (isMapped || !isProse) && isHeader(names)
    ? { layout: layoutOf(names, format), header: cells, delimiter: delimiterOf(text) }
    : undefined
}

const isFourColumnFlow = (cells: Cells): boolean =>
  !looksLikeAws(cells) && /^\d*(?:\.\d+)?$/.test(cells[2] ?? "") && protocolIn(cells[3] ?? "") !== undefined

const isTitle = (text: string): boolean =>
  text.startsWith("#") || text.split(/[,;\t]/).filter((cell) => cell.trim()).length === 1

/** The heading, and how many lines it and any title take. If nothing shows the columns, they are the usual four. */
export const findHeading = (
  lines: ReadonlyArray<Line>,
  format: FlowLogFormat | undefined,
  map?: ColumnMap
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
    const heading = headingIn(text, format, map)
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
    return { layout: layoutOf(reworded(header, map), "csv"), header, delimiter, length: firstFlow }
  }
  return {
    layout: fourColumns,
    delimiter: undefined,
    length: titles,
    isAssumed: !rows.some(isFourColumnFlow) && !head.some((text) => addressesIn(text) >= 2)
  }
}

/** How the columns under a table's header are read. Of a header that is not understood, it gives as much as the names show. */
export const columnsIn = (
  lines: ReadonlyArray<Line>,
  format: FlowLogFormat | undefined,
  map: ColumnMap
): Array<LogColumn> => {
  const found = Either.getOrUndefined(attempt(() => findHeading(lines, format, map)))
  if (found?.header !== undefined) return describeColumns(found.header, found.layout)
  const [header] = lines
    .slice(0, mostPreambleLines + 1)
    .map(({ text }) => cellsIn(text))
    .filter((cells) => cells.length >= 3 && cells.length <= mostColumns && !cells.some(isValue))
    .toSorted((a, b) => b.length - a.length)
  if (header === undefined) return []
  const names = Either.getOrElse(
    attempt(() => reworded(header, map)),
    () => header
  )
  return describeColumns(header, { format: "csv", at: columnsByName(names.map(bare)), placeColumns: [] })
}
