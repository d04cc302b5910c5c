import type { Workload } from "@firebreak/core"
import type { AnyRule } from "./world.js"

const mustBeDeclared = ["quarantine", "network_type", "egress_services", "user_groups"]

export const isCapable = ({ agent }: Workload, capability: string): boolean =>
  agent !== null &&
  (agent.capabilities?.some((declared) => declared === capability) ??
    (agent.version !== "0.1.0" && !mustBeDeclared.includes(capability)))

/** Whether a rule asks what only an agent at the source can tell. */
export const testsSource = ({
  egressServices = [],
  consumingSecurityPrincipals = [],
  resolveLabelsAs
}: AnyRule): boolean => resolveLabelsAs !== undefined && egressServices.length + consumingSecurityPrincipals.length > 0

/** Whether a workload can be on one side of a rule. Only allow rules, which say how to resolve labels, ask anything. */
export const qualifies = (workload: Workload, rule: AnyRule, which: "consumers" | "providers"): boolean => {
  if (rule.resolveLabelsAs === undefined) return true
  if (workload.agent === null)
    return !rule.secConnect && !rule.machineAuth && (which === "providers" || !testsSource(rule))
  const asks = {
    sec_connect: rule.secConnect,
    machine_auth: rule.machineAuth,
    network_type: rule.networkType === "non_brn",
    egress_services: rule.egressServices?.length,
    user_groups: rule.consumingSecurityPrincipals?.length
  }
  return Object.entries(asks).every(([capability, isAsked]) => !isAsked || isCapable(workload, capability))
}
