import { Pencil, Trash2 } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useMay } from "../../api/caller.js"
import { Button } from "../../ui/Button.js"
import { DeleteDialog } from "./DeleteDialog.js"
import { isChangeable, isDeleted, type OfKind, type Stored } from "./Editable.js"
import { InForce, StateBadges } from "./pending.js"

export interface RowParts<R> {
  /** What stands before the summary. Without it, the name goes below. */
  readonly titleOf?: (record: R) => ReactNode
  /** What stands below the summary. */
  readonly More?: ((props: { readonly record: R }) => ReactNode) | undefined
  readonly onEdit: (record: R) => void
}

const Row = <R extends Stored, V extends object, B extends object>({
  kind,
  record,
  titleOf,
  More,
  onEdit
}: OfKind<R, V, B> & RowParts<R> & { readonly record: R }): ReactNode => {
  const [isDeleting, setDeleting] = useState(false)
  const [name, mayChange] = [kind.nameOf(record), isChangeable(kind, record, useMay())]
  return (
    <li data-off={record.enabled === false || isDeleted(record) || undefined}>
      {titleOf && (
        <div className="title">
          {titleOf(record)}
          {record.description && <p className="muted small">{record.description}</p>}
        </div>
      )}
      <div className="says">
        <kind.Summary record={record} />
        {!titleOf && <p className="muted small">{[name, record.description].filter(Boolean).join(" · ")}</p>}
        {More && <More record={record} />}
        <InForce kind={kind} record={record} />
      </div>
      <div className="row end">
        <StateBadges record={record} />
        {mayChange && (
          <span className="nowrap">
            <Button variant="quiet" icon={Pencil} aria-label={`Edit ${name}`} onPress={() => onEdit(record)} />
            {kind.mayDelete?.(record) !== false && (
              <Button variant="quiet" icon={Trash2} aria-label={`Delete ${name}`} onPress={() => setDeleting(true)} />
            )}
          </span>
        )}
      </div>
      {isDeleting && <DeleteDialog kind={kind} record={record} onClose={() => setDeleting(false)} />}
    </li>
  )
}

/** Records of one kind, each with what is pending on it and what the caller may do to it. */
export const Records = <R extends Stored, V extends object, B extends object>({
  label,
  records,
  ...parts
}: OfKind<R, V, B> & RowParts<R> & { readonly label: string; readonly records: ReadonlyArray<R> }): ReactNode => (
  <ul className="records" aria-label={label} data-titled={parts.titleOf !== undefined || undefined}>
    {records.map((record) => (
      <Row key={record.href} record={record} {...parts} />
    ))}
  </ul>
)
