import { CircleCheck, Rocket, Undo2 } from "lucide-react"
import { type ReactNode, useState } from "react"
import { api, idOf } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Button, LinkButton } from "../ui/Button.js"
import { Checkbox } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { Card } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { useUrlState } from "../ui/url.js"
import { ChangesPage } from "./ChangesPage.js"
import { Diff } from "./Diff.js"
import { Needs, useNeeds } from "./Needs.js"
import {
  type Change,
  changesTo,
  type Draft,
  mayProvision,
  mayRevert,
  type PendingObject,
  readDraft,
  type Subset,
  subsetOf
} from "./pending.js"
import { Preview } from "./Preview.js"
import { RevertDialog } from "./RevertDialog.js"
import { ReviewDialog } from "./ReviewDialog.js"

/** What a dialog was opened for. It stays as it was then, whatever is read meanwhile. */
interface Task {
  readonly verb: "provision" | "revert"
  readonly draft: Draft
  readonly objects: ReadonlyArray<PendingObject>
  readonly subset: Subset | undefined
}

const keyOf = (object: PendingObject): string => `${object.collection}.${idOf(object)}`

const DraftPreview = ({ draft, subset }: Pick<Task, "draft" | "subset">): ReactNode => {
  const found = useRead(["draft preview", draft.digest, subset], ({ signal }) =>
    api.analysis.preview({ body: { change_subset: subset }, signal })
  )
  return (
    <Card title={subset ? "What the selected changes would do" : "What the draft would do"}>
      <Loaded from={found} waiting="Replaying recorded traffic…">
        {(preview) => <Preview preview={preview} />}
      </Loaded>
    </Card>
  )
}

const Pending = ({ draft, onStart }: { readonly draft: Draft; readonly onStart: (task: Task) => void }): ReactNode => {
  const [url, setUrl] = useUrlState<"only">()
  const { objects, changes } = draft
  const byHref = new Map(objects.map((object) => [object.href, object]))
  const keys = new Set(url.only?.split(","))
  const chosen = objects.filter((object) => keys.has(keyOf(object)))
  const choose = (some: ReadonlyArray<PendingObject>): void => setUrl({ only: some.map(keyOf).join() })
  const subset = chosen.length > 0 ? subsetOf(chosen) : undefined

  /** With none chosen, a button is for all that the caller may. */
  const targets = (may: typeof mayRevert): ReadonlyArray<PendingObject> =>
    subset ? (chosen.every(may) ? chosen : []) : objects.filter(may)
  const [toProvision, toRevert] = [targets(mayProvision), targets(mayRevert)]
  const howMany = ({ length }: ReadonlyArray<PendingObject>): string =>
    subset ? `${length} selected` : length === objects.length ? "all" : `${length} of ${objects.length}`
  const needs = useNeeds("commit", subset ? chosen : toProvision, objects)
  const start = (verb: Task["verb"], some: ReadonlyArray<PendingObject>) => () =>
    onStart({ verb, draft, objects: some, subset })

  const controls = ({ object, name }: Change): { start?: ReactNode; end?: ReactNode } => {
    const found = byHref.get(object?.href ?? "")
    if (found === undefined || !mayRevert(found) || objects.length === 1) return {}
    const toggle = (isOn: boolean): void => choose(isOn ? [...chosen, found] : chosen.filter((each) => each !== found))
    return {
      start: <Checkbox label={`Select ${name}`} isLabelHidden value={keys.has(keyOf(found))} onChange={toggle} />,
      end: <Button variant="quiet" icon={Undo2} aria-label={`Revert ${name}`} onPress={start("revert", [found])} />
    }
  }

  return (
    <>
      <div className="row spread">
        <h2>{counted(changes.length, "pending change")}</h2>
        <div className="row">
          {toRevert.length > 0 && (
            <Button icon={Undo2} onPress={start("revert", toRevert)}>
              Revert {howMany(toRevert)}
            </Button>
          )}
          {toProvision.length > 0 && (
            <Button
              variant="primary"
              icon={Rocket}
              isDisabled={Boolean(needs.data?.length)}
              onPress={start("provision", toProvision)}
            >
              Provision {howMany(toProvision)}
            </Button>
          )}
        </div>
      </div>
      {needs.data && needs.data.length > 0 && (
        <Needs needs={needs.data} may={mayRevert} onAdd={(more) => choose([...chosen, ...more])} />
      )}
      <Diff changes={changes} isLinked controls={controls} />
      <Loaded from={needs}>{({ length }) => length === 0 && <DraftPreview draft={draft} subset={subset} />}</Loaded>
    </>
  )
}

export default function PendingChanges(): ReactNode {
  const [, setUrl] = useUrlState<"only">()
  const [task, setTask] = useState<Task>()
  const found = useRead(["draft"], readDraft)
  const dialog = {
    onClose: () => setTask(undefined),
    onDone: () => {
      setTask(undefined)
      setUrl({ only: undefined })
    }
  }
  return (
    <ChangesPage
      lead={`Edits wait in the draft until they are provisioned.${found.data ? ` Hosts follow version ${found.data.active_version}.` : ""}`}
    >
      <Loaded from={found}>
        {(draft) =>
          draft.changes.length > 0 ? (
            <Pending draft={draft} onStart={setTask} />
          ) : (
            <div className="card">
              <Empty
                icon={CircleCheck}
                title="Nothing is pending."
                action={<LinkButton to="/policy">Go to the policy</LinkButton>}
              />
            </div>
          )
        }
      </Loaded>
      {task?.verb === "revert" && <RevertDialog draft={task.draft} objects={task.objects} {...dialog} />}
      {task?.verb === "provision" && (
        <ReviewDialog
          title="Provision"
          lead="Exactly these changes become a new version, and hosts follow it."
          whenUnchanged="There is nothing left to provision."
          submit={({ changes }) => `Provision ${counted(changes.length, "change")}`}
          call={(options) => api.changes.provision({ body: { ...options, change_subset: task.subset } })}
          expected={changesTo(task.objects, task.draft)}
          {...dialog}
        />
      )}
    </ChangesPage>
  )
}
