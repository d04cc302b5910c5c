import type { UseQueryResult } from "@tanstack/react-query"
import { Link } from "@tanstack/react-router"
import type { ApiOperations } from "@firebreak/client"
import type { ReactNode } from "react"
import { api, idOf, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Badge, verdicts } from "../ui/marks.js"
import { Loaded } from "../ui/states.js"
import { isUnscoped, ScopesPhrase } from "./phrases.js"
import { type RuleAction, RuleSentence } from "./RuleSentence.js"

/** Two ends and the traffic between them: `{ src_workload: href, dst_external_ip: "10.0.0.1", protocol: 6, port: 443 }`. */
export type Question = NonNullable<ApiOperations["decisions"]["policyCheck"]["query"]>

type Matches = Reply<"decisions", "policyCheck">
type Found = Matches["sec_rules" | "deny_rules"][number]
type Answer = Reply<"decisions", "explain"> & { readonly matches: Matches }

interface Props {
  readonly question: Question
  readonly version: "active" | "draft"
}

export const useExplanation = ({ question, version: pversion }: Props): UseQueryResult<Answer> =>
  useRead(["explanation", question, pversion], async ({ signal }) => {
    const explanation = await api.decisions.explain({ query: { ...question, pversion }, signal })
    return {
      ...explanation,
      matches: await api.decisions.policyCheck({ params: { pversion }, query: question, signal })
    }
  })

/** A rule or a boundary that was found apart from its ruleset, with where it comes from. */
export const FoundRule = ({ rule, action }: { readonly rule: Found; readonly action: RuleAction }): ReactNode => (
  <div>
    <RuleSentence rule={rule} action={action} />
    <div className="muted small">
      {"rule_set" in rule ? (
        <>
          {rule.rule_set.name === "" ? (
            "In a ruleset outside your scope"
          ) : (
            <>
              In <Link to={`/policy/rulesets/${idOf(rule.rule_set)}`}>{rule.rule_set.name}</Link>
            </>
          )}
          {!isUnscoped(rule.rule_set.scopes) && (
            <>
              , for <ScopesPhrase scopes={rule.rule_set.scopes} />
            </>
          )}
        </>
      ) : (
        <>
          The boundary{" "}
          <Link to="/policy/boundaries" search={{ open: idOf(rule) }}>
            {rule.name}
          </Link>
        </>
      )}
    </div>
  </div>
)

const outcomes = {
  allowed: "The connection passes.",
  potentially_blocked: "The connection passes, but full enforcement would block it.",
  blocked: "The connection does not pass.",
  unknown: "Neither end enforces policy, so nothing here stops the connection."
}

const ends = [
  ["outbound", "At the source"],
  ["inbound", "At the destination"]
] as const

const rulesShown = 10

const DecidingRules = ({ answer: { outbound, inbound, matches } }: { readonly answer: Answer }): ReactNode => {
  const deciding = new Set([...outbound.rules, ...inbound.rules].map(({ href }) => href))
  const found = [
    ...[...matches.override_deny_rules, ...matches.deny_rules].map((rule) => ({ rule, action: "deny" as const })),
    ...matches.sec_rules.map((rule) => ({ rule, action: "allow" as const }))
  ].filter(({ rule }) => deciding.has(rule.href))
  return (
    found.length > 0 && (
      <div className="stack tight">
        <strong>Decided by</strong>
        {found.slice(0, rulesShown).map((each) => (
          <FoundRule key={each.rule.href} {...each} />
        ))}
        {found.length > rulesShown && <p className="muted">And {found.length - rulesShown} more.</p>}
      </div>
    )
  )
}

/** Why a connection gets its verdict: at each end, and by which rules. A scoped caller needs one end in their scope. */
export const Explanation = (props: Props): ReactNode => (
  <Loaded from={useExplanation(props)}>
    {(answer) => (
      <div className="stack">
        <p className="row">
          <Badge {...verdicts[answer.policy_decision]} /> {outcomes[answer.policy_decision]}
        </p>
        {ends.map(([end, title]) => {
          const { verdict, reason } = answer[end]
          return (
            <div key={end} className="end-verdict" data-tone={verdicts[verdict ?? "unknown"].tone}>
              <strong>{title}</strong>
              <span className="muted"> · {verdict === null ? "Not enforced" : verdicts[verdict].text}</span>
              <p>{reason}</p>
            </div>
          )
        })}
        <DecidingRules answer={answer} />
      </div>
    )}
  </Loaded>
)
