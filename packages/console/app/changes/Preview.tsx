import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { missingRegions } from "../traffic/MissingRegions.js"
import { counted, formatNumber, formatPercent, formatPorts } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, Labels, type Look, Time, verdicts, WorkloadLink } from "../ui/marks.js"
import { Notice } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"
import "./changes.css"

export type PreviewResult = Reply<"analysis", "preview">
type Flows = PreviewResult["newly_blocked"]
type Group = Flows["groups"][number]
type Rule = Group["after"]["rules"][number]

interface Props {
  readonly preview: PreviewResult
}

const Outcome = ({
  preview: { outcome, newly_blocked, broken_assertions, evidence, unanswered_regions }
}: Props): ReactNode => {
  if (outcome === "pass") {
    return (
      <Notice tone="good">
        <strong>Nothing recorded would break.</strong>
      </Notice>
    )
  }
  if (outcome === "inconclusive") {
    return (
      <Notice tone="warn">
        <strong>The preview is inconclusive.</strong>{" "}
        {unanswered_regions.length > 0
          ? missingRegions(unanswered_regions)
          : evidence.num_with_none > 0
            ? `Nothing recorded shows what ${counted(evidence.num_with_none, "host")} would lose.`
            : "No recorded flow could be judged."}
      </Notice>
    )
  }
  const harms = [
    newly_blocked.flows > 0 && `block ${counted(newly_blocked.flows, "recorded flow")}`,
    broken_assertions.length > 0 && `break ${counted(broken_assertions.length, "assertion")}`
  ]
  return (
    <Notice tone="bad">
      <strong>This would {harms.filter(Boolean).join(" and ")}.</strong>
    </Notice>
  )
}

interface ListProps<A> {
  readonly title: string
  readonly mark?: ReactNode
  readonly rows: ReadonlyArray<A>
  /** How many there are, where the server lists only some. */
  readonly total?: number
  readonly columns: ReadonlyArray<Column<A> | false>
}

const List = <A,>({ title, mark, rows, total = rows.length, columns }: ListProps<A>): ReactNode =>
  total > 0 && (
    <div className="stack tight">
      <div className="row">
        <h3>{title}</h3>
        {mark}
      </div>
      <Gradually items={rows} first={5}>
        {(shown) => <Table label={title} rows={shown} keyOf={(_, index) => index} columns={columns} />}
      </Gradually>
      {total > rows.length && (
        <p className="muted small">The preview leaves out {formatNumber(total - rows.length)} more.</p>
      )}
    </div>
  )

const ruleText = ({ href, name }: Rule): string => {
  if (href.includes("/enforcement_boundaries/")) return name === null ? "a boundary" : `the boundary “${name}”`
  const kind = href.includes("/deny_rules/") ? "a deny rule" : "a rule"
  return `${kind} of ${name === null ? "another ruleset" : `“${name}”`}`
}

const rulesText = (rules: ReadonlyArray<Rule>): string => [...new Set(rules.map(ruleText))].join(", ")

const because = ({ before, after, acceptance }: Group): string => {
  if (acceptance) return `Accepted${acceptance.reason === null ? "" : `: ${acceptance.reason}`}`
  if (after.rules.length > 0) return `Matches ${rulesText(after.rules)}`
  return before.rules.length > 0 ? `No longer matches ${rulesText(before.rules)}` : "No rule allows it"
}

const End = ({
  labels,
  example: { workload, address }
}: {
  readonly labels: Group["source_labels"]
  readonly example: Group["example"]["source"]
}): ReactNode => (
  <>
    {labels === null ? "Addresses" : <Labels labels={labels} />}
    {(workload ?? address) && (
      <div className="muted small nowrap">
        such as {workload ? <WorkloadLink workload={workload} /> : <span className="mono">{address}</span>}
      </div>
    )}
  </>
)

const groupColumns: ReadonlyArray<Column<Group>> = [
  { name: "Source", cell: (group) => <End labels={group.source_labels} example={group.example.source} /> },
  {
    name: "Destination",
    cell: (group) => <End labels={group.destination_labels} example={group.example.destination} />
  },
  { name: "Port", cell: (group) => <span className="mono">{formatPorts(group)}</span> },
  { name: "Connections", align: "end", cell: ({ connections }) => formatNumber(connections) },
  { name: "Last seen", cell: ({ last_seen }) => <Time at={last_seen} /> },
  { name: "Why", cell: (group) => <div className="preview-reason">{because(group)}</div> }
]

const FlowList = ({
  title,
  look,
  of: { flows, groups, num_groups }
}: {
  readonly title: string
  readonly look: Look
  readonly of: Flows
}): ReactNode => (
  <List
    title={title}
    mark={<Badge {...look} text={counted(flows, "flow")} />}
    rows={groups}
    total={num_groups}
    columns={groupColumns}
  />
)

const strengths = {
  none: { text: "None", tone: "bad" },
  weak: { text: "Weak", tone: "warn" },
  good: { text: "Good", tone: "good" }
} satisfies Record<string, Look>

const Evidence = ({ preview: { evidence } }: Props): ReactNode => (
  <List
    title="Hosts that get stricter"
    mark={<Badge tone="neutral" text={counted(evidence.num_hosts, "host")} />}
    rows={evidence.hosts}
    total={evidence.num_hosts}
    columns={[
      {
        name: "Host",
        cell: ({ workload }) => (
          <span className="nowrap">
            <WorkloadLink workload={workload} />
          </span>
        )
      },
      { name: "Evidence", cell: ({ strength }) => <Badge {...strengths[strength]} /> },
      { name: "Flows", align: "end", cell: ({ flows }) => formatNumber(flows) },
      {
        name: "Hours observed",
        align: "end",
        cell: ({ hours_observed }) => formatNumber(hours_observed < 10 ? hours_observed : Math.floor(hours_observed))
      },
      evidence.hosts.some(({ caveats }) => caveats.length > 0) && {
        name: "Caveats",
        cell: ({ caveats }) => (
          <div className="preview-reason">{caveats.map(({ reason }) => `${reason}.`).join(" ")}</div>
        )
      }
    ]}
  />
)

const hostsText = ({ hosts, num_hosts }: PreviewResult["withheld_rules"][number]): string => {
  const names = hosts.map(({ name }) => name).join(", ")
  if (names === "") return `${counted(num_hosts, "host")} outside your scope`
  return num_hosts > hosts.length ? `${names} and ${formatNumber(num_hosts - hosts.length)} more` : names
}

const ruleColumn = {
  name: "Rule",
  cell: ({ rule }: { readonly rule: Rule }) => ruleText(rule).replace(/^./, (first) => first.toUpperCase())
}

const Basis = ({ preview }: Props): ReactNode => {
  const { unjudged_flows: unjudged, already_blocked_flows: already, displaced_flows: displaced } = preview
  const coverage = preview.ransomware_coverage
  const [before, after] = coverage ? [coverage.before, coverage.after].map(formatPercent) : []
  return (
    <p className="muted small">
      Judged {counted(preview.judged_flows, "recorded flow")}
      {unjudged > 0 && `, and could not judge ${formatNumber(unjudged)}`}.
      {already > 0 && ` Left out ${counted(already, "flow")} that had been blocked already.`}
      {displaced > 0 && ` Left out ${counted(displaced, "flow")} with an address that has passed to another workload.`}
      {before !== after && ` Ransomware coverage goes from ${before} to ${after}.`}
    </p>
  )
}

/** What a change does to recorded traffic and to assertions. It belongs in a card or a wide dialog. */
export const Preview = ({ preview }: Props): ReactNode => (
  <div className="stack">
    <Outcome preview={preview} />
    <List
      title="Broken assertions"
      rows={preview.broken_assertions}
      columns={[
        { name: "Assertion", cell: ({ name }) => <strong>{name}</strong> },
        { name: "For example", cell: ({ counter_example }) => counter_example.summary }
      ]}
    />
    <FlowList title="Newly blocked" look={verdicts.blocked} of={preview.newly_blocked} />
    <FlowList
      title="Newly blocked, and accepted"
      look={{ ...verdicts.blocked, tone: "neutral" }}
      of={preview.accepted}
    />
    <FlowList
      title="Blocked once hosts enforce fully"
      look={verdicts.potentially_blocked}
      of={preview.newly_potentially_blocked}
    />
    <FlowList title="Newly allowed" look={verdicts.allowed} of={preview.newly_allowed} />
    <List
      title="Rules that some hosts cannot carry out"
      rows={preview.withheld_rules}
      columns={[
        ruleColumn,
        { name: "Needs", cell: ({ needs }) => <span className="mono">{needs.join(", ")}</span> },
        { name: "Does nothing on", cell: hostsText }
      ]}
    />
    <List
      title="Rules that can match nothing"
      rows={preview.idle_rules}
      columns={[ruleColumn, { name: "Why", cell: ({ reason }) => reason }]}
    />
    <Evidence preview={preview} />
    <Basis preview={preview} />
  </div>
)
