// What settles a connection at one end, and what each enforcement mode makes of that.
import { Schema } from "effect"
import type { EnforcementMode } from "../../records/workloads.js"

/**
 * Of all that match a connection at one end, the first in this list settles it. So an override deny outranks an allow, and
 * an allow a plain deny. Decisions, their reasons, hosts' firewalls and scores all take their order from here.
 */
export const precedence = [
  // The host itself, its server and neighbour discovery.
  "essential",
  // Between a quarantined host and one that the org lists as a responder.
  "responder",
  "quarantine",
  // DHCP as a client.
  "upkeep",
  "ipv6_blocked",
  "override_deny",
  // DNS as a client.
  "dns",
  "allow",
  "deny",
  "nothing"
] as const
export type Basis = (typeof precedence)[number]

/** What a rule or a boundary does. */
export type RuleAction = Extract<Basis, "override_deny" | "allow" | "deny">

/** Strongest first. */
export const ruleActions: ReadonlyArray<RuleAction> = precedence.filter(
  (basis) => basis === "override_deny" || basis === "allow" || basis === "deny"
)

export const outranks = (a: Basis, b: Basis): boolean => precedence.indexOf(a) < precedence.indexOf(b)

/** Most connections match one rule or none, and so need no search of the list. */
export const stronger = (a: Basis, b: Basis): Basis =>
  a === "nothing" || (b !== "nothing" && a !== b && outranks(b, a)) ? b : a

/** Packets get through unless the verdict is `blocked`. `potentially_blocked` is what full enforcement would block. */
export const Verdict = Schema.Literal("allowed", "potentially_blocked", "blocked", "unknown")
export type Verdict = typeof Verdict.Type

// Under `selective`, traffic that nothing matches passes, but is not `allowed`.
// prettier-ignore
const verdicts: Record<Basis, Record<EnforcementMode, Verdict>> = {
  essential:     { idle: "unknown", visibility_only: "allowed",             selective: "allowed",             full: "allowed" },
  responder:     { idle: "unknown", visibility_only: "allowed",             selective: "allowed",             full: "allowed" },
  quarantine:    { idle: "blocked", visibility_only: "blocked",             selective: "blocked",             full: "blocked" },
  upkeep:        { idle: "unknown", visibility_only: "allowed",             selective: "allowed",             full: "allowed" },
  ipv6_blocked:  { idle: "unknown", visibility_only: "potentially_blocked", selective: "blocked",             full: "blocked" },
  override_deny: { idle: "unknown", visibility_only: "potentially_blocked", selective: "blocked",             full: "blocked" },
  dns:           { idle: "unknown", visibility_only: "allowed",             selective: "allowed",             full: "allowed" },
  allow:         { idle: "unknown", visibility_only: "allowed",             selective: "allowed",             full: "allowed" },
  deny:          { idle: "unknown", visibility_only: "potentially_blocked", selective: "blocked",             full: "blocked" },
  nothing:       { idle: "unknown", visibility_only: "potentially_blocked", selective: "potentially_blocked", full: "blocked" }
}

export const verdictOf = (basis: Basis, mode: EnforcementMode): Verdict => verdicts[basis][mode]

export const passes = (basis: Basis, mode: EnforcementMode): boolean => verdictOf(basis, mode) !== "blocked"

/** Whether such a rule can make a difference to packets. A deny makes none in full enforcement, which blocks anyway. */
export const canDecide = (action: RuleAction, mode: EnforcementMode): boolean =>
  precedence.slice(precedence.indexOf(action)).some((weaker) => passes(weaker, mode) !== passes(action, mode))

export const severity: Record<Verdict, number> = { unknown: 0, allowed: 1, potentially_blocked: 2, blocked: 3 }

/** The decision on a connection: the worse of the two ends' verdicts, or `unknown` when neither gives one. */
export const worseOf = (a: Verdict | null, b: Verdict | null): Verdict =>
  a !== null && (b === null || severity[a] >= severity[b]) ? a : (b ?? "unknown")

export const BoundaryDecision = Schema.Literal("blocked", "blocked_by_override_deny")
export type BoundaryDecision = typeof BoundaryDecision.Type

/** Hosts are sent a block of IPv6 as an override deny, and so record it as one. */
const isOverride = (basis: Basis | null): boolean => basis === "override_deny" || basis === "ipv6_blocked"

/** The strongest deny among the ends whose verdict is the decision. */
export const boundaryOf = (decision: Verdict, a: Basis | null, b: Basis | null): BoundaryDecision | null => {
  if (decision === "unknown") return null
  if (isOverride(a) || isOverride(b)) return "blocked_by_override_deny"
  return a === "deny" || b === "deny" ? "blocked" : null
}
