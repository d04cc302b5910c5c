import { Either } from "effect"
import { groupBy } from "../../base/runtime/groupBy.js"
import { sameData } from "../../base/runtime/sameData.js"
import { type Field, labelKeyOf } from "./fields.js"
import { areAlike, foldedName } from "./HostIndex.js"
import type { Host } from "./hosts.js"
import { placeText, problemAt, quoted, type RowProblem } from "./model.js"
import type { HostRow } from "./rows.js"
import { folded, isPlaceholder } from "./text.js"

const isCopy = (a: HostRow, b: HostRow): boolean =>
  a.flaw === b.flaw && sameData(a.values, b.values) && sameData(a.addressCells, b.addressCells)

/**
 * A sheet has one row for a host, unless it has one for each interface. A copy of a row is a problem, but the first
 * can still be imported. Where the rows differ, nobody can tell which is right, and none is given back.
 */
export const withoutRepeats = ({ rows }: Host, problems: Array<RowProblem>): ReadonlyArray<HostRow> => {
  if (rows.length === 1) return rows
  let isSound = true
  const kept = [...groupBy(rows, ({ table }) => table)].flatMap(([table, own]) => {
    if (table.isPerInterface) return own
    const [first = own[0], second, ...rest] = own.toSorted((a, b) => a.row - b.row)
    if (second === undefined) return own
    const areCopies = own.every((row) => isCopy(row, first))
    const report = (row: HostRow, other: HostRow): void => {
      const reason = areCopies
        ? `It repeats row ${other.row}`
        : `It is the same host as row ${other.row}, with other values`
      problems.push(problemAt(row, "repeated_row", reason))
    }
    if (!areCopies) report(first, second)
    for (const row of [second, ...rest]) report(row, first)
    isSound &&= areCopies
    return [first]
  })
  return isSound ? kept : []
}

const agree = (field: string, a: string, b: string): boolean => {
  if (field === "hostname" || field === "name") return areAlike(foldedName(a), foldedName(b))
  return field === "id" || field === "interface" || folded(a) === folded(b) || isPlaceholder(a) || isPlaceholder(b)
}

/** The values that a host's rows give between them. Of a name's two forms, that is the full one. */
export const joinedValues = (rows: ReadonlyArray<HostRow>): Either.Either<HostRow["values"], RowProblem> => {
  if (rows.length === 1) return Either.right(rows[0]?.values ?? {})
  const given = new Map<string, readonly [string, HostRow]>()
  for (const row of rows) {
    for (const [field, text = ""] of Object.entries(row.values)) {
      const [known, other] = given.get(field) ?? [text, row]
      if (!agree(field, known, text)) {
        const reason = `Its ${labelKeyOf(field) ?? field} is ${quoted(text)}, but ${quoted(known)} in ${placeText(other, row)}`
        return Either.left(problemAt(row, "repeated_row", reason))
      }
      const isBetter = other === row || isPlaceholder(known) || (text.length > known.length && !isPlaceholder(text))
      if (isBetter) given.set(field, [text, row])
    }
  }
  const values: Partial<Record<Field, string>> = Object.fromEntries([...given].map(([field, [text]]) => [field, text]))
  return Either.right(values)
}
