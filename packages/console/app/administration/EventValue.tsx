import type { ReactNode } from "react"
import { idOf } from "../api/client.js"
import { collectionOf, useNames } from "../policy/names.js"
import { formatNumber } from "../ui/format.js"
import { Pill } from "../ui/marks.js"
import { fieldsOf, inWords } from "./event-words.js"

const named = new Set([
  "labels",
  "workloads",
  "services",
  "ip_lists",
  "label_groups",
  "rule_sets",
  "virtual_services",
  "enforcement_boundaries",
  "auth_security_principals"
])

/** A record by its name of today. One that is gone, or that has no name, goes by its kind and number. */
const Reference = ({ href }: { readonly href: string }): ReactNode => {
  // The version that an event names may no longer be kept.
  const ref = { href: href.replace(/\/sec_policy\/\w+\//, "/sec_policy/draft/") }
  const collection = collectionOf(ref)
  const { nameOf, isLoading, error } = useNames(named.has(collection) ? [ref] : [])
  const kind = inWords(collection.replace(/ies$/, "y").replace(/s$/, ""))
  if (!named.has(collection) || isLoading || error) return <Pill kind={kind} text={idOf(ref)} />
  const { key, text, isDeleted } = nameOf(ref)
  return <Pill kind={(collection === "labels" && key) || kind} text={isDeleted ? `${idOf(ref)} ${text}` : text} />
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
