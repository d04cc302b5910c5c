import { Schema } from "effect"
import { OptionalText } from "../client/names.js"
import { acceptanceNumber } from "./accept.js"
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
  example: Schema.Struct({ source: End, destination: End }),
  acceptance: Schema.optional(Schema.Struct({ href: Schema.String, reason: OptionalText }))
})

const Changes = Schema.Struct({ flows: Schema.Number, num_groups: Schema.Number, groups: Schema.Array(Group) })

const Host = Schema.Struct({ name: Schema.String })

const Evidence = Schema.Struct({
  num_hosts: Schema.Number,
  num_with_none: Schema.Number,
  num_weak: Schema.Number,
  hosts: Schema.Array(
    Schema.Struct({
      workload: Host,
      strength: Schema.String,
      flows: Schema.Number,
      hours_observed: Schema.Number,
      num_gaps: Schema.Number,
      caveats: Schema.Array(Schema.Struct({ cause: Schema.String, reason: Schema.String }))
    })
  )
})

const WithheldRule = Schema.Struct({
  rule: Rule,
  needs: Schema.Array(Schema.String),
  num_hosts: Schema.Number,
  hosts: Schema.Array(Host)
})

export const Preview = Schema.Struct({
  outcome: Schema.Literal("pass", "break", "inconclusive"),
  judged_flows: Schema.Number,
  unjudged_flows: Schema.Number,
  already_blocked_flows: Schema.Number,
  displaced_flows: Schema.Number,
  evidence: Evidence,
  unanswered_regions: Schema.Array(Schema.String),
  newly_blocked: Changes,
  accepted: Changes,
  newly_potentially_blocked: Changes,
  newly_allowed: Changes,
  broken_assertions: Schema.Array(
    Schema.Struct({ name: Schema.String, counter_example: Schema.Struct({ summary: Schema.String }) })
  ),
  ransomware_coverage: Schema.NullOr(Schema.Struct({ before: Schema.Number, after: Schema.Number })),
  withheld_rules: Schema.Array(WithheldRule),
  idle_rules: Schema.Array(Schema.Struct({ rule: Rule, reason: Schema.String }))
})
export type Preview = typeof Preview.Type

const ruleText = ({ href, name }: typeof Rule.Type): string => {
  const [type = "", id] = href.split("/").slice(-2)
  if (type === "enforcement_boundaries") return `boundary "${name ?? id}"`
  return `${type === "deny_rules" ? "deny " : ""}rule ${id}${name === null ? "" : ` of "${name}"`}`
}

const because = ({ before, after, acceptance }: typeof Group.Type): string => {
  if (acceptance) return `acceptance ${acceptanceNumber(acceptance.href)}: ${acceptance.reason ?? "(out of scope)"}`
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

const evidenceSection = ({ num_hosts: count, hosts }: typeof Evidence.Type): Array<string> => {
  if (count === 0) return []
  const rows = hosts.map((host) => [
    host.workload.name,
    host.strength,
    ...[host.flows, host.hours_observed, host.num_gaps].map((figure) => figure.toLocaleString("en")),
    host.caveats.map(({ reason }) => `${reason}.`).join(" ")
  ])
  const rest = count > hosts.length ? `\n  and ${counted(count - hosts.length, "more host")}` : ""
  const header = ["HOST", "EVIDENCE", "FLOWS", "HOURS", "GAPS", "CAVEATS"]
  return [`The change tightens ${counted(count, "host")}:\n${table([header, ...rows])}${rest}`]
}

const withheldRow = ({ rule, needs, num_hosts: count, hosts }: typeof WithheldRule.Type): Array<string> => {
  const names = hosts.map(({ name }) => name).join(", ") || "hosts outside your scope"
  return [
    ruleText(rule),
    `needs ${needs.join(", ")}`,
    count > hosts.length ? `${names} and ${count - hosts.length} more` : names
  ]
}

export const previewReport = (preview: Preview): string => {
  const {
    judged_flows: judged,
    unjudged_flows: unjudged,
    already_blocked_flows: already,
    displaced_flows: displaced,
    ransomware_coverage: coverage
  } = preview
  return [
    ...section("Newly blocked", preview.newly_blocked),
    ...section("Newly blocked, and accepted", preview.accepted),
    ...section("Would be blocked under full enforcement", preview.newly_potentially_blocked),
    ...section("Newly allowed", preview.newly_allowed),
    ...listed(
      "Broken assertions",
      preview.broken_assertions.map(({ name, counter_example }) => [name, counter_example.summary])
    ),
    ...listed("Rules that do nothing on hosts that cannot carry them out", preview.withheld_rules.map(withheldRow)),
    ...listed(
      "Rules that can match nothing",
      preview.idle_rules.map(({ rule, reason }) => [ruleText(rule), reason])
    ),
    ...evidenceSection(preview.evidence),
    [
      `Judged ${counted(judged, "flow")}${unjudged === 0 ? "" : `, and could not judge ${unjudged.toLocaleString("en")}`}.`,
      ...(already === 0 ? [] : [`Left out ${counted(already, "flow")} that had been blocked already.`]),
      ...(displaced === 0
        ? []
        : [`Left out ${counted(displaced, "flow")} with an end whose address has passed to another workload.`]),
      ...(coverage === null
        ? []
        : [`The managed servers' ransomware coverage goes from ${coverage.before}% to ${coverage.after}%.`])
    ]
      .map(printable)
      .join(" ")
  ].join("\n\n")
}
