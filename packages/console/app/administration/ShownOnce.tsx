import type { ReactNode } from "react"
import { Button } from "../ui/Button.js"
import { Dialog } from "../ui/Dialog.js"
import { Copyable } from "../ui/marks.js"
import { Notice } from "../ui/states.js"

interface Props {
  readonly title: string
  readonly values: Readonly<Record<string, string>>
  readonly onClose: () => void
  readonly children: ReactNode
}

/** A secret of which the server keeps only a hash. */
export const ShownOnce = ({ title, values, onClose, children }: Props): ReactNode => (
  <Dialog title={title} onClose={onClose}>
    <p className="muted">{children}</p>
    {Object.entries(values).map(([name, text]) => (
      <div key={name} className="field">
        <span className="name">{name}</span>
        <Copyable what={`the ${name.toLowerCase()}`} text={text} />
      </div>
    ))}
    <Notice tone="warn">Copy it now. It is not shown again.</Notice>
    <div className="row end">
      <Button variant="primary" onPress={onClose}>
        Done
      </Button>
    </div>
  </Dialog>
)
