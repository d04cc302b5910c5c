import { X } from "lucide-react"
import { type ReactNode, useState } from "react"
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from "react-aria-components"
import { Button } from "./Button.js"
import { Form, type FormProps } from "./Form.js"

interface Props {
  readonly title: string
  /** Without it, the dialog cannot be left. */
  readonly onClose?: () => void
  readonly isWide?: boolean
  readonly children?: ReactNode
}

/**
 * It is open for as long as it is rendered. A click beside it does not close it, since that would lose what was typed.
 * Nor does Escape once something is typed, because that key also closes a field's list and is easily pressed twice.
 */
export const Dialog = ({ title, onClose, isWide, children }: Props): ReactNode => {
  const [isEdited, setEdited] = useState(false)
  return (
    <ModalOverlay className="overlay" isOpen onOpenChange={onClose} isKeyboardDismissDisabled={isEdited}>
      <Modal className="dialog" data-wide={isWide || undefined}>
        <AriaDialog className="stack" render={(props) => <section {...props} onChange={() => setEdited(true)} />}>
          <div className="row spread">
            <Heading slot="title">{title}</Heading>
            {onClose && <Button variant="quiet" icon={X} aria-label="Close" onPress={onClose} />}
          </div>
          {children}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  )
}

interface FormDialogProps extends Props, FormProps {
  readonly onClose: () => void
  /** The button's text, which says what will happen: "Quarantine 3 hosts". */
  readonly submit: string
  readonly isDangerous?: boolean
  readonly isReady?: boolean
}

/** A form or a confirmation. Close it in the action's `onDone`. */
export const FormDialog = ({
  action,
  fields,
  submit,
  isDangerous,
  isReady = true,
  children,
  ...dialog
}: FormDialogProps): ReactNode => (
  <Dialog {...dialog}>
    <Form action={action} fields={fields}>
      {children}
      <div className="row end">
        <Button onPress={dialog.onClose}>Cancel</Button>
        <Button
          type="submit"
          variant={isDangerous ? "danger" : "primary"}
          isDisabled={!isReady}
          isPending={action.isPending}
        >
          {submit}
        </Button>
      </div>
    </Form>
  </Dialog>
)
