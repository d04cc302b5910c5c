import type { ReactNode } from "react"
import { flushSync } from "react-dom"
import { useAction } from "../../api/queries.js"
import { FormDialog } from "../../ui/Dialog.js"
import { Loaded, Notice } from "../../ui/states.js"
import { toast } from "../../ui/toasts.js"
import type { OfKind, Stored } from "./Editable.js"
import { checkUnchanged } from "./saving.js"
import { UseList, useUses } from "./Uses.js"

interface Props<R> {
  readonly record: R
  readonly onClose: () => void
  /** In the place of `onClose`, once the record is deleted. */
  readonly onDeleted?: () => void
}

export const DeleteDialog = <R extends Stored, V extends object, B extends object>({
  kind,
  record,
  onClose,
  onDeleted = onClose
}: OfKind<R, V, B> & Props<R>): ReactNode => {
  const uses = useUses(kind.usedAs, record.href)
  const isUnprovisioned = record.update_type === "create"
  const action = useAction(
    async () => {
      await checkUnchanged(kind, record)
      await kind.routes().delete({ href: record.href })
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
