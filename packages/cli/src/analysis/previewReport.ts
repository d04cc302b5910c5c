import { Schema } from "effect"
import { OptionalText } from "../client/names.js"
import { counted, LabelList, labelText, portText, printable, table } from "./text.js"

const Rule = Schema.Struct({ href: Schema.String, name: OptionalText })
const Ruling = Schema.Struct({ rules: Schema.Array(Rule) })
const End = Schema.Struct({ address: OptionalText })

const Group = Schema.Struct({
  source_labels: Schema.NullOr(LabelList),
  destination_labels: Schema.NullOr(LabelList),
  proto: Schema.Number,
  port: Schema.NullOr(Schema.Number),
  connections: Schema.Number,
  last_seen: Schema.String,
  before: Ruling,
  after: Ruling,
  example: Schema.Struct({ source: End, destination: End })
})

const Changes = Schema.Struct({ flows: Schema.Number, num_groups: Schema.Number, groups: Schema.Array(Group) })

export const Preview = Schema.Struct({
  outcome: Schema.Literal("pass", "break", "inconclusive"),
  judged_flows: Schema.Number,
  unjudged_flows: Schema.Number,
  newly_blocked: Changes,
  newly_potentially_blocked: Changes,
  newly_allowed: Changes,
  broken_assertions: Schema.Array(
    Schema.Struct({ name: Schema.String, counter_example: Schema.Struct({ summary: Schema.String }) })
  ),
  ransomware_coverage: Schema.NullOr(Schema.Struct({ before: Schema.Number, after: Schema.Number })),
  idle_rules: Schema.Array(Schema.Struct({ rule: Rule, reason: Schema.String }))
})
export type Preview = typeof Preview.Type

const ruleText = ({ href, name }: typeof Rule.Type): string => {
  const [type = "", id] = href.split("/").slice(-2)
  if (type === "enforcement_boundaries") return `boundary "${name ?? id}"`
  return `${type === "deny_rules" ? "deny " : ""}rule ${id}${name === null ? "" : ` of "${name}"`}`
}

const because = ({ before, after }: typeof Group.Type): string => {
  if (after.rules.length > 0) return after.rules.map(ruleText).join(", ")
  return before.rules.length > 0 ? `no longer ${before.rules.map(ruleText).join(", ")}` : "no rule"
}

const endText = (labels: typeof LabelList.Type | null, { address }: typeof End.Type): string =>
  labels === null ? `addresses like ${address}` : labelText(labels)

const section = (title: string, { flows, num_groups: count, groups }: typeof Changes.Type): Array<string> => {
  if (flows === 0) return []
  const rows = groups.map((group) => [
    endText(group.source_labels, group.example.source),
    endText(group.destination_labels, group.example.destination),
    portText(group),
    group.connections.toLocaleString("en"),
    group.last_seen.slice(0, 16).replace("T", " "),
    because(group)
  ])
  const rest = count > groups.length ? `\n  and ${counted(count - groups.length, "more group")}` : ""
  const header = ["SOURCE", "DESTINATION", "PORT", "CONNECTIONS", "LAST SEEN (UTC)", "BECAUSE"]
  return [`${title}: ${counted(flows, "flow")}\n${table([header, ...rows])}${rest}`]
}

const listed = (title: string, rows: ReadonlyArray<ReadonlyArray<string>>): Array<string> =>
  rows.length === 0 ? [] : [`${title}:\n${table(rows)}`]

export const previewReport = (preview: Preview): string => {
  const { judged_flows: judged, unjudged_flows: unjudged, ransomware_coverage: coverage } = preview
  return [
    ...section("Newly blocked", preview.newly_blocked),
    ...section("Would be blocked under full enforcement", preview.newly_potentially_blocked),
    ...section("Newly allowed", preview.newly_allowed),
    ...listed(
      "Broken assertions",
      preview.broken_assertions.map(({ name, counter_example }) => [name, counter_example.summary])
    ),
    ...listed(
      "Rules that can match nothing",
      preview.idle_rules.map(({ rule, reason }) => [ruleText(rule), reason])
    ),
    [
      `Judged ${counted(judged, "flow")}${unjudged === 0 ? "" : `, and could not judge ${unjudged.toLocaleString("en")}`}.`,
      ...(coverage === null ? [] : [`Ransomware coverage goes from ${coverage.before}% to ${coverage.after}%.`])
    ]
      .map(printable)
      .join(" ")
  ].join("\n\n")
}
