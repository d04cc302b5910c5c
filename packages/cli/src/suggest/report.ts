import { groupBy } from "@firebreak/core/internal"
import { Schema } from "effect"
import { counted, LabelList, labelText, printable, table } from "../analysis/text.js"
import { OptionalText } from "../client/names.js"

const Texts = Schema.Array(Schema.String)
const breadth = { sources: Schema.Number, destinations: Schema.Number, pairs: Schema.Number, ports: Schema.Number }
const sightings = { ...breadth, connections: Schema.Number, days: Schema.Number }
const NewObjects = Schema.Array(Schema.Struct({ name: Schema.String, entries: Texts }))

const Suggestion = Schema.Struct({
  id: Schema.String,
  is_recommended: Schema.Boolean,
  reasons: Schema.Array(Schema.Struct({ reason: Schema.String })),
  rule_set: Schema.NullOr(Schema.Struct({ href: OptionalText, name: Schema.String, scopes: Texts })),
  boundary_name: OptionalText,
  line: OptionalText,
  replaces: Schema.NullOr(Schema.Struct({ line: Schema.String })),
  new_ip_lists: NewObjects,
  evidence: Schema.NullOr(Schema.Struct(sightings)),
  opens: Schema.NullOr(Schema.Struct(breadth)),
  may_apply: Schema.Boolean
})
export type Suggestion = typeof Suggestion.Type

export const Report = Schema.Struct({
  num_days: Schema.Number,
  flows: Schema.Struct({
    allowed: Schema.Number,
    recommended: Schema.Number,
    for_review: Schema.Number,
    apart: Schema.Number
  }),
  num_recommended: Schema.Number,
  num_for_review: Schema.Number,
  suggestions: Schema.Array(Suggestion),
  num_apart: Schema.Number,
  apart: Schema.Array(
    Schema.Struct({
      reason: Schema.String,
      source: Schema.String,
      destination: Schema.String,
      services: Texts,
      ...sightings
    })
  ),
  num_unlabelled: Schema.Number,
  unlabelled: Schema.Array(
    Schema.Struct({ workload: Schema.Struct({ name: Schema.String }), missing_keys: Texts, proposed: LabelList })
  ),
  coverage: Schema.NullOr(Schema.Struct({ before: Schema.Number, after: Schema.Number, once_selective: Schema.Number }))
})
export type Report = typeof Report.Type

const number = (count: number): string => (count < 1e10 ? count.toLocaleString("en") : "billions of")

const more = (total: number, limit: number): Array<string> =>
  total > limit ? [`  and ${number(total - limit)} more. Raise --limit to see them`] : []

const firstFew = (items: ReadonlyArray<string>, most: number): string =>
  `${items.slice(0, most).join(" ")}${items.length > most ? " ..." : ""}`

const evidenceText = ({ evidence: seen, opens }: Suggestion): Array<string> => {
  if (seen === null) return []
  if (seen.connections === 0) return ["Nothing used it"]
  const use = `${counted(seen.connections, "connection")} on ${counted(seen.days, "day")}`
  const text = `Seen ${use}, from ${counted(seen.sources, "host")} to ${number(seen.destinations)}.`
  if (opens === null) return [text]
  const wider = [
    ...(opens.pairs > seen.pairs ? [`${number(opens.pairs)} pairs of hosts (${number(seen.pairs)} seen)`] : []),
    ...(opens.ports > seen.ports ? [`${number(opens.ports)} ports (${number(seen.ports)} seen)`] : [])
  ]
  return [`${text} Opens ${wider.join(" and ") || "nothing more"}.`]
}

const suggestionLines = (suggestion: Suggestion): Array<string> => {
  const { id, line, replaces, boundary_name: name } = suggestion
  const notes = [
    ...(replaces !== null && line !== null ? [`In the place of ${replaces.line}`] : []),
    ...evidenceText(suggestion),
    ...suggestion.new_ip_lists.map((list) => `New IP list "${list.name}": ${firstFew(list.entries, 8)}`),
    ...suggestion.reasons.map(({ reason }) => `! ${reason}`),
    ...(suggestion.may_apply ? [] : ["Your roles do not let you apply it"])
  ]
  const first = line === null ? `Remove ${replaces?.line}` : `${name === null ? "" : `"${name}" `}${line}`
  return [`    ${id}  ${first}`, ...notes.map((note) => `${" ".repeat(id.length + 8)}${note}`)].map(printable)
}

const headingOf = ({ rule_set: ruleSet }: Suggestion): string => {
  if (ruleSet === null) return "  Boundaries"
  const scopes = ruleSet.scopes.map((scope) => (scope.includes(":") ? scope : "all workloads")).join(" ")
  return printable(`  ${ruleSet.href === null ? "New ruleset" : "Ruleset"} "${ruleSet.name}", for ${scopes}`)
}

const section = (title: string, suggestions: ReadonlyArray<Suggestion>, limit: number): Array<string> => {
  if (suggestions.length === 0) return []
  const byRuleSet = [...groupBy(suggestions.slice(0, limit), headingOf)]
  const lines = byRuleSet.flatMap(([heading, some]) => [heading, ...some.flatMap(suggestionLines)])
  return [[`${title} (${number(suggestions.length)})`, ...lines, ...more(suggestions.length, limit)].join("\n")]
}

const listing = (
  title: string,
  total: number,
  rows: ReadonlyArray<ReadonlyArray<string>>,
  limit: number
): Array<string> =>
  total === 0
    ? []
    : [[`${title} (${number(total)})`, table(rows.slice(0, limit + 1)), ...more(total, limit)].join("\n")]

const summary = ({ num_days: days, flows }: Report): string => {
  const total = flows.allowed + flows.recommended + flows.for_review + flows.apart
  if (total === 0) return "No such traffic is recorded. Import flows, or let agents report for a while."
  const parts = `${number(flows.allowed)} allowed already, ${number(flows.recommended)} in recommended rules, ${number(flows.for_review)} for review and ${number(flows.apart)} set apart`
  const caution =
    days < 3 ? "\nWith fewer than three days, rare jobs are missed and monitoring may look like a scan." : ""
  return `${counted(total, "flow")} in ${counted(days, "day")} of traffic: ${parts}.${caution}`
}

export const suggestionReport = (report: Report, limit: number): string => {
  const { suggestions, coverage } = report
  const apart = report.apart.map((each) => [
    each.source,
    each.destination,
    each.ports > 4 ? counted(each.ports, "port") : each.services.join(" "),
    number(each.connections),
    each.reason
  ])
  const unlabelled = report.unlabelled.map(({ workload, missing_keys: keys, proposed }) => [
    workload.name,
    keys.join(),
    proposed.length === 0 ? "" : labelText(proposed)
  ])
  return [
    ...section(
      "Recommended",
      suggestions.filter((each) => each.is_recommended),
      limit
    ),
    ...section(
      "For review",
      suggestions.filter((each) => !each.is_recommended && each.replaces === null),
      limit
    ),
    ...section(
      "Could be narrowed",
      suggestions.filter((each) => each.replaces !== null),
      limit
    ),
    ...listing(
      "Set apart, with no rule",
      report.num_apart,
      [["FROM", "TO", "SERVICES", "CONNECTIONS", "WHY"], ...apart],
      limit
    ),
    ...listing(
      "Workloads that lack labels",
      report.num_unlabelled,
      [["WORKLOAD", "LACKS", "BEHAVES LIKE"], ...unlabelled],
      limit
    ),
    summary(report),
    ...(coverage === null
      ? []
      : [
          `Ransomware coverage is ${coverage.before}%. With the recommended it is ${coverage.after}%, and ${coverage.once_selective}% once every host is in selective enforcement.`
        ])
  ].join("\n\n")
}
