import type { ReactNode } from "react"
import { api } from "../api/client.js"
import { ListScreen } from "./editing/ListScreen.js"
import { useRulesets } from "./kinds/rulesets.js"

export default function RulesetList(): ReactNode {
  return (
    <ListScreen
      kind={useRulesets()}
      title="Rulesets"
      lead="Rules that share a scope. Edits go to the draft, and reach hosts once that is provisioned."
      pages={(name, paging, signal) => api.ruleSets.list.pages({ query: { name, sort: "name", ...paging }, signal })}
      pagesAt="/policy/rulesets"
    />
  )
}
