import type { UseQueryResult } from "@tanstack/react-query"
import { Link } from "@tanstack/react-router"
import type { ReactNode } from "react"
import { api, idOf, type Reply } from "../../api/client.js"
import { useRead } from "../../api/queries.js"
import { counted, formatNumber } from "../../ui/format.js"
import { joined } from "../phrases.js"

type Uses = Reply<"references", "uses">

/** What refers to a record. It asks nothing for a kind that nothing can refer to. */
export const useUses = (usedAs: string | undefined, href: string | undefined): UseQueryResult<Uses> =>
  useRead(["uses", usedAs, href], async ({ signal }) =>
    usedAs === undefined || href === undefined ? [] : api.references.uses({ query: { [usedAs]: href }, signal })
  )

const nouns: Readonly<Record<string, readonly [one: string, many?: string]>> = {
  rule_set: ["ruleset"],
  enforcement_boundary: ["boundary", "boundaries"],
  firewall_settings: ["set of firewall settings"],
  container_workload: ["pod"]
}

const pages: Readonly<Record<string, string>> = { rule_set: "/policy/rulesets", workload: "/workloads" }
const lists: Readonly<Record<string, string>> = {
  enforcement_boundary: "/policy/boundaries",
  label_group: "/policy/label-groups",
  assertion: "/policy/assertions"
}

const linkTo = (kind: string, id: string, name: string): ReactNode => {
  const [page, list] = [pages[kind], lists[kind]]
  if (page !== undefined) return <Link to={`${page}/${id}`}>{name}</Link>
  return list === undefined ? (
    name
  ) : (
    <Link to={list} search={{ open: id }}>
      {name}
    </Link>
  )
}

/** A form has no links, since following one would lose what was typed. */
export const UseList = ({ uses, hasLinks }: { readonly uses: Uses; readonly hasLinks?: boolean }): ReactNode => (
  <ul className="uses">
    {uses.map(({ kind, active_only, total, listed }) => {
      const [one, many] = nouns[kind] ?? [kind.replaceAll("_", " ")]
      const names = listed.flatMap((user) =>
        user.name === null ? [] : [hasLinks ? linkTo(kind, idOf(user), user.name) : user.name]
      )
      return (
        <li key={`${kind} ${active_only}`}>
          {counted(total, one, many)}
          {active_only && " in the active policy, until the draft is provisioned"}
          {names.length > 0 && <>: {joined(names, ", ")}</>}
          {names.length > 0 && total > names.length && ` and ${formatNumber(total - names.length)} more`}
        </li>
      )
    })}
  </ul>
)
