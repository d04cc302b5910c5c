import { Schema } from "effect"
import { daySeconds } from "../../base/runtime/time.js"
import { defaulted, flag, integer, list, LongText, Name, ShortText } from "../../base/schema/fields.js"
import { isFirstRelease } from "../../evaluator/meaning/capabilities.js"
import { type Agent, agentLimits, AgentStatus, ForwardedTraffic, type VenStatus } from "../../records/agents.js"
import { type Workload, WorkloadId } from "../../records/workloads.js"
import { isError } from "../agents/lifecycle.js"

/** A workload's agent, present or former, seen as a resource of its own. It goes by its workload's id. */
export interface Ven {
  readonly workload: Workload
  readonly agent: Agent
  readonly status: VenStatus
}

export const venOf = (workload: Workload): Ven | undefined => {
  const agent = workload.agent ?? workload.formerAgent
  return agent && { workload, agent, status: workload.agent?.status ?? "uninstalled" }
}

/** Something about an agent that wants an operator's attention. */
export interface Condition {
  readonly type: string
  readonly severity: "err" | "warning"
  readonly message: string
  readonly since: string
}

export const isUpgrading = ({ upgrade }: Agent, nowMillis: number): boolean =>
  upgrade !== null && Date.parse(upgrade.expiresAt) > nowMillis

export const conditionsOf = ({ agent, status }: Ven, nowMillis: number): Array<Condition> => {
  const { faults, absence, upgrade } = agent
  const conditions = faults.map((fault): Condition => ({
    ...fault,
    type: `agent.${fault.type}`,
    severity: isError(fault) ? "err" : "warning"
  }))
  const warn = (type: string, message: string, since: string): unknown =>
    conditions.push({ type, severity: "warning", message, since })
  if (status === "active" && absence?.reason === "silence") {
    warn("agent.missed_heartbeats", "The agent has stopped sending heartbeats", absence.since)
  }
  if (status !== "uninstalled" && agent.forwardedTraffic === "record") {
    const step = "Write rules for what it records, and then set forwarded_traffic to enforce"
    warn("agent.forwarded_traffic_recorded", `The host filters nothing that it forwards. ${step}`, agent.managedSince)
  }
  if (status !== "uninstalled" && isFirstRelease(agent)) {
    const gaps =
      "It does not filter containers, follow DNS or cut open connections, so it cannot fully quarantine its host"
    warn("agent.outdated", `Upgrade the agent. ${gaps}`, agent.managedSince)
  }
  if (upgrade !== null && !isUpgrading(agent, nowMillis)) {
    warn("agent.upgrade_time_out", `The agent did not reach ${upgrade.release} in time`, upgrade.expiresAt)
  }
  return conditions
}

/** An agent sends its credentials to this name, so nothing but a host's name or IPv4 address passes. */
const ServerName = Schema.String.pipe(
  Schema.filter((text) => text.length <= 253 && /^[a-z\d][a-z\d-]{0,62}(?:\.[a-z\d][a-z\d-]{0,62})*$/i.test(text), {
    description: "a domain name",
    jsonSchema: { maxLength: 253 }
  })
)

export const VenPatch = Schema.Struct({
  name: Schema.optional(Schema.NullOr(ShortText)),
  description: Schema.optional(Schema.NullOr(LongText)),
  status: Schema.optional(AgentStatus),
  forwardedTraffic: Schema.optional(ForwardedTraffic),
  /** Null or empty text withdraws the order to move. */
  targetPceFqdn: Schema.optional(Schema.NullOr(Schema.Union(ServerName, Schema.Literal(""))))
})
export interface VenPatch extends Schema.Schema.Type<typeof VenPatch> {}

export const Upgrade = Schema.Struct({
  vens: list(WorkloadId, { min: 1, max: agentLimits.upgrades }),
  release: Name,
  upgradeTimeoutSeconds: defaulted(integer(900, 180 * daySeconds), daySeconds),
  /** Only says which of the agents could not be upgraded. */
  dryRun: flag(false)
})
