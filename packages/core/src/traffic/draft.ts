import { parseAddress } from "../base/addresses/address.js"
import type { ServerFacts } from "../base/runtime/ServerIdentity.js"
import { referenceToRule, type RuleReference } from "../evaluator/decisions/compile.js"
import { Evaluator, type Judgement } from "../evaluator/decisions/Evaluator.js"
import { actsAt, type End } from "../evaluator/decisions/matching.js"
import { outranks } from "../evaluator/meaning/precedence.js"
import type { Direction } from "../evaluator/meaning/traffic.js"
import { addressHistoryKind, workloadAt } from "../records/address-history.js"
import type { View } from "../records/catalog/View.js"
import { type Flow, trafficOf } from "./model.js"
import { remember } from "./remember.js"
import type { ShownEnd } from "./rows.js"
import { endToday } from "./today.js"

export type DraftDecision =
  | "unknown"
  | "allowed"
  | "allowed_across_boundary"
  | `${"blocked" | "potentially_blocked"}${"" | "_by_boundary" | "_by_override_deny"}`

/** What the draft policy would do with a flow, from end to end, and the rules that allow it on paper. */
export interface DraftOutcome {
  readonly decision: DraftDecision
  readonly rules: ReadonlyArray<RuleReference>
}

const crossesDeny = (judgement: Judgement, direction: Direction): boolean =>
  judgement[direction] === "allowed" &&
  judgement[`${direction}Basis`] === "allow" &&
  judgement.matches.some(
    (match) => match.rule.action !== "custom" && outranks("allow", match.rule.action) && actsAt(match, direction)
  )

const decisionOf = (judgement: Judgement): DraftDecision => {
  const { decision, boundary } = judgement
  if (decision === "unknown") return decision
  if (decision === "allowed") {
    return crossesDeny(judgement, "outbound") || crossesDeny(judgement, "inbound")
      ? "allowed_across_boundary"
      : decision
  }
  if (boundary === null) return decision
  return boundary === "blocked" ? `${decision}_by_boundary` : `${decision}_by_override_deny`
}

const inVisibilityMode = (end: End): End => (end.workload === null ? end : { ...end, mode: "visibility_only" })

/** Judges the rows of a result under the draft of a view. Where neither end has a verdict, both count as `visibility_only`. */
export const draftJudge = (view: View, server: ServerFacts): ((flow: Flow<ShownEnd>) => DraftOutcome) => {
  const evaluator = new Evaluator(view, server)
  const endOf = remember(({ ip, workload: recorded, isReceiver }: ShownEnd): End | null => {
    // A workload that was entered after the query ran has the past of an address that nobody held before it.
    const workload = recorded ?? (view.table(addressHistoryKind).get(ip) ? null : (workloadAt(view, ip) ?? null))
    const today = endToday(view, { address: parseAddress(ip) ?? 0n, workload, isReceiver })
    return today && (today.workload ? evaluator.endAt(today.workload, today.address) : evaluator.endOf(today.address))
  })
  return (flow) => {
    const [source, destination, traffic] = [endOf(flow.source), endOf(flow.destination), trafficOf(flow)]
    if (source === null || destination === null) return { decision: "unknown", rules: [] }
    const first = evaluator.judge(source, destination, traffic)
    const judgement =
      first.decision === "unknown"
        ? evaluator.judge(inVisibilityMode(source), inVisibilityMode(destination), traffic)
        : first
    const allowing = judgement.matches.filter(({ rule, onPaper }) => onPaper && rule.action === "allow")
    const rules = evaluator.policy.inOrder(new Set(allowing.map(({ rule }) => rule))).map(referenceToRule)
    return { decision: decisionOf(judgement), rules }
  }
}
