// What the forms and summaries of several kinds have in common.
import type { ReactNode } from "react"
import { TextField } from "../../ui/fields.js"
import { formatNumber } from "../../ui/format.js"
import { required } from "./Editable.js"

export interface Naming {
  readonly name: string
  readonly description: string
}

export const blankNaming: Naming = { name: "", description: "" }
export const namingLabels = { name: "Name", description: "Description" }

export const namingOf = (record: { readonly name: string; readonly description: string | null }): Naming => ({
  name: record.name,
  description: record.description ?? ""
})

export const nameIn = ({ name }: Pick<Naming, "name">): string => required("name", name, "Give it a name.").trim()

export const namingBody = (values: Naming): { readonly name: string; readonly description: string | null } => ({
  name: nameIn(values),
  description: values.description || null
})

interface Props<V> {
  readonly values: V
  readonly set: (change: V) => void
}

export const NameField = ({ values, set }: Props<Pick<Naming, "name">>): ReactNode => (
  <TextField label="Name" name="name" autoFocus value={values.name} onChange={(name) => set({ name })} />
)

export const DescriptionField = ({ values, set }: Props<Pick<Naming, "description">>): ReactNode => (
  <TextField
    label="Description"
    name="description"
    rows={2}
    value={values.description}
    onChange={(description) => set({ description })}
  />
)

const [itemsInList, itemsInDialog] = [8, 2000]

/** The items of a record. Where there are too many to show, it says how many it leaves out. */
export const Some = <A,>({
  items,
  isWhole,
  none,
  children
}: {
  readonly items: ReadonlyArray<A>
  readonly isWhole: boolean | undefined
  readonly none?: string | undefined
  readonly children: (item: A) => ReactNode
}): ReactNode => {
  const shown = items.slice(0, isWhole ? itemsInDialog : itemsInList)
  return (
    <span className="sentence">
      {items.length === 0 && <span className="muted">{none}</span>}
      {shown.map((item, index) => (
        <span key={index}>{children(item)} </span>
      ))}
      {shown.length < items.length && (
        <span className="muted">and {formatNumber(items.length - shown.length)} more </span>
      )}
    </span>
  )
}
