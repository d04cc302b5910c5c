import { parse as parseCsv } from "csv-parse/browser/esm/sync"
import type { Cells } from "./dialects.js"

/** The mark that a line has most of outside quotes, or else a space. */
export const delimiterOf = (line: string): string => {
  const text = line.trim().replace(/"[^"]*"/g, "")
  const counts = ["\t", ",", ";", "|"].map((mark) => [mark, text.split(mark).length] as const)
  return counts.reduce<readonly [string, number]>((most, next) => (next[1] > most[1] ? next : most), [" ", 1])[0]
}

const wholeCell = /^\s*"([^"]*)"\s*$/

const parsed = (line: string, delimiter: string): Cells | undefined => {
  try {
    const isPadded = delimiter !== " " && delimiter !== "\t" && /^\s+"|"\s+$|[,;|]\s+"|"\s+[,;|]/.test(line)
    return parseCsv(line, { delimiter, trim: isPadded })[0]
  } catch {
    return undefined
  }
}

/** Several spaces part two cells as one does. This takes half the time of the built-in `split`, which leaves compiled code. */
const split = (line: string, delimiter: string): Array<string> => {
  const cells: Array<string> = []
  const keepsEmpty = delimiter !== " "
  for (let start = 0, end; start <= line.length; start = end + 1) {
    end = line.indexOf(delimiter, start)
    if (end < 0) end = line.length
    if (keepsEmpty || end > start) cells.push(line.slice(start, end))
  }
  return cells
}

/** The cells of one row, untrimmed. It is undefined if the quotes are wrong. */
export const cellsOf = (line: string, delimiter: string): Cells | undefined => {
  const cells = split(line, delimiter)
  if (!line.includes('"')) return cells
  // The parser takes fifty times as long as a split, so it gets only rows with a quote or a delimiter inside a cell.
  const unquoted = cells.map((cell) => wholeCell.exec(cell)?.[1] ?? cell)
  if (!unquoted.some((cell) => cell.includes('"'))) return unquoted
  return parsed(delimiter === " " ? cells.join(" ") : line, delimiter)
}

/** Whether a quote is still open at the end of the line. */
export const hasOddQuotes = (line: string): boolean => line.includes('"') && line.split('"').length % 2 === 0
