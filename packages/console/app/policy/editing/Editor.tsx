import { type ReactNode, useId, useState } from "react"
import { useMay } from "../../api/caller.js"
import { api } from "../../api/client.js"
import { useAction, useRead } from "../../api/queries.js"
import { Dialog, FormDialog } from "../../ui/Dialog.js"
import { Loaded, Notice } from "../../ui/states.js"
import { toast } from "../../ui/toasts.js"
import { type Address, isChangeable, type OfKind, type Stored } from "./Editable.js"
import { InForce, StateBadges } from "./pending.js"
import { changedFields, only, Overtaken, reread, save } from "./saving.js"
import { UseList, useUses } from "./Uses.js"

interface Exits {
  readonly onClose: () => void
  /** In the place of `onClose`, once a new record is stored. */
  readonly onCreated?: ((href: string) => void) | undefined
}

const Whole = <R extends Stored, V extends object, B extends object>({
  kind,
  record
}: OfKind<R, V, B> & { readonly record: R }): ReactNode => (
  <div className="stack tight whole">
    <div className="row">
      <strong>{kind.nameOf(record)}</strong>
      <StateBadges record={record} />
    </div>
    {record.description && <p className="muted">{record.description}</p>}
    <div>
      <kind.Summary record={record} isWhole />
    </div>
  </div>
)

const EditDialog = <R extends Stored, V extends object, B extends object>({
  kind,
  record,
  onClose,
  onCreated
}: OfKind<R, V, B> & Exits & { readonly record: R | undefined }): ReactNode => {
  const [base, setBase] = useState(record)
  const [values, setValues] = useState(() => (record === undefined ? kind.blank : kind.valuesOf(record)))
  /** Once somebody else has changed the record: the fields that both changed. */
  const [clashes, setClashes] = useState<ReadonlyArray<string>>()
  const { data: uses = [] } = useUses(kind.usedAs, record?.href)

  /** Takes their change into the form, in every field that was not edited here. */
  const catchUp = async (former: R): Promise<void> => {
    const [latest] = await reread(kind, former)
    const [before, theirs] = [kind.valuesOf(former), kind.valuesOf(latest)]
    const edited = changedFields(before, values)
    setBase(latest)
    setValues((now) => ({ ...theirs, ...only(now, changedFields(before, now)) }))
    setClashes(changedFields(before, theirs).flatMap((name) => (edited.includes(name) ? kind.labels[name] : [])))
  }

  const action = useAction(
    () =>
      save(kind, base, values).catch(async (error: unknown) => {
        if (error instanceof Overtaken && base !== undefined) await catchUp(base)
        throw error
      }),
    (href) => {
      toast(kind.isImmediate ? "Saved." : "Saved in the draft.")
      if (base === undefined && onCreated !== undefined) onCreated(href)
      else onClose()
    }
  )
  const set = (change: Partial<V>): void => {
    // The refusal was about the former values, and a pick would not take its message away.
    if (action.isError) action.reset()
    setValues((now) => ({ ...now, ...change }))
  }

  return (
    <FormDialog
      title={`${base === undefined ? "New" : "Edit"} ${kind.noun}`}
      submit={kind.isImmediate ? "Save" : "Save to the draft"}
      isWide={kind.isWide}
      action={action}
      fields={Object.keys(kind.labels)}
      onClose={onClose}
    >
      {clashes !== undefined && base !== undefined && (
        <Notice tone="warn">
          <div className="stack tight">
            <p>While you were editing, it became this:</p>
            <Whole kind={kind} record={base} />
            <p>
              {clashes.length === 0
                ? "The form now holds that change beside yours."
                : `You both changed ${clashes.map((label) => `“${label}”`).join(" and ")}. The form holds yours, and saving replaces theirs.`}
            </p>
          </div>
        </Notice>
      )}
      <kind.Fields values={values} set={set} record={base} />
      {uses.length > 0 && (
        <div className="muted small">
          A change here is also one to what uses it:
          <UseList uses={uses} />
        </div>
      )}
    </FormDialog>
  )
}

const Opened = <R extends Stored, V extends object, B extends object>({
  kind,
  record,
  onClose
}: OfKind<R, V, B> & Exits & { readonly record: R }): ReactNode => {
  const may = useMay()
  // A form stays open with what was typed, whatever becomes of the record.
  const [isEditing] = useState(isChangeable(kind, record, may))
  return isEditing ? (
    <EditDialog kind={kind} record={record} onClose={onClose} />
  ) : (
    <Dialog title={`About this ${kind.noun}`} isWide={kind.isWide} onClose={onClose}>
      <Whole kind={kind} record={record} />
      <InForce kind={kind} record={record} isWhole />
    </Dialog>
  )
}

const Existing = <R extends Stored, V extends object, B extends object>({
  kind,
  address,
  onClose
}: OfKind<R, V, B> & Exits & { readonly address: Address }): ReactNode => {
  // The key is this dialog's own, so that a form never starts from a cached copy.
  const found = useRead(["opened", useId()], ({ signal }) => kind.routes(api).get({ ...address, signal }))
  if (found.data !== undefined) return <Opened kind={kind} record={found.data} onClose={onClose} />
  return found.error === null ? (
    <span className="visually-hidden" role="status" aria-busy>
      Loading…
    </span>
  ) : (
    <Dialog title={`This ${kind.noun} cannot be opened`} onClose={onClose}>
      <Loaded from={found}>{() => null}</Loaded>
    </Dialog>
  )
}

/** The form of a record, or of a new one. Somebody who may not change the record reads it whole instead. */
export const Editor = <R extends Stored, V extends object, B extends object>({
  address,
  ...props
}: OfKind<R, V, B> & Exits & { readonly address: Address | "new" }): ReactNode => {
  const may = useMay()
  if (address !== "new") return <Existing key={JSON.stringify(address)} address={address} {...props} />
  return props.kind.mayCreate(may) && <EditDialog record={undefined} {...props} />
}
