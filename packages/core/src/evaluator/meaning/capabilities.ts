// What each agent carries out. Every answer goes by this, so that none claims more than a host does.
import type { Agent, Capability } from "../../records/agents.js"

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
