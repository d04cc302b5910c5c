import { FlowQuery, type Paced } from "@firebreak/core/internal"
import { Either, Predicate, Record, SchemaAST } from "effect"
import { body, type Body } from "../operations/body.js"
import { invalidInput } from "../server/ApiError.js"
import { snakeCase } from "../wire/names.js"
import { unknownAmong } from "../wire/nearest.js"

// Clients spell a query in many ways. These functions bring each to the one form that core takes, and pass on
// whatever they do not recognise, for the schema to refuse.

type Json = Readonly<Record<string, unknown>>

const queryKeys = SchemaAST.getPropertySignatures(FlowQuery.ast).map(({ name }) => snakeCase(String(name)))

/** These select no flows. Only a queued query keeps its name, and a flow's repeats are always merged across days. */
const otherKeys = ["query_name", "aggregate_flows_across_days"]

export const requiredKeys = ["sources", "destinations", "services", "policy_decisions"]

const withoutUnset = (json: Json): Json => Record.filter(json, (value) => value !== null && value !== "")

const eachOf = (json: unknown, f: (item: unknown) => unknown): unknown => (Array.isArray(json) ? json.map(f) : json)

/** A `type` beside a label only repeats the label's key. */
const plainActor = (json: unknown): unknown => {
  if (!Predicate.isRecord(json)) return json
  const { label, ip_address: address, type: _labelKey, ...rest } = withoutUnset(json)
  const isGroup =
    Predicate.hasProperty(label, "href") && Predicate.isString(label.href) && label.href.includes("/label_groups/")
  return {
    ...rest,
    ...(label !== undefined && { [isGroup && !("label_group" in rest) ? "label_group" : "label"]: label }),
    ...(address !== undefined && { ip_address: Predicate.hasProperty(address, "value") ? address.value : address })
  }
}

function* plainSide(json: unknown): Paced<unknown> {
  if (!Predicate.isRecord(json)) return json
  const side = { ...json }
  for (const name of ["include", "exclude"]) {
    const groups = side[name]
    if (!Array.isArray(groups)) continue
    const plain: Array<unknown> = []
    for (const group of groups) {
      // A bare actor is a group of one.
      plain.push(eachOf(Predicate.isRecord(group) ? [group] : group, plainActor))
      yield
    }
    side[name] = plain
  }
  return side
}

/** pylo wraps the start in a list when it has none of its own. */
const plainDate = (json: unknown): unknown => (Array.isArray(json) && json.length === 1 ? json[0] : json)

const plainBoundary = (json: unknown): unknown => (json === "override_deny_rule" ? "blocked_by_override_deny" : json)

const plainForms: Readonly<Record<string, (json: unknown) => unknown>> = {
  start_date: plainDate,
  end_date: plainDate,
  boundary_decisions: (json) => eachOf(json, plainBoundary)
}

/** The parts of a query that select flows, as they were sent. */
export const selectingParts = (json: Json): Json => Record.filter(json, (_, key) => queryKeys.includes(key))

const strict = body(FlowQuery)

export const searchBody: Body<FlowQuery> = {
  ast: FlowQuery.ast,
  required: requiredKeys,
  *read(json, place) {
    if (!Predicate.isRecord(json)) return yield* strict.read(json, place)
    const unknown = unknownAmong(Object.keys(json), [...queryKeys, ...otherKeys], "a field of a traffic query")
    if (unknown !== undefined) return Either.left(unknown)
    const missing = requiredKeys.find((key) => json[key] === undefined)
    if (missing !== undefined) return Either.left(invalidInput(`${missing} is required`))
    const query = Record.map(withoutUnset(selectingParts(json)), (value, key) => plainForms[key]?.(value) ?? value)
    for (const side of ["sources", "destinations"]) if (side in query) query[side] = yield* plainSide(query[side])
    return yield* strict.read(query, place)
  }
}
