import { type ReactNode, useState } from "react"
import { flushSync } from "react-dom"
import { api } from "../../api/client.js"
import { useAction } from "../../api/queries.js"
import { FormDialog } from "../../ui/Dialog.js"
import { Loaded, Notice } from "../../ui/states.js"
import { toast } from "../../ui/toasts.js"
import type { OfKind, Stored } from "./Editable.js"
import { ifUnchanged, Overtaken, reread } from "./saving.js"
import { UseList, useUses } from "./Uses.js"

interface Props<R> {
  readonly record: R
  readonly onClose: () => void
  /** In the place of `onClose`, once the record is deleted. */
  readonly onDeleted?: () => void
}

export const DeleteDialog = <R extends Stored, V extends object, B extends object>({
  kind,
  record: first,
  onClose,
  onDeleted = onClose
}: OfKind<R, V, B> & Props<R>): ReactNode => {
  // A read in the background must not put another record behind the button.
  const [record, setRecord] = useState(first)
  const uses = useUses(kind.usedAs, record.href)
  const isUnprovisioned = record.update_type === "create"
  const action = useAction(
    async () => {
      await ifUnchanged(kind, record, kind.routes(api).delete).catch(async (error: unknown) => {
        if (error instanceof Overtaken) setRecord((await reread(kind, record))[0])
        throw error
      })
      // All that is on the screen is about to be read again, and this record is no longer there to read.
      flushSync(onDeleted)
    },
    () => toast(kind.isImmediate || isUnprovisioned ? "Deleted." : "Deleted in the draft.")
  )
  return (
    <FormDialog
      title={`Delete ${kind.nameOf(record)}?`}
      submit={`Delete the ${kind.noun}`}
      isDangerous
      isReady={uses.data?.length === 0}
      action={action}
      onClose={onClose}
    >
      <div>
        <kind.Summary record={record} />
        {record.description && <p className="muted small">{record.description}</p>}
      </div>
      <Loaded from={uses}>
        {(found) =>
          found.length > 0 ? (
            <Notice tone="warn">
              It cannot be deleted while these use it:
              <UseList uses={found} hasLinks />
            </Notice>
          ) : (
            <p>
              {kind.usedAs !== undefined && (kind.isImmediate ? "Nothing uses it. " : "Nothing in the draft uses it. ")}
              {isUnprovisioned
                ? "It has never been provisioned, so no host is affected. It cannot be brought back."
                : `${kind.loss?.(record) ?? ""} ${
                    kind.isImmediate
                      ? "This takes effect at once, and cannot be undone."
                      : "Nothing changes on the hosts until the draft is provisioned."
                  }`}
            </p>
          )
        }
      </Loaded>
    </FormDialog>
  )
}
