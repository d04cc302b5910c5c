// What each agent carries out. Every answer goes by this, so that none claims more than a host does.
import type { Agent, Capability } from "../../records/agents.js"
import { isPod, type Occupant } from "../../records/container-addresses.js"
import type { Rule } from "../../records/rule-sets.js"
import type { RuleSide } from "./scopes.js"
import { isIpsec } from "./secure-connect.js"

/** An agent that declares nothing is taken to follow its entries in order, with all the flags that any agent is sent. */
const assumed: ReadonlyArray<Capability> = [
  "essential_traffic",
  "forwarded_traffic",
  "fqdns",
  "stateless",
  "sec_connect",
  "machine_auth",
  "ip_tables_rules"
]

/** What our own agent declares, and so what a preview supposes of a host that has none yet. */
export const linuxAgentCapabilities = [
  "essential_traffic",
  "forwarded_traffic",
  "open_connections",
  "quarantine",
  "fqdns",
  "stateless",
  "traceroute"
] as const

type Declaration = Pick<Agent, "capabilities" | "version">

/** Our own first release declares nothing either, but it is known to have none of the capabilities. */
export const isFirstRelease = ({ capabilities, version }: Declaration): boolean =>
  capabilities === null && version === "0.1.0"

export const capabilitiesOf = (agent: Declaration): ReadonlyArray<Capability> =>
  agent.capabilities ?? (isFirstRelease(agent) ? [] : assumed)

export const can = (agent: Declaration, capability: Capability): boolean => capabilitiesOf(agent).includes(capability)

/** Whether a port that the host publishes for a container may be open, whatever its policy says. */
export const forwardsUnfiltered = (agent: Agent): boolean =>
  agent.isForwarding && (agent.forwardedTraffic === "record" || !can(agent, "forwarded_traffic"))

/** What an allow rule asks of the hosts that it takes in. It fails closed: a host that lacks any is no part of the rule. */
export const needsOf = (rule: Rule): Array<Capability> => [
  ...(rule.secConnect ? (["sec_connect"] as const) : []),
  ...(rule.machineAuth ? (["machine_auth"] as const) : []),
  ...(rule.networkType === "non_brn" ? (["network_type"] as const) : []),
  ...(rule.egressServices.length > 0 ? (["egress_services"] as const) : []),
  ...(rule.consumingSecurityPrincipals.length > 0 ? (["user_groups"] as const) : [])
]

/** Only an agent at the source can tell which program or user opens a connection, so a source without one never qualifies. */
export const isTestedAtSource = (need: Capability): boolean => need === "egress_services" || need === "user_groups"

/** Those of the needs that a workload or a pod does not meet on one side of a rule. Only an agent has a certificate for IPsec. */
export const lackedBy = (occupant: Occupant, needs: ReadonlyArray<Capability>, side: RuleSide): Array<Capability> => {
  if (isPod(occupant) && occupant.managed) return needs.filter((need) => isIpsec(need) || !assumed.includes(need))
  const agent = isPod(occupant) ? null : occupant.agent
  return needs.filter((need) =>
    agent === null ? isIpsec(need) || (side === "consumers" && isTestedAtSource(need)) : !can(agent, need)
  )
}
