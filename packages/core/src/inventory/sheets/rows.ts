import type { Paced } from "../../base/runtime/pacing.js"
import { columnLetters, type Row } from "../../base/sheets/Sheet.js"
import { isNoAddress } from "./address-cells.js"
import type { Coverage, Layout } from "./columns.js"
import { type Field, labelKeyOf } from "./fields.js"
import { noteAt, type NoteCause, type RowNote, type RowPlace } from "./model.js"
import { cleaned, folded, isPlaceholder } from "./text.js"

/** The rows of one sheet that lie under its header. */
export interface Table extends Layout {
  readonly file: string
  readonly sheet: string | null
  readonly headerRow: number
  readonly rows: ReadonlyArray<Row>
}

/** What one row says of a host. Blank cells are not in it. */
export interface HostRow extends RowPlace {
  readonly table: Table
  readonly values: Readonly<Partial<Record<Field, string>>>
  readonly addressCells: ReadonlyArray<{ readonly text: string; readonly covers: Coverage }>
  /** How many cells are not blank, in any column. */
  readonly filledCells: number
  /** Why the row's cells cannot be trusted. */
  readonly flaw: string | undefined
}

const leftOutBy = (field: Field, text: string): NoteCause | undefined => {
  if (field === "template") return /^(?:true|yes|1|wahr|vrai|verdadero)$/i.test(text) ? "template" : undefined
  if (field !== "status") return undefined
  if (/^(?:powered ?off|off|offline)$/i.test(text)) return "powered_off"
  return /^(?:retired|decommissioned|disposed)$/i.test(text) ? "retired" : undefined
}

/** A label may be called `-`, which only the org's labels can tell. Any number of hosts call themselves `localhost`. */
const isBlank = (field: Field, text: string): boolean => {
  if (field === "address" || field === "public_ip") return isNoAddress(text)
  if (field === "hostname" && /^localhost(?:\.localdomain)?$/i.test(text)) return true
  return labelKeyOf(field) === undefined && isPlaceholder(text)
}

const hostRowOf = (table: Table, { number, cells }: Row): readonly [HostRow, leftOut: NoteCause | undefined] => {
  const values: Partial<Record<Field, string>> = {}
  const addressCells: Array<HostRow["addressCells"][number]> = []
  let [read, headings] = [0, 0]
  let leftOut: NoteCause | undefined
  for (const [index, { heading, field, covers }] of table.columns.entries()) {
    const text = field === null ? "" : cleaned(cells[index] ?? "")
    if (field === null || text === "") continue
    read++
    if (text === heading) headings++
    leftOut ??= leftOutBy(field, text)
    if (isBlank(field, text) || field === "status" || field === "template") continue
    if (field === "address") addressCells.push({ text, covers })
    else values[field] = field === "hostname" ? text.replace(/(?<=\w)\.$/, "") : text
  }
  const first = values.id === undefined ? cleaned(cells.find((cell) => cell.trim()) ?? "") : ""
  const isRemark = /^#\s|^(?:grand |sub)?totals?(?:$|[\s:])/i.test(first) && read <= 2 && !addressCells.some(hasDots)
  const isHeader = read > 0 && headings === table.columns.filter(({ field }) => field !== null).length
  const extra = cells.findIndex((cell, index) => index >= table.columns.length && cell.trim() !== "")
  const flaw =
    extra < 0
      ? undefined
      : `It has a cell in column ${columnLetters(extra)}, past the header's last. A cell that holds the delimiter needs quotes`
  const filledCells = cells.filter((cell) => cell.trim()).length
  const row = { file: table.file, sheet: table.sheet, row: number, table, values, addressCells, filledCells, flaw }
  return [row, isRemark || isHeader ? "not_a_host" : leftOut]
}

const hasDots = ({ text }: { readonly text: string }): boolean => /[.:].*[.:]/.test(text.slice(0, 100))

/** The rows that are about hosts, and a note of each that is left out. */
export function* hostRowsOf(tables: ReadonlyArray<Table>): Paced<readonly [Array<HostRow>, Array<RowNote>]> {
  const kept: Array<HostRow> = []
  const notes: Array<RowNote> = []
  // The row of an interface need not say that its VM is a template, when the VM's own row does.
  const causes = new Map<string, NoteCause | null>()
  for (const table of tables.toSorted((a, b) => Number(a.isPerInterface) - Number(b.isPerInterface))) {
    for (const cells of table.rows) {
      const [row, own] = hostRowOf(table, cells)
      const name = folded(row.values.name ?? "")
      if (!table.isPerInterface && name !== "" && causes.get(name) !== null) causes.set(name, own ?? null)
      const cause = own ?? (table.isPerInterface ? causes.get(name) : null)
      if (cause) notes.push(noteAt(row, cause))
      else kept.push(row)
      yield
    }
  }
  return [kept, notes]
}
