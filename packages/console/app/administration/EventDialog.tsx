import { ArrowRight } from "lucide-react"
import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { LinkButton } from "../ui/Button.js"
import { Dialog } from "../ui/Dialog.js"
import { formatMoment } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge } from "../ui/marks.js"
import { Facts } from "../ui/Page.js"
import { Loaded } from "../ui/states.js"
import { alarmOf, type AuditEvent, authorOf, changesOf, fieldsOf, inWords, type RecordChange } from "./event-words.js"
import { EventValue } from "./EventValue.js"

const listChanges = { created: "added", deleted: "removed", updated: "reordered" }

/** What a field was and is, or for a list what it gained and lost. */
const FieldChange = ({ type, change }: { readonly type: unknown; readonly change: unknown }): ReactNode => {
  const parts = fieldsOf(change)
  if (type === "create") return <EventValue value={parts["after"] ?? parts["created"]} />
  if (type === "delete") return <EventValue value={parts["before"] ?? parts["deleted"]} />
  return "after" in parts || "before" in parts ? (
    <span className="row">
      <EventValue value={parts["before"]} />
      <ArrowRight role="img" aria-label="became" className="muted" />
      <EventValue value={parts["after"]} />
    </span>
  ) : (
    Object.entries(listChanges).map(
      ([part, word]) =>
        part in parts && (
          <div key={part} className="event-list">
            <span className="muted">{word}</span> <EventValue value={parts[part]} />
          </div>
        )
    )
  )
}

const Part = ({
  title,
  facts
}: {
  readonly title: string
  readonly facts: ReadonlyArray<readonly [string, ReactNode]>
}): ReactNode => (
  <div className="event-part stack tight">
    <h3>{title}</h3>
    {facts.length > 0 && <Facts facts={Object.fromEntries(facts.map(([name, value]) => [inWords(name), value]))} />}
  </div>
)

const Change = ({ change: { kind, name, type, fields } }: { readonly change: RecordChange }): ReactNode => (
  <Part
    title={`${type === "create" ? "Created" : type === "delete" ? "Deleted" : "Changed"} ${kind}${name ? ` “${name}”` : ""}`}
    facts={Object.entries(fields).map(([field, change]) => [
      field,
      <FieldChange key={field} type={type} change={change} />
    ])}
  />
)

const Details = ({ event }: { readonly event: AuditEvent }): ReactNode => {
  const { action, event_type: type, notifications } = event
  const author = authorOf(event)
  return (
    <>
      <Facts
        facts={{
          When: formatMoment(event.timestamp),
          By: author.name,
          Outcome: <Badge {...(alarmOf(event) ?? { text: "Done", tone: "good" })} />,
          Request: action && (
            <>
              {action.api_method} <EventValue value={action.api_endpoint} />, answered {action.http_status_code}
            </>
          ),
          From: action?.src_ip && <span className="mono">{action.src_ip}</span>,
          "API key": action?.info && <span className="mono">api_{action.info.api_key_id}</span>,
          Errors: action?.errors !== undefined && <EventValue value={action.errors} />
        }}
      />
      <Gradually items={changesOf(event)} first={10}>
        {(shown) => shown.map((change, index) => <Change key={index} change={change} />)}
      </Gradually>
      <Gradually items={notifications} first={10}>
        {(shown) =>
          shown.map(({ uuid, notification_type, info }) => (
            <Part
              key={uuid}
              title={`Noted ${notification_type}`}
              facts={Object.entries(fieldsOf(info)).map(([name, value]) => [
                name,
                <EventValue key={name} value={value} />
              ])}
            />
          ))
        }
      </Gradually>
      <div className="row end">
        <LinkButton to="/administration/events" search={{ type }}>
          All of this type
        </LinkButton>
        <LinkButton to="/administration/events" search={{ by: author.filter }}>
          All by this author
        </LinkButton>
      </div>
    </>
  )
}

export const EventDialog = ({ id, onClose }: { readonly id: string; readonly onClose: () => void }): ReactNode => {
  const found = useRead(["event", id], ({ signal }) => api.events.get({ params: { id }, signal }))
  return (
    <Dialog title={found.data?.event_type ?? "Event"} isWide onClose={onClose}>
      <Loaded from={found}>{(event) => <Details event={event} />}</Loaded>
    </Dialog>
  )
}
