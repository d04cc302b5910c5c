import type { ReactNode } from "react"
import { api, idOf } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { formatNumber } from "../ui/format.js"
import { Pill } from "../ui/marks.js"
import { fieldsOf, inWords } from "./event-words.js"

interface Named {
  readonly key?: string
  readonly value?: string
  readonly name?: string | null
  readonly hostname?: string | null
}

const readers = new Map<string, (input: { href: string; signal: AbortSignal }) => Promise<Named>>([
  ["labels", (input) => api.labels.get(input)],
  ["workloads", (input) => api.workloads.get(input)],
  ["services", (input) => api.services.get(input)],
  ["ip_lists", (input) => api.ipLists.get(input)],
  ["label_groups", (input) => api.labelGroups.get(input)],
  ["rule_sets", (input) => api.ruleSets.get(input)],
  ["virtual_services", (input) => api.virtualServices.get(input)],
  ["enforcement_boundaries", (input) => api.enforcementBoundaries.get(input)],
  ["auth_security_principals", (input) => api.authSecurityPrincipals.get(input)]
])

/** A record by its name of today. One that is gone, or that has no name, goes by its kind and number. */
const Reference = ({ href }: { readonly href: string }): ReactNode => {
  const collection = href.split("/").at(-2) ?? ""
  const read = readers.get(collection)
  const { data } = useRead(["name of", href], async ({ signal }) => (await read?.({ href, signal })) ?? null)
  if (data?.value !== undefined) return <Pill kind={data.key} text={data.value} />
  const kind = inWords(collection.replace(/ies$/, "y").replace(/s$/, ""))
  return <Pill kind={kind} text={data?.name || data?.hostname || idOf({ href })} />
}

const mostItems = 50

const isSet = (value: unknown): boolean => value !== null && !(Array.isArray(value) && value.length === 0)

/** Inside a value such as a rule, switches that are off and the store's own stamps would bury the rest. */
const isTelling = ([name, value]: readonly [string, unknown]): boolean =>
  isSet(value) && (value !== false || name === "enabled") && !/^(revision|(created|updated)_(at|by))$/.test(name)

/** Any value of an event, with names in the place of hrefs. */
export const EventValue = ({ value }: { readonly value: unknown }): ReactNode => {
  if (value === undefined || value === "" || !isSet(value)) return <span className="muted">none</span>
  if (typeof value === "boolean") return value ? "yes" : "no"
  if (typeof value !== "object") return <span>{String(value).replace(/^\/api\/v2(\/orgs\/\d+)?/, "")}</span>
  if (Array.isArray(value)) {
    return (
      <span className="pills">
        {value.slice(0, mostItems).map((item, index) => (
          <span key={index} className="event-item">
            <EventValue value={item} />
          </span>
        ))}
        {value.length > mostItems && <span className="muted">and {formatNumber(value.length - mostItems)} more</span>}
      </span>
    )
  }
  const { href, ...rest } = fieldsOf(value)
  const fields = Object.entries(rest).filter(isTelling)
  if (typeof href === "string" && fields.length === 0) return <Reference href={href} />
  return (
    <span className="event-fields" data-large={fields.length > 4 || undefined}>
      {fields.map(([name, field]) => (
        <span key={name}>
          {(fields.length > 1 || !("href" in fieldsOf(field))) && <span className="muted">{inWords(name)} </span>}
          <EventValue value={field} />
        </span>
      ))}
    </span>
  )
}
