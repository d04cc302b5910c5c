import type { BoundaryDecision, Verdict } from "@firebreak/core/internal"
import type { Entry, Policy } from "./protocol.js"

export type Direction = "inbound" | "outbound"
export const directions: ReadonlyArray<Direction> = ["inbound", "outbound"]

/** What becomes of a connection. Each outcome has a chain, which notes the flow and gives the verdict. */
export interface Outcome {
  readonly name: string
  /** Null where the host applies no rules, and leaves the verdict to the server. */
  readonly decision: Verdict | null
  readonly boundary: BoundaryDecision | null
}

const outcome = (decision: Verdict, suffix = "", boundary: BoundaryDecision | null = null): Outcome => ({
  name: decision + suffix,
  decision,
  boundary
})

const allowed = outcome("allowed")
const unjudged: Outcome = { name: "unjudged", decision: null, boundary: null }
export const quarantined = outcome("blocked", "_by_quarantine")

const denials = (decision: Verdict) => ({
  override_deny: outcome(decision, "_by_override", "blocked_by_override_deny"),
  deny: outcome(decision, "_by_deny", "blocked"),
  nothing: outcome(decision)
})
const [enforced, recorded] = [denials("blocked"), denials("potentially_blocked")]

type Mode = Pick<Policy, "enforcementMode" | "logTraffic">

/** Under Build, which is visibility only without `log_traffic`, the host applies no allow or deny rules. */
export const isBuild = ({ enforcementMode, logTraffic }: Mode): boolean =>
  enforcementMode === "visibility_only" && !logTraffic

export const isBlocking = ({ enforcementMode }: Mode): boolean =>
  enforcementMode === "selective" || enforcementMode === "full"

/** The outcome for each action of the first entry that matches, and for no match. */
export const outcomesUnder = (mode: Mode): Record<Entry["action"] | "nothing", Outcome> => {
  const passing = isBuild(mode) ? unjudged : allowed
  return {
    essential: passing,
    quarantine: quarantined,
    allow: passing,
    allow_open: passing,
    ...(isBlocking(mode) ? enforced : recorded),
    nothing: isBuild(mode) ? unjudged : mode.enforcementMode === "full" ? enforced.nothing : recorded.nothing
  }
}

/** What an outcome becomes for traffic that is only recorded. Quarantine blocks that too. */
export const whenRecorded = (blocked: Outcome): Outcome | undefined =>
  blocked === quarantined ? undefined : Object.values(recorded).find(({ boundary }) => boundary === blocked.boundary)

export const outcomes: ReadonlyArray<Outcome> = [
  allowed,
  unjudged,
  quarantined,
  ...Object.values(enforced),
  ...Object.values(recorded)
]

/**
 * The kernel notes a flow with its place in this list. A table that an earlier run left is read by the same list, so
 * new outcomes go at the end.
 */
export const notedKinds: ReadonlyArray<{ readonly direction: Direction; readonly outcome: Outcome }> = outcomes.flatMap(
  (outcome) => directions.map((direction) => ({ direction, outcome }))
)
