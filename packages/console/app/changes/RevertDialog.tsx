import { type ReactNode, useState } from "react"
import { api } from "../api/client.js"
import { statusOf } from "../api/problems.js"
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

const mostTries = 3

/** False if the draft is no longer this one, and then nothing is dropped. */
const revert = (objects: ReadonlyArray<PendingObject>, { digest }: Draft): Promise<boolean> =>
  api.provisioning.revert({ body: { change_subset: subsetOf(objects), diff_digest: digest ?? "" } }).then(
    () => true,
    (error: unknown) => (statusOf(error) === 409 ? false : Promise.reject(error))
  )

export const RevertDialog = ({ onClose, onDone, ...first }: Props): ReactNode => {
  const [draft, setDraft] = useState(first.draft)
  const [hrefs, setHrefs] = useState(new Set(first.objects.map(({ href }) => href)))
  const objects = draft.objects.filter(({ href }) => hrefs.has(href))
  const shown = changesTo(objects, draft)
  const { data: needs = [] } = useNeeds("revert", objects, draft.objects)
  const action = useAction(
    async () => {
      // The digest is of the whole draft. An edit to some other object is no reason to ask again.
      let seen = draft
      for (let tries = 0; tries < mostTries; tries++) {
        if (await revert(objects, seen)) return
        seen = await readDraft({})
        if (!areSame(shown, changesTo(objects, seen))) break
      }
      setDraft(seen)
      throw new Error("Nothing was reverted, because the draft has moved since you looked. This is how it stands now")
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
