// An event holds records of every kind and of earlier releases, so the API gives them no type.
import type { Reply } from "../api/client.js"
import type { Look } from "../ui/marks.js"

export type AuditEvent = Reply<"events", "get">
type Fields = Readonly<Record<string, unknown>>

export const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value !== null ? { ...value } : {})

const spellings: Readonly<Record<string, string>> = {
  rule_set: "ruleset",
  sec_rule: "rule",
  sec_policy: "policy version",
  ip_list: "IP list",
  api_key: "API key",
  src_ip: "source address",
  auth_security_principal: "role holder"
}

/** "enforcement mode" for `enforcement_mode`. */
export const inWords = (name: string): string =>
  (Object.hasOwn(spellings, name) && spellings[name]) || name.replaceAll("_", " ")

const nameIn = (record: unknown): string | undefined => {
  const { name, hostname, username, key, value, commit_message, description } = fieldsOf(record)
  const label = typeof value === "string" && `${String(key)}=${value}`
  return [name, hostname, username, label, commit_message, description].find(
    (text): text is string => typeof text === "string" && text !== ""
  )
}

export const authorOf = ({ created_by }: AuditEvent): { readonly name: string; readonly filter: string } => {
  const [kind = "system", author] = Object.entries(created_by)[0] ?? []
  return { name: nameIn(author) ?? (kind === "system" ? "System" : inWords(kind)), filter: author?.href ?? "system" }
}

export interface RecordChange {
  readonly kind: string
  readonly href: unknown
  readonly name: string | undefined
  readonly type: unknown
  readonly fields: Fields
}

export const changesOf = ({ resource_changes }: AuditEvent): Array<RecordChange> =>
  resource_changes.map(({ resource, changes, change_type: type }) => {
    const [kind = "record", record] = Object.entries(fieldsOf(resource))[0] ?? []
    return {
      kind: inWords(kind),
      href: fieldsOf(record)["href"],
      name: nameIn(record),
      type,
      fields: fieldsOf(changes)
    }
  })

/** Whom an event that changed nothing is about, such as the user of a refused login. */
export const subjectOf = ({ notifications }: AuditEvent): string | undefined =>
  notifications
    .flatMap(({ info }) => [info, ...Object.values(fieldsOf(info))])
    .map((part) => nameIn(part) ?? fieldsOf(part)["supplied_username"])
    .find((name) => typeof name === "string")

/** Null for the usual event, which went well. */
export const alarmOf = ({ status, severity }: AuditEvent): Look | null => {
  if (status === "failure") return { text: "Failed", tone: "bad" }
  if (severity === "info") return null
  return severity === "err" ? { text: "Error", tone: "bad" } : { text: "Warning", tone: "warn" }
}
