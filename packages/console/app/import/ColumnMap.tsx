import { type ReactNode, useState } from "react"
import { Button } from "../ui/Button.js"
import { Select } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { oneOf } from "../ui/url.js"

export interface Mapping<F extends string> {
  readonly column: string
  readonly field: F
}

interface Props<F extends string> {
  /** How the server reads each column. `other` is something that no correction can name. */
  readonly columns: ReadonlyArray<{ readonly heading: string; readonly field: F | "other" }>
  /** The fields that a column can be read as, with `ignore`. */
  readonly options: Readonly<Record<F, string>>
  /** What the person has chosen. */
  readonly map: ReadonlyArray<Mapping<F>>
  readonly onChange: (map: ReadonlyArray<Mapping<F>>) => void
}

export const withMapping = <F extends string>(map: ReadonlyArray<Mapping<F>>, added: Mapping<F>): Array<Mapping<F>> => [
  ...map.filter(({ column }) => column !== added.column),
  added
]

/** An export may have a hundred columns, of which a few are read. */
const mostUnfolded = 16

/** Shows what each column is read as, and lets that be corrected. */
export const ColumnMap = <F extends string>({ columns: given, options, map, onChange }: Props<F>): ReactNode => {
  const [showsAll, setShowsAll] = useState(false)
  const chosenFor = (heading: string): F | undefined => map.find(({ column }) => column === heading)?.field
  const correct = (column: string, field: F | undefined): void => {
    if (field !== undefined) onChange(withMapping(map, { column, field }))
  }
  const columns = [
    ...given,
    ...map.flatMap(({ column, field }) =>
      given.some(({ heading }) => heading === column) ? [] : { heading: column, field }
    )
  ]
  const used = columns.filter(({ heading, field }) => field !== "ignore" || chosenFor(heading) !== undefined)
  const shown = showsAll || columns.length <= mostUnfolded ? columns : used
  return (
    <>
      <div className="column-map">
        {shown.map((column) => {
          const field = chosenFor(column.heading) ?? column.field
          return (
            <div key={columns.indexOf(column)} data-unread={field === "ignore" || undefined}>
              <Select<string>
                label={column.heading}
                options={field === "other" ? { other: "A further detail", ...options } : options}
                value={field}
                onChange={(chosen) => correct(column.heading, oneOf(options, chosen))}
              />
            </div>
          )
        })}
      </div>
      {(shown.length < columns.length || map.length > 0) && (
        <div className="row">
          {shown.length < columns.length && (
            <Button onPress={() => setShowsAll(true)}>
              Show {counted(columns.length - shown.length, "unread column")}
            </Button>
          )}
          {map.length > 0 && <Button onPress={() => onChange([])}>Undo my corrections</Button>}
        </div>
      )}
    </>
  )
}

/** The columns of several tables, each heading once, since a correction holds for them all. */
export const distinctColumns = <C extends { readonly heading: string; readonly field: string | null }>(
  tables: ReadonlyArray<{ readonly columns: ReadonlyArray<C> }>
): Array<C> => {
  const byHeading = new Map<string, C>()
  for (const column of tables.flatMap(({ columns }) => columns)) {
    if (!byHeading.get(column.heading)?.field) byHeading.set(column.heading, column)
  }
  return [...byHeading.values()]
}
