import { type ReactNode, useState } from "react"
import { api } from "../api/client.js"
import { useAction } from "../api/queries.js"
import { Dialog, FormDialog } from "../ui/Dialog.js"
import { counted } from "../ui/format.js"
import { Empty } from "../ui/states.js"
import { toast } from "../ui/toasts.js"
import { Diff } from "./Diff.js"
import { Needs, useNeeds } from "./Needs.js"
import { areSame, changesTo, type Draft, mayRevert, type PendingObject, readDraft, subsetOf } from "./pending.js"

interface Props {
  readonly draft: Draft
  readonly objects: ReadonlyArray<PendingObject>
  readonly onClose: () => void
  readonly onDone: () => void
}

export const RevertDialog = ({ onClose, onDone, ...first }: Props): ReactNode => {
  const [draft, setDraft] = useState(first.draft)
  const [hrefs, setHrefs] = useState(new Set(first.objects.map(({ href }) => href)))
  const objects = draft.objects.filter(({ href }) => hrefs.has(href))
  const shown = changesTo(objects, draft)
  const { data: needs = [] } = useNeeds("revert", objects, draft.objects)
  const action = useAction(
    async () => {
      // A revert takes no digest, so the draft is read once more, lest somebody's newer edit be dropped unseen.
      const now = await readDraft({})
      if (!areSame(shown, changesTo(objects, now))) {
        setDraft(now)
        throw new Error("Nothing was reverted, because the draft has moved since you looked. This is how it stands now")
      }
      await api.provisioning.revert({ body: { change_subset: subsetOf(objects) } })
    },
    () => {
      toast(`Reverted ${counted(shown.length, "change")}.`)
      onDone()
    }
  )
  return shown.length === 0 ? (
    <Dialog title="Revert" onClose={onClose}>
      <Empty title="These changes are no longer pending." />
    </Dialog>
  ) : (
    <FormDialog
      title="Revert"
      isWide
      isDangerous
      isReady={needs.length === 0}
      onClose={onClose}
      action={action}
      submit={`Revert ${counted(shown.length, "change")}`}
    >
      <p className="muted">
        These edits are dropped from the draft, and cannot be brought back. The active policy stays as it is.
      </p>
      <Diff changes={shown} />
      {needs.length > 0 && (
        <Needs
          needs={needs}
          may={mayRevert}
          onAdd={(more) => setHrefs(new Set([...hrefs, ...more.map(({ href }) => href)]))}
        />
      )}
    </FormDialog>
  )
}
