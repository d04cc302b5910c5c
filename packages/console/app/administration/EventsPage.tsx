import { X } from "lucide-react"
import { type ReactNode, useState } from "react"
import { Button } from "../ui/Button.js"
import { Select, TextField } from "../ui/fields.js"
import { Picker } from "../ui/Picker.js"
import { oneOf, useUrlState } from "../ui/url.js"
import { AdministrationPage, Only } from "./AdministrationPage.js"
import { authorOf } from "./event-words.js"
import { type EventFilter, Events, useEvents } from "./Events.js"

const severities = { info: "Information", warning: "Warning", err: "Error" }
const statuses = { success: "Succeeded", failure: "Failed" }

const usualTypes = [
  "sec_policy.create",
  "sec_policy.force",
  "sec_policy_pending.delete",
  "assertion.broken",
  "assertion.override",
  ...["rule_set", "sec_rule", "service", "ip_list", "label", "workload", "user", "permission", "api_key"].flatMap(
    (kind) => ["create", "update", "delete"].map((verb) => `${kind}.${verb}`)
  ),
  "workload.enforce",
  "workload.quarantine",
  "workload.release",
  "workloads.import",
  "agent.activate",
  "agent.deactivate",
  "user.authenticate",
  "user.login",
  "user.logout",
  "request.authentication_failed",
  "request.authorization_failed"
]

/** The API takes any whole type and lists none, so what is typed is offered too. */
const searchTypes = async (text: string): Promise<Array<string>> => {
  const typed = text.toLowerCase()
  return [...new Set([...usualTypes.filter((type) => type.includes(typed)), ...(typed ? [typed] : [])])]
}

/** A moment of a day in the browser's time zone. */
const momentOn = (day: string | undefined, time: string): string | undefined => {
  const moment = new Date(`${day}T${time}`)
  return Number.isNaN(moment.getTime()) ? undefined : moment.toISOString()
}

interface DayProps {
  readonly label: string
  readonly value: string | undefined
  readonly onChange: (day: string) => void
}

/** The URL follows a moment later, and a date's field would lose its half-typed year if it waited for that. */
const Day = ({ label, value = "", onChange }: DayProps): ReactNode => {
  const [typed, setTyped] = useState<string | null>(null)
  const type = (day: string): void => {
    setTyped(day)
    if (!day.startsWith("0")) onChange(day)
  }
  return <TextField label={label} type="date" value={typed ?? value} onChange={type} onBlur={() => setTyped(null)} />
}

const Search = (): ReactNode => {
  const [url, setUrl] = useUrlState<"type" | "severity" | "status" | "from" | "to" | "by" | "before">()
  const set = (change: typeof url): void => setUrl({ ...change, before: undefined })
  const [severity, status] = [oneOf(severities, url.severity), oneOf(statuses, url.status)]
  const filter: EventFilter = {
    // The server finds no events for a type that it does not have.
    event_type: url.type as EventFilter["event_type"],
    severity,
    status,
    created_by: url.by,
    "timestamp[gte]": momentOn(url.from, "00:00:00"),
    "timestamp[lte]": momentOn(url.to, "23:59:59.999")
  }
  const author = useEvents(filter)
    .data?.map(authorOf)
    .find((each) => each.filter === url.by)
  return (
    <AdministrationPage lead="Every change, sign-in and refusal, newest first.">
      <div className="filters">
        <Picker<string>
          label="Type"
          placeholder="Any type"
          value={url.type ? [url.type] : []}
          onChange={(types) => set({ type: types.at(-1) })}
          describe={(type) => ({ id: type, text: type })}
          search={searchTypes}
          searchKey={["event types"]}
        />
        <Select
          label="Severity"
          options={{ any: "Any", ...severities }}
          value={severity ?? "any"}
          onChange={(value) => set({ severity: oneOf(severities, value) })}
        />
        <Select
          label="Outcome"
          options={{ any: "Any", ...statuses }}
          value={status ?? "any"}
          onChange={(value) => set({ status: oneOf(statuses, value) })}
        />
        <Day label="First day" value={url.from} onChange={(from) => set({ from })} />
        <Day label="Last day" value={url.to} onChange={(to) => set({ to })} />
        {url.by && (
          <Button icon={X} onPress={() => set({ by: undefined })}>
            By {author?.name ?? "one author"}
          </Button>
        )}
      </div>
      <Events {...filter} />
    </AdministrationPage>
  )
}

export default function EventsPage(): ReactNode {
  return (
    <Only reads="events">
      <Search />
    </Only>
  )
}
