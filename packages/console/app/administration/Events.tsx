import type { ApiOperations } from "@firebreak/client"
import type { UseQueryResult } from "@tanstack/react-query"
import { Link } from "@tanstack/react-router"
import { ScrollText } from "lucide-react"
import type { ReactNode } from "react"
import { api, idOf } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { formatNumber } from "../ui/format.js"
import { Badge, Time } from "../ui/marks.js"
import { Empty, Loaded } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { useUrlState } from "../ui/url.js"
import { alarmOf, type AuditEvent, authorOf, changesOf, inWords, subjectOf } from "./event-words.js"
import { EventDialog } from "./EventDialog.js"
import "./events.css"

export type EventFilter = Omit<NonNullable<ApiOperations["events"]["list"]["query"]>, "before" | "max_results">

const pageSize = 25
const mostFields = 4

/** The page that the URL names, and one more event if older ones follow. */
export const useEvents = (filter: EventFilter): UseQueryResult<ReadonlyArray<AuditEvent>> => {
  const [{ before }] = useUrlState<"before">()
  const query = { ...filter, before, max_results: pageSize + 1 }
  return useRead(["events", query], ({ signal }) => api.events.list({ query, signal }), { keepsLast: true })
}

const About = ({ event, resource }: { readonly event: AuditEvent; readonly resource?: string }): ReactNode => {
  const changes = changesOf(event)
  const change = changes.find(({ href }) => href === resource) ?? changes[0]
  if (change === undefined) return subjectOf(event)
  const fields = change.type === "update" ? Object.keys(change.fields).map(inWords) : []
  return (
    <div className="event-about">
      {change.name ?? <span className="muted">{change.kind}</span>}
      {changes.length > 1 && <span className="muted"> and {formatNumber(changes.length - 1)} more</span>}
      {fields.length > 0 && (
        <div className="muted small">
          {fields.slice(0, mostFields).join(", ")}
          {fields.length > mostFields && ", …"}
        </div>
      )}
    </div>
  )
}

/**
 * The events that fit a filter, newest first. The history of one record is `<Events resource={href} />`, for a caller who
 * may read events. It keeps its page and the open event in the URL, as `before` and `event`.
 */
export const Events = (filter: EventFilter): ReactNode => {
  const [url, setUrl] = useUrlState<"before" | "event">()
  const found = useEvents(filter)
  const older = found.data?.[pageSize] && found.data[pageSize - 1]
  return (
    <>
      <Loaded from={found}>
        {(events) => (
          <Table
            label="Events"
            rows={events.slice(0, pageSize)}
            keyOf={({ href }) => href}
            empty={<Empty icon={ScrollText} title="There are no such events." />}
            columns={[
              { name: "When", cell: ({ timestamp }) => <Time at={timestamp} /> },
              {
                name: "Event",
                cell: (event) => {
                  const alarm = alarmOf(event)
                  return (
                    <span className="nowrap">
                      <Link to="." search={{ ...url, event: idOf(event) }} resetScroll={false}>
                        {event.event_type}
                      </Link>{" "}
                      {alarm && <Badge {...alarm} />}
                    </span>
                  )
                }
              },
              { name: "About", cell: (event) => <About event={event} resource={filter.resource} /> },
              { name: "By", cell: (event) => authorOf(event).name }
            ]}
          />
        )}
      </Loaded>
      {(older ?? url.before) && (
        <div className="row end">
          <Button isDisabled={url.before === undefined} onPress={() => setUrl({ before: undefined }, "step")}>
            Newest
          </Button>
          <Button isDisabled={!older} onPress={() => older && setUrl({ before: idOf(older) }, "step")}>
            Older
          </Button>
        </div>
      )}
      {url.event && <EventDialog id={url.event} onClose={() => setUrl({ event: undefined })} />}
    </>
  )
}
