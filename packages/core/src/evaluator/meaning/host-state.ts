// How the state of a host bears on its own verdicts, and on its place in its peers' policy.
import type { Agent } from "../../records/agents.js"
import { isPod, type Occupant } from "../../records/container-addresses.js"
import type { EnforcementMode, Workload } from "../../records/workloads.js"
import { can } from "./capabilities.js"
import type { RuleAction } from "./precedence.js"

/**
 * Two things go by the name of suspension. An operator's mark stops the offline timer and changes nothing on the host.
 * The agent's own report says that the host has lifted its rules, and only then is it given an empty policy.
 */
export const hasLiftedRules = ({ status, suspensionMark }: Agent): boolean =>
  status === "suspended" && suspensionMark === null

export const markFor = (hasAppliedPolicy: boolean): Agent["suspensionMark"] =>
  hasAppliedPolicy ? "policy_applied" : "no_policy_reported"

const isEnforcing = ({ status, suspensionMark, hasNoPolicy }: Agent): boolean =>
  !hasNoPolicy && (status === "active" || suspensionMark === "policy_applied")

/** The mode by which a workload or a pod is judged, or null when it has no agent that is known to enforce anything. */
export const modeInForce = (occupant: Occupant): EnforcementMode | null =>
  (isPod(occupant) ? occupant.managed : occupant.agent !== null && isEnforcing(occupant.agent))
    ? occupant.enforcementMode
    : null

/** The same for a quarantined workload, whatever its own mode. Only an agent that knows of quarantine ends a suspension for it. */
export const modeInQuarantine = ({ agent }: Workload): EnforcementMode | null =>
  agent !== null && (isEnforcing(agent) || (hasLiftedRules(agent) && !agent.hasNoPolicy && can(agent, "quarantine")))
    ? "full"
    : null

/**
 * Which passing states of hosts count. At `present` some may be offline or quarantined. `released` leaves quarantine out,
 * and `intended` both, so that only the policy is judged.
 */
export type Outlook = "intended" | "released" | "present"

/**
 * Only an agent that is timed can fall silent, so an unmanaged or suspended workload is never offline to its peers. Nor
 * is a pod: when a cluster falls silent, it is its reporter that has stopped.
 */
export const isWithdrawn = (occupant: Occupant, outlook: Outlook): boolean =>
  outlook !== "intended" && !isPod(occupant) && occupant.agent?.status === "active" && !occupant.online

/** An offline host's addresses are withdrawn from its peers' allow rules. Denies and IP lists still match it. */
export const losesOfflinePeers = (action: RuleAction | "custom"): boolean => action === "allow"
