import { Link } from "@tanstack/react-router"
import type { ReactNode } from "react"
import { useMay } from "../api/caller.js"
import { api, idOf, type Reply } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { type RuleAction, type RuleLike, RuleSentence } from "../policy/RuleSentence.js"
import { Gradually } from "../ui/Gradually.js"
import { Card } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import type { Workload } from "./workload.js"

type Found = Extract<Reply<"ruleSearch", "search">, { readonly sec_rules: unknown }>

interface Row {
  readonly action: RuleAction
  readonly rule: RuleLike & {
    readonly href: string
    readonly rule_set: Pick<Found["sec_rules"][number]["rule_set"], "href" | "name" | "enabled">
  }
}

const mostRules = 500

/** In the order in which they outrank each other. */
const rowsOf = (found: Reply<"ruleSearch", "search">): Array<Row> => {
  if (!("sec_rules" in found)) return []
  const denying = (rules: Found["deny_rules"]): Array<Row> =>
    rules.flatMap((rule) => ("rule_set" in rule ? { rule, action: "deny" } : []))
  return [
    ...denying(found.override_deny_rules),
    ...found.sec_rules.map((rule): Row => ({ rule, action: "allow" })),
    ...denying(found.deny_rules)
  ]
}

interface SideProps {
  readonly title: string
  readonly side: "providers" | "consumers"
  readonly href: string
}

const Side = ({ title, side, href }: SideProps): ReactNode => {
  // A scoped role also finds rules of rulesets that it may not open.
  const mayOpen = useMay()("read", "rule_sets", "everywhere")
  const found = useRead(["rules of workload", href, side], async ({ signal }) =>
    rowsOf(
      await api.ruleSearch.search({
        params: { pversion: "active" },
        body: {
          [side]: [{ workload: { href } }],
          resolve_actors: true,
          enabled: true,
          rule_types: ["override_deny_rules", "sec_rules", "deny_rules"],
          max_results: mostRules
        },
        signal
      })
    )
  )
  const rulesetOf = ({ rule: { rule_set: ruleset } }: Row): ReactNode =>
    mayOpen ? <Link to={`/policy/rulesets/${idOf(ruleset)}`}>{ruleset.name}</Link> : ruleset.name
  return (
    <Card title={title}>
      <Loaded from={found}>
        {(rows) => (
          <>
            {rows.length === mostRules && <p className="muted">Only the first {mostRules} rules are listed.</p>}
            <Gradually items={rows.filter(({ rule }) => rule.rule_set.enabled)} first={20}>
              {(shown) => (
                <Table
                  label={title}
                  rows={shown}
                  keyOf={({ rule }) => rule.href}
                  empty={<Empty title="No rule applies." />}
                  columns={[
                    { name: "Rule", cell: (row) => <RuleSentence {...row} /> },
                    { name: "Ruleset", align: "end", cell: rulesetOf }
                  ]}
                />
              )}
            </Gradually>
          </>
        )}
      </Loaded>
    </Card>
  )
}

export const Rules = ({ workload: { href } }: { readonly workload: Workload }): ReactNode => (
  <>
    <p className="muted">
      The active rules that take this workload in, each within its ruleset's scopes.{" "}
      <Link to="/policy/boundaries">Boundaries</Link> act beside them, and <Link to="/policy/check">a check</Link> gives
      the verdict on one connection.
    </p>
    <Side title="Inbound rules" side="providers" href={href} />
    <Side title="Outbound rules" side="consumers" href={href} />
  </>
)
