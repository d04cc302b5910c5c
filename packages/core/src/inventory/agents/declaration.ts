// Takes in what an agent says that it can enforce.
import { can, isFirstRelease } from "../../evaluator/meaning/capabilities.js"
import { type Agent, Capability } from "../../records/agents.js"
import type { Managed } from "../../records/workloads.js"
import type { Heartbeat } from "./heartbeat.js"

type Declaration = Pick<Agent, "capabilities" | "isForwarding" | "forwardedTraffic">

/**
 * The containers of an enforcing host have needed no rules for as long as its agent could not filter them. So when it gets
 * one that can, that one only records their traffic, until an operator has seen what would be cut.
 */
export const forwardedTrafficAfter = (
  { agent, enforcementMode }: Managed,
  next: Pick<Agent, "capabilities" | "version" | "isForwarding">
): Agent["forwardedTraffic"] => {
  const isEnforcing = enforcementMode === "selective" || enforcementMode === "full"
  const isUpgrade = !can(agent, "forwarded_traffic") && can(next, "forwarded_traffic")
  return isEnforcing && isUpgrade && (agent.isForwarding || next.isForwarding) ? "record" : agent.forwardedTraffic
}

/** The first release tells that its host forwards packets only by this fault. */
const forwardingFault = "This host forwards packets"

/** A declaration stands until the next, or until another version of the agent reports without one. */
export const declarationIn = (workload: Managed, report: Heartbeat): Declaration => {
  const { agent } = workload
  const { agentVersion: version = agent.version, capabilities: given, faults } = report
  const standing = version === agent.version ? agent.capabilities : null
  const capabilities = given ? Capability.literals.filter((capability) => given.includes(capability)) : standing
  const byFault = isFirstRelease({ capabilities, version })
    ? faults?.some(({ message }) => message.startsWith(forwardingFault))
    : undefined
  const isForwarding = report.isForwarding ?? byFault ?? agent.isForwarding
  const forwardedTraffic = forwardedTrafficAfter(workload, { capabilities, version, isForwarding })
  return { capabilities, isForwarding, forwardedTraffic }
}
