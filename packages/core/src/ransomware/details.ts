import { type Census, type Posture, postureOf } from "../exposure/Census.js"
import { type Gate, manners } from "../exposure/Gate.js"
import type { Managed } from "../workloads/model.js"
import type { PortPolicy, PortRisk } from "./model.js"
import { protects, riskyPortsOn } from "./scores.js"

/** An allow counts only if it has a source that no override deny takes away. */
const isAllowed = (census: Census, gate: Gate): boolean => {
  const manner = manners.intended.full
  return gate.hasAllow && (census.admitted(gate, manner) > 0 || census.strangerAdmitted(gate, manner) !== null)
}

const policyAt = (gate: Gate, allowed: boolean, posture: Posture): PortPolicy => {
  if (gate.hasDeny) return allowed ? "allowed_across_boundary" : "blocked_by_boundary"
  return allowed || posture !== "full" ? "allowed" : "blocked_no_rule"
}

/** The state of each of a server's risky ports. Which ports are risky is the active policy's to say. */
export const portRisksOf = (workload: Managed, active: Census, draft: Census): Array<PortRisk> => {
  const posture = postureOf(workload)
  const identityIn = ({ gates, view }: Census) => gates.cohorts.of(view, workload).identity
  const [activeIdentity, draftIdentity] = [identityIn(active), identityIn(draft)]

  return riskyPortsOn(active, activeIdentity).map(({ traffic, ...port }): PortRisk => {
    const gate = active.gates.guarding(activeIdentity, traffic)
    const draftGate = draft.gates.guarding(draftIdentity, traffic)
    const allowed = isAllowed(active, gate)
    const isProtected = protects(gate, posture)
    const listens = workload.agent.openServicePorts.some(
      (open) => open.protocol === port.proto && open.port === port.port
    )
    return {
      ...port,
      portStatus: listens ? "listening" : "inactive",
      protectionState: !isProtected ? "unprotected" : allowed ? "protected_open" : "protected_closed",
      activePolicy: policyAt(gate, allowed, posture),
      draftPolicy: policyAt(draftGate, isAllowed(draft, draftGate), posture),
      ...(!isProtected &&
        !gate.hasDeny && { recommendation: draftGate.hasDeny ? "has_draft_policy_needs_provisioning" : "add_boundary" })
    }
  })
}
