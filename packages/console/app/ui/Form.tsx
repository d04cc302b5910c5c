import { type ReactNode, useMemo } from "react"
import { Form as AriaForm } from "react-aria-components"
import { causesByField, messageOf } from "../api/problems.js"
import type { Action } from "../api/queries.js"
import { Notice } from "./states.js"

export interface FormProps {
  readonly action: Action
  /** The names of its fields. A refusal that is about one of them shows at that field, and any other above them all. */
  readonly fields?: ReadonlyArray<string>
  readonly children?: ReactNode
}

/** The values live in the caller's state, so a refusal loses nothing. */
export const Form = ({ action: { error, isPending, mutate }, fields = [], children }: FormProps): ReactNode => {
  const names = fields.join()
  // A field drops its message once it is edited, for as long as this stays the same object.
  const causes = useMemo(() => causesByField(error, names.split(",")), [error, names])
  return (
    <AriaForm
      className="stack"
      validationErrors={causes}
      onSubmit={(event) => {
        event.preventDefault()
        // React passes the event on to a form that a dialog was opened from.
        event.stopPropagation()
        if (!isPending) mutate()
      }}
    >
      {error && Object.keys(causes).length === 0 && <Notice tone="bad">{messageOf(error)}</Notice>}
      {children}
    </AriaForm>
  )
}
