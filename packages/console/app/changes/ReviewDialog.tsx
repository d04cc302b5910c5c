/**
 * How a provision and a rollback each become a version.
 *
 * 1. A dry run gives the changes, their preview and a digest. That answer is held, and never replaced in the background.
 * 2. The real call carries the digest, so the server does just what is on the screen, or nothing.
 * 3. If it does nothing, the newer answer takes the place of the held one, and has to be confirmed afresh.
 */
import { type ReactNode, useId, useState } from "react"
import { useMay } from "../api/caller.js"
import type { Body, Reply } from "../api/client.js"
import { statusOf } from "../api/problems.js"
import { useAction, useRead } from "../api/queries.js"
import { Dialog, FormDialog } from "../ui/Dialog.js"
import { Checkbox, TextField } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { Empty, Loaded, Notice } from "../ui/states.js"
import { toast } from "../ui/toasts.js"
import { Diff } from "./Diff.js"
import { areSame, type Change } from "./pending.js"
import { Preview } from "./Preview.js"

type Review = Reply<"changes", "provision">
type Cause = Review["obstacles"][number]["cause"]

interface Props {
  readonly title: string
  readonly lead: string
  readonly whenUnchanged: string
  readonly submit: (review: Review) => string
  readonly call: (options: Omit<Body<"changes", "rollback">, "version">) => Promise<Review>
  /** The changes as they were on the screen that led here. */
  readonly expected?: ReadonlyArray<Change>
  readonly onClose: () => void
  readonly onDone: () => void
}

/** The focus leaves the button, so that a second press of a key confirms nothing unread. */
const focus = (notice: HTMLElement | null): void => notice?.focus()

const Confirmation = ({ first, ...props }: Props & { readonly first: Review }): ReactNode => {
  const { title, lead, whenUnchanged, submit, call, expected = first.changes, onClose, onDone } = props
  const mayOverride = useMay()("write", "assertions")
  const [review, setReview] = useState(first)
  const [message, setMessage] = useState("")
  const [overridden, setOverridden] = useState<ReadonlyArray<Cause>>([])
  const action = useAction(
    () =>
      call({
        digest: review.digest,
        message: message.trim() || null,
        force: overridden.includes("blocks_flows") || overridden.includes("region_unanswered"),
        override_assertions: overridden.includes("breaks_assertions")
      })
        .then((answer) => (answer.outcome === "refused" ? call({ dry_run: true }) : answer))
        .catch((error: unknown) => (statusOf(error) === 409 ? call({ dry_run: true }) : Promise.reject(error))),
    (answer) => {
      if (answer.outcome === "applied") {
        toast(`Version ${answer.active_version} is active.`)
        return onDone()
      }
      setReview(answer)
      setOverridden([])
    }
  )
  const { changes, preview, obstacles, num_left_pending: left } = review
  if (review.outcome === "unchanged") {
    return (
      <Dialog title={title} onClose={onClose}>
        <Empty title={whenUnchanged} />
      </Dialog>
    )
  }
  const override = (cause: Cause, label: string): ReactNode =>
    obstacles.some((obstacle) => obstacle.cause === cause) &&
    (cause === "breaks_assertions" && !mayOverride ? (
      <Notice tone="warn">Only an owner may go against an assertion.</Notice>
    ) : (
      <Checkbox
        label={label}
        value={overridden.includes(cause)}
        onChange={(isOn) => setOverridden(isOn ? [...overridden, cause] : overridden.filter((each) => each !== cause))}
      />
    ))
  return (
    <FormDialog
      title={title}
      isWide
      onClose={onClose}
      action={action}
      fields={["message"]}
      submit={submit(review)}
      isDangerous={obstacles.length > 0}
      isReady={obstacles.every(({ cause }) => overridden.includes(cause))}
    >
      <p className="muted">
        {lead}
        {left > 0 && ` ${counted(left, "other change stays", "other changes stay")} in the draft.`}
      </p>
      <Diff changes={changes} />
      {preview && <Preview preview={preview} />}
      <TextField
        label="Message"
        name="message"
        hint="Why, for the history of versions."
        value={message}
        onChange={setMessage}
      />
      {override("blocks_flows", `Block ${counted(preview?.newly_blocked.flows ?? 0, "recorded flow")} all the same`)}
      {override("region_unanswered", "Go ahead without the flows of the regions that did not respond")}
      {override(
        "breaks_assertions",
        `Break ${counted(preview?.broken_assertions.length ?? 0, "assertion")} all the same`
      )}
      {review !== first
        ? action.isSuccess && (
            <div tabIndex={-1} ref={focus}>
              <Notice tone="bad">
                <strong>Nothing was changed, because the policy or its preview has moved since you looked.</strong>{" "}
                Above is how it stands now. Read it again.
              </Notice>
            </div>
          )
        : !areSame(expected, changes) && (
            <Notice tone="warn">
              <strong>The draft was edited after you opened the page.</strong> Above is how it stands now. Read it
              again.
            </Notice>
          )}
    </FormDialog>
  )
}

export const ReviewDialog = (props: Props): ReactNode => {
  const [first, setFirst] = useState<Review>()
  const dryRun = useRead(["review", useId()], () => props.call({ dry_run: true }), { enabled: first === undefined })
  if (first === undefined && dryRun.data) setFirst(dryRun.data)
  return first ? (
    <Confirmation {...props} first={first} />
  ) : (
    <Dialog title={props.title} isWide onClose={props.onClose}>
      <Loaded from={dryRun} waiting="Replaying recorded traffic…">
        {() => null}
      </Loaded>
    </Dialog>
  )
}
