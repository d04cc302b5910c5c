import type { ReactNode } from "react"
import { useAction } from "../api/queries.js"
import { FormDialog } from "../ui/Dialog.js"
import { toast } from "../ui/toasts.js"

interface Props {
  readonly title: string
  readonly submit: string
  readonly done: string
  readonly write: () => Promise<unknown>
  readonly onClose: () => void
  /** What it will affect. */
  readonly children: ReactNode
}

/** Asks before something is taken away. */
export const Confirm = ({ write, done, ...dialog }: Props): ReactNode => {
  const action = useAction(write, () => {
    toast(done)
    dialog.onClose()
  })
  return <FormDialog {...dialog} action={action} isDangerous />
}
