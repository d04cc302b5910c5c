import type { BoundaryDecision, Verdict } from "@firebreak/core/internal"
import { families, type Family } from "./addresses.js"
import type { Entry, Policy } from "./protocol.js"

export type Direction = "inbound" | "outbound"
export const directions: ReadonlyArray<Direction> = ["inbound", "outbound"]

/** What becomes of a new connection. Each outcome has a chain, and sets in which the kernel notes its flows. */
export interface Outcome {
  readonly name: string
  readonly decision: Verdict
  readonly boundary: BoundaryDecision | null
}

const outcome = (decision: Verdict, suffix = "", boundary: BoundaryDecision | null = null): Outcome => ({
  name: decision + suffix,
  decision,
  boundary
})

export type ActiveMode = Exclude<Policy["enforcementMode"], "idle">

/** The outcome for each action of the first entry that matches, and for no match. */
export const outcomesUnder = (mode: ActiveMode): Record<Entry["action"] | "nothing", Outcome> => {
  const denied = mode === "visibility_only" ? "potentially_blocked" : "blocked"
  const allowed = outcome("allowed")
  return {
    essential: allowed,
    override_deny: outcome(denied, "_by_override", "blocked_by_override_deny"),
    quarantine: outcome("blocked"),
    allow: allowed,
    allow_open: allowed,
    deny: outcome(denied, "_by_deny", "blocked"),
    nothing: outcome(mode === "full" ? "blocked" : "potentially_blocked")
  }
}

export const flowSetName = (direction: Direction, { name }: Outcome, family: Family): string =>
  `seen_${direction}_${name}_v${family}`

/** A set's name tells its verdict, so flows are read rightly even from a table that an earlier run left. */
export const flowSets: ReadonlyMap<string, Outcome & { readonly direction: Direction }> = new Map(
  [outcomesUnder("visibility_only"), outcomesUnder("full")]
    .flatMap((outcomes) => Object.values(outcomes))
    .flatMap((outcome) =>
      directions.flatMap((direction) =>
        families.map((family) => [flowSetName(direction, outcome, family), { ...outcome, direction }] as const)
      )
    )
)
