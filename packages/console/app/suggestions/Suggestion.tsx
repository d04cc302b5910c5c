import { Minus } from "lucide-react"
import type { ReactNode } from "react"
import type { Reply } from "../api/client.js"
import { actorsOf, partyOf } from "../changes/notation.js"
import { joined, partiesPhrase, scopesPhrase } from "../policy/phrases.js"
import { Clause, verbs } from "../policy/RuleSentence.js"
import { counted, formatNumber } from "../ui/format.js"
import { Badge, type Look, Pill, Time } from "../ui/marks.js"

export type Suggested = Reply<"suggestions", "suggest">["suggestions"][number]

const looks = {
  allow: verbs.allow,
  boundary: verbs.deny,
  narrow: { ...verbs.allow, text: "Allow only" },
  remove: { text: "No longer allow", tone: "warn", icon: Minus }
} satisfies Record<string, Look>

const SuggestedRule = ({ kind, terms }: Pick<Suggested, "kind" | "terms">): ReactNode => (
  <span className="sentence">
    <Clause
      verb={looks[kind]}
      action={kind === "boundary" ? "deny" : "allow"}
      from={partiesPhrase(terms.from.map(partyOf))}
      isUnscoped={terms.extra_scope}
      to={partiesPhrase(terms.to.map(partyOf))}
      on={
        terms.services.length === 0
          ? "their own ports"
          : joined(
              terms.services.map((service) => <Pill key={service} text={service} />),
              " or "
            )
      }
    />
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
          , last seen <Time at={seen.last_seen} />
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
          {ruleSet === null ? (
            `As the boundary “${boundary}”.`
          ) : (
            <span className="sentence">
              In {ruleSet.href === null ? "a new" : "the"} ruleset “{ruleSet.name}”, for{" "}
              {scopesPhrase(ruleSet.scopes.map(actorsOf))}
            </span>
          )}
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
