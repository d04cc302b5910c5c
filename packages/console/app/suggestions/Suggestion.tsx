import { Fragment, type ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { counted, formatNumber } from "../ui/format.js"
import { Badge, Pill, Time } from "../ui/marks.js"

export type Suggested = Reply<"suggestions", "suggest">["suggestions"][number]

const kindNames: Readonly<Record<string, string>> = {
  ipList: "IP list",
  workload: "workload",
  virtualService: "virtual service",
  virtualServer: "virtual server"
}

/** A term is in the notation of policy files: `all`, `role=web`, `role=!web`, `env=@group` or `ipList:Offices`. */
const Term = ({ term }: { readonly term: string }): ReactNode => {
  const [, kind = "", name] = /^(\w+):(.*)$/s.exec(term) ?? []
  if (name !== undefined && Object.hasOwn(kindNames, kind)) return <Pill kind={kindNames[kind]} text={name} />
  const [, key, not, group, value] = /^([^=]+)=(!?)(@?)(.*)$/s.exec(term) ?? []
  if (value === undefined) return <Pill text={term === "all" ? "All workloads" : term} />
  return <Pill kind={[key, not && "not", group && "in"].filter(Boolean).join(" ")} text={value} />
}

const verbs = { allow: "Allow", boundary: "Block", narrow: "Allow only", remove: "No longer allow" } as const

export const SuggestedRule = ({ kind, terms }: Pick<Suggested, "kind" | "terms">): ReactNode => (
  <span className="pills">
    <strong>{verbs[kind]}</strong>{" "}
    {terms.from.map((term) => (
      <Fragment key={term}>
        <Term term={term} />{" "}
      </Fragment>
    ))}
    {terms.extra_scope && <span className="muted">from any scope </span>}
    <span className="muted">{kind === "boundary" ? "from reaching" : "to reach"}</span>{" "}
    {terms.to.map((term) => (
      <Fragment key={term}>
        <Term term={term} />{" "}
      </Fragment>
    ))}
    <span className="muted">on</span>{" "}
    {terms.services.map((service) => (
      <Fragment key={service}>
        <Pill text={service} />{" "}
      </Fragment>
    ))}
  </span>
)

const Evidence = ({ evidence: seen, opens }: Suggested): ReactNode => {
  if (seen === null) return null
  if (seen.connections === 0) return <p className="muted small">Nothing used it.</p>
  const wider = [
    opens !== null &&
      opens.pairs > seen.pairs &&
      `${formatNumber(opens.pairs)} pairs of hosts (${formatNumber(seen.pairs)} seen)`,
    opens !== null &&
      opens.ports > seen.ports &&
      `${formatNumber(opens.ports)} ports (${formatNumber(seen.ports)} seen)`
  ].filter(Boolean)
  return (
    <p className="muted small">
      {counted(seen.connections, "connection")} on {counted(seen.days, "day")}, from {counted(seen.sources, "host")} to{" "}
      {formatNumber(seen.destinations)}
      {seen.last_seen !== null && (
        <>
          , last <Time at={seen.last_seen} />
        </>
      )}
      .{opens !== null && ` It opens ${wider.join(" and ") || "nothing more"}.`}
    </p>
  )
}

const entriesShown = 8

/** What would be written and where, what was seen, and why it may want a second look. */
export const Suggestion = (suggestion: Suggested): ReactNode => {
  const { rule_set: ruleSet, boundary_name: boundary, replaces, reasons } = suggestion
  const made = [
    ...suggestion.new_ip_lists.map((list) => ({ ...list, noun: "IP list" })),
    ...suggestion.new_services.map((service) => ({ ...service, noun: "service" }))
  ]
  return (
    <div className="stack tight">
      <SuggestedRule {...suggestion} />
      <div className="muted small">
        <p>
          {ruleSet === null
            ? `As the boundary “${boundary}”.`
            : `In ${ruleSet.href === null ? "a new" : "the"} ruleset “${ruleSet.name}”, for ${ruleSet.scopes
                .map((scope) => (scope.includes(":") ? scope.replace(/^\{ | \}$/g, "") : "all workloads"))
                .join(" and for ")}.`}
        </p>
        {suggestion.kind === "narrow" && replaces !== null && (
          <p>
            In the place of <code>{replaces.line}</code>
          </p>
        )}
        {made.map(({ noun, name, entries }) => (
          <p key={noun + name}>
            With a new {noun} “{name}”: {entries.slice(0, entriesShown).join(", ")}
            {entries.length > entriesShown && ` and ${formatNumber(entries.length - entriesShown)} more`}
          </p>
        ))}
        <Evidence {...suggestion} />
      </div>
      {reasons.map(({ reason }) => (
        <p key={reason} className="small">
          <Badge text="Review" tone="warn" /> {reason}
        </p>
      ))}
    </div>
  )
}
