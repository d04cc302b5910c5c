import type { ClientPage } from "@firebreak/client"
import { ArrowDown, ArrowUp } from "lucide-react"
import type { ReactNode } from "react"
import { Button } from "./Button.js"
import { Checkbox } from "./fields.js"
import { formatNumber } from "./format.js"

export interface Column<A> {
  readonly name: string
  readonly cell: (row: A) => ReactNode
  /** For numbers, and for a row's buttons. */
  readonly align?: "end"
  readonly isNameHidden?: boolean
  /** The value of `sort` that orders by this column. A minus sign before it reverses the order. */
  readonly sortKey?: string
}

interface Selection<A> {
  /** It may hold rows of other pages. */
  readonly rows: ReadonlyArray<A>
  readonly onChange: (rows: Array<A>) => void
  /** The row's name, or null if it cannot be chosen. */
  readonly nameOf: (row: A) => string | null
}

interface Props<A> {
  readonly label: string
  readonly rows: ReadonlyArray<A>
  readonly keyOf: (row: A, index: number) => string | number
  /** False leaves a column out. */
  readonly columns: ReadonlyArray<Column<A> | false>
  readonly empty?: ReactNode
  readonly sort?: { readonly value: string; readonly onChange: (value: string) => void }
  readonly selection?: Selection<A> | undefined
}

const Head = <A,>({
  column: { name, align, isNameHidden, sortKey },
  sort
}: { readonly column: Column<A> } & Pick<Props<A>, "sort">): ReactNode => {
  const order = sort?.value === sortKey ? "ascending" : sort?.value === `-${sortKey}` ? "descending" : undefined
  const Arrow = order === "ascending" ? ArrowUp : ArrowDown
  return sort && sortKey !== undefined ? (
    <th scope="col" data-align={align} aria-sort={order}>
      <button type="button" onClick={() => sort.onChange(order === "ascending" ? `-${sortKey}` : sortKey)}>
        {name}
        {order && <Arrow aria-hidden />}
      </button>
    </th>
  ) : (
    <th scope="col" data-align={align}>
      <span className={isNameHidden ? "visually-hidden" : undefined}>{name}</span>
    </th>
  )
}

/** The server sorts, filters and pages, so this only shows rows. */
export const Table = <A,>({ label, rows, keyOf, columns: given, empty, sort, selection }: Props<A>): ReactNode => {
  const columns = given.filter((column) => column !== false)
  const chosen = new Set(selection?.rows.map(keyOf))
  const isChosen = (row: A): boolean => chosen.has(keyOf(row, 0))
  const choosable = rows.filter((row) => selection && selection.nameOf(row) !== null)
  const choose = (some: ReadonlyArray<A>) => (isOn: boolean) => {
    const keys = new Set(some.map(keyOf))
    const others = selection?.rows.filter((row) => !keys.has(keyOf(row, 0))) ?? []
    selection?.onChange(isOn ? [...others, ...some] : others)
  }
  if (rows.length === 0 && empty !== undefined) return <div className="table">{empty}</div>
  return (
    <div className="table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {choosable.length > 0 && (
              <th className="choice">
                <Checkbox
                  label="Select all on this page"
                  isLabelHidden
                  value={choosable.every(isChosen)}
                  onChange={choose(choosable)}
                />
              </th>
            )}
            {columns.map((column) => (
              <Head key={column.name} column={column} sort={sort} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf(row, index)} data-selected={isChosen(row) || undefined}>
              {choosable.length > 0 && (
                <td className="choice">
                  {choosable.includes(row) && (
                    <Checkbox
                      label={`Select ${selection?.nameOf(row)}`}
                      isLabelHidden
                      value={isChosen(row)}
                      onChange={choose([row])}
                    />
                  )}
                </td>
              )}
              {columns.map(({ name, align, cell }) => (
                <td key={name} data-align={align}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

interface PagerProps {
  readonly page: ClientPage<ReadonlyArray<unknown>>
  readonly cursor: string | undefined
  readonly onChange: (cursor: string | undefined) => void
}

/** A cursor leads only forward. The way back is the browser's own, since the cursor is in the URL. */
export const Pager = ({ page: { items, matched, next }, cursor, onChange }: PagerProps): ReactNode =>
  (cursor !== undefined || next !== undefined) && (
    <div className="row spread">
      <span className="muted">
        {formatNumber(items.length)} of {formatNumber(matched)}
      </span>
      <div className="row">
        <Button isDisabled={cursor === undefined} onPress={() => onChange(undefined)}>
          First page
        </Button>
        <Button isDisabled={next === undefined} onPress={() => onChange(next)}>
          Next page
        </Button>
      </div>
    </div>
  )
