import { type ReactNode, useMemo, useState } from "react"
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

/** The top of a long form is out of sight from its button. */
const reveal = (notice: HTMLElement | null): void => void notice?.scrollIntoView({ block: "nearest" })

/** The values live in the caller's state, so a refusal loses nothing. */
export const Form = ({ action: { error, isPending, mutate }, fields = [], children }: FormProps): ReactNode => {
  const names = fields.join()
  const causes = useMemo(() => causesByField(error, names.split(",")), [error, names])
  // A message goes with the first key that is typed in its field. If it went only when the field is left, the button below would move away under the click.
  const [edited, setEdited] = useState({ causes, left: causes })
  const left = edited.causes === causes ? edited.left : causes
  const edit = ({ target }: { readonly target: EventTarget }): void => {
    const name = "name" in target ? String(target.name) : ""
    if (Object.hasOwn(left, name))
      setEdited({ causes, left: Object.fromEntries(Object.entries(left).filter(([field]) => field !== name)) })
  }
  return (
    <AriaForm
      className="stack"
      validationErrors={left}
      render={(props) => <form {...props} onChange={edit} />}
      onSubmit={(event) => {
        event.preventDefault()
        // React passes the event on to a form that a dialog was opened from.
        event.stopPropagation()
        if (!isPending) mutate()
      }}
    >
      {error && Object.keys(causes).length === 0 && (
        <div ref={reveal}>
          <Notice tone="bad">{messageOf(error)}</Notice>
        </div>
      )}
      {children}
    </AriaForm>
  )
}
