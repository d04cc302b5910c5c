// CSV cannot say that a cell is text. A spreadsheet runs one that looks like a formula, and rewrites one that looks like
// a number or a date, unless an apostrophe stands before it. Text that has such an apostrophe of its own gets a second,
// so `fromText` always gives back what `asText` was given.

/** Some spreadsheets trim spaces first, and some end a cell at a semicolon, a tab or a line break whatever the quotes. */
const cellStart = String.raw`(^|[;\t\n]|\r(?!\n))`
const formula = String.raw`(?='*(?:"|[^\S\t\n\r])*[=+@\-＝＋＠－])`
const [unguarded, guarded] = [new RegExp(cellStart + formula, "gu"), new RegExp(`${cellStart}'${formula}`, "gu")]

/** Keeps a spreadsheet from running a cell, and leaves numbers and dates for it to read. */
export const withFormulaGuards = (text: string): string => text.replace(unguarded, "$1'")

export const withoutFormulaGuards = (cell: string): string => cell.replace(guarded, "$1")

/** Such as `007`, `1e5`, `1.10` and `3-4`, none of which a spreadsheet saves as it found it. */
const rewritten = /^'*(?:0\d+|\d{12,}|\d+e[+-]?\d+|\d+(?:[.,:/-]\d+){1,2}|true|false)$/i

export const asText = (text: string): string => (rewritten.test(text) ? `'${text}` : withFormulaGuards(text))

/** Other programs guard a cell by writing it as the formula `="007"`. */
export const fromText = (cell: string): string => {
  if (cell.startsWith('="')) return /^="([^"]*)"$/.exec(cell)?.[1] ?? cell
  if (!cell.includes("'")) return cell
  return cell.startsWith("'") && rewritten.test(cell) ? cell.slice(1) : withoutFormulaGuards(cell)
}
