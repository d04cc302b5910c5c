import { FlowQuery } from "@firebreak/core/internal"
import { Either, Predicate, Record, SchemaAST } from "effect"
import { body, type Body } from "../operations/body.js"
import { invalidInput } from "../server/ApiError.js"
import { snakeCase } from "../wire/names.js"

// Clients spell a query in many ways. These functions bring each to the one form that core takes, and pass on
// whatever they do not recognise, for the schema to refuse.

type Json = Readonly<Record<string, unknown>>

const actorKeys = new Set([
  "label",
  "label_group",
  "workload",
  "ip_list",
  "ip_address",
  "actors",
  "fqdn",
  "transmission"
])
const queryKeys = new Set(SchemaAST.getPropertySignatures(FlowQuery.ast).map(({ name }) => snakeCase(String(name))))
export const requiredKeys = ["sources", "destinations", "services", "policy_decisions"]

const setAmong = (json: Json, keys: ReadonlySet<string>): Json =>
  Record.filter(json, (value, key) => keys.has(key) && value !== null && value !== "")

const eachOf = (json: unknown, f: (item: unknown) => unknown): unknown => (Array.isArray(json) ? json.map(f) : json)

const plainActor = (json: unknown): unknown => {
  if (!Predicate.isRecord(json)) return json
  const { label, ip_address: address, ...rest } = setAmong(json, actorKeys)
  const isGroup =
    Predicate.hasProperty(label, "href") && Predicate.isString(label.href) && label.href.includes("/label_groups/")
  return {
    ...rest,
    ...(label !== undefined && { [isGroup && !("label_group" in rest) ? "label_group" : "label"]: label }),
    ...(address !== undefined && { ip_address: Predicate.hasProperty(address, "value") ? address.value : address })
  }
}

/** A bare actor is a group of one. */
const plainGroup = (json: unknown): unknown => eachOf(Predicate.isRecord(json) ? [json] : json, plainActor)

const plainSide = (json: unknown): unknown =>
  Predicate.isRecord(json) ? Record.map(json, (groups) => eachOf(groups, plainGroup)) : json

/** pylo wraps the start in a list when it has none of its own. */
const plainDate = (json: unknown): unknown => (Array.isArray(json) && json.length === 1 ? json[0] : json)

const plainBoundary = (json: unknown): unknown => (json === "override_deny_rule" ? "blocked_by_override_deny" : json)

const plainForms: Readonly<Record<string, (json: unknown) => unknown>> = {
  sources: plainSide,
  destinations: plainSide,
  start_date: plainDate,
  end_date: plainDate,
  boundary_decisions: (json) => eachOf(json, plainBoundary)
}

/** The parts of a query that we know, as they were sent. */
export const knownParts = (json: Json): Json => Record.filter(json, (_, key) => queryKeys.has(key))

const strict = body(FlowQuery)

/** A traffic query. Clients send other keys beside it, such as `data_sources`, and those are dropped. */
export const searchBody: Body<FlowQuery> = {
  ast: FlowQuery.ast,
  required: requiredKeys,
  read: (json, place) => {
    if (!Predicate.isRecord(json)) return strict.read(json, place)
    const missing = requiredKeys.find((key) => json[key] === undefined)
    if (missing !== undefined) return Either.left(invalidInput(`${missing} is required`))
    return strict.read(
      Record.map(setAmong(json, queryKeys), (value, key) => plainForms[key]?.(value) ?? value),
      place
    )
  }
}
