/**
 * The two state machines of a workload, as tables: whether it has an agent, and whether that agent is being heard.
 * A step gives the next state and the events to raise. `transitions.ts` stores the result.
 */
import { Either } from "effect"
import { IllegalState } from "../../base/errors.js"
import type { Agent, Fault, FirewallRestore, PolicyHealth } from "../../records/agents.js"
import { isWindows, type Workload } from "../../records/workloads.js"
import type { EventType } from "../../store/audit/types.js"

export interface Step<State> {
  readonly state: State
  readonly events: ReadonlyArray<EventType>
}

const to = <const State>(state: State, ...events: Array<EventType>): Step<State> => ({ state, events })

type Management = "unmanaged" | "managed" | "suspended" | "unpaired" | "deleted"
export type Command = "pair" | "pairAgain" | "suspend" | "unsuspend" | "unpair" | "delete"

const refusals = {
  workload_managed: "is managed. Unpair it first",
  workload_not_managed: "is unmanaged, so it has no agent",
  agent_suspended: "is suspended. Unsuspend it first",
  workload_quarantined: "is quarantined. Release it first",
  workload_already_deleted: "is deleted"
}

const withoutAgent = {
  pair: to("managed", "agent.activate"),
  pairAgain: "workload_not_managed",
  suspend: "workload_not_managed",
  unsuspend: "workload_not_managed",
  unpair: "workload_not_managed",
  delete: to("deleted")
} as const

// Repeating suspend or unsuspend succeeds without an event, so a client's retry is logged once. Some clients watch for
// the first event of each pair and others for the second, so both are raised.
const management: Record<Management, Record<Command, Step<Management> | keyof typeof refusals>> = {
  unmanaged: withoutAgent,
  unpaired: withoutAgent,
  managed: {
    pair: "workload_managed",
    pairAgain: to("managed", "agent.activate"),
    suspend: to("suspended", "server_suspended", "agent.suspend"),
    unsuspend: to("managed"),
    unpair: to("unpaired", "agent.deactivate"),
    delete: "workload_managed"
  },
  suspended: {
    pair: "workload_managed",
    pairAgain: to("managed", "agent.activate", "server_unsuspended", "agent.unsuspend"),
    suspend: to("suspended"),
    unsuspend: to("managed", "server_unsuspended", "agent.unsuspend"),
    unpair: "agent_suspended",
    delete: "workload_managed"
  },
  deleted: {
    pair: "workload_already_deleted",
    pairAgain: "workload_already_deleted",
    suspend: "workload_already_deleted",
    unsuspend: "workload_already_deleted",
    unpair: "workload_already_deleted",
    delete: "workload_already_deleted"
  }
}

export const managementOf = ({ deletedAt, agent, formerAgent }: Workload): Management => {
  if (deletedAt !== null) return "deleted"
  if (agent === null) return formerAgent ? "unpaired" : "unmanaged"
  return agent.status === "active" ? "managed" : "suspended"
}

export const manage = (workload: Workload, command: Command): Either.Either<Step<Management>, IllegalState> => {
  const step = management[managementOf(workload)][command]
  return typeof step === "string" ? Either.left(refusal(workload, step)) : Either.right(step)
}

export const refusal = ({ id }: Workload, code: keyof typeof refusals): IllegalState =>
  new IllegalState({ code, message: `Workload ${id} ${refusals[code]}` })

/** Only `offline` takes a host out of its peers' policy. */
export type Contact = "online" | "late" | "leaving" | "offline"

/** The agent sends the first two. The timer gives `warn` and `expire` when a silence has lasted long enough. */
export type Signal = "heartbeat" | "goodbye" | "warn" | "expire"

const back = to("online", "agent.update")
const leave = to("leaving", "agent.goodbye")
const expire = to("offline", "system_task.agent_offline_check")
const warn = to("late", "system_task.agent_missed_heartbeats_check")

// prettier-ignore
export const contact: Record<Contact, Record<Signal, Step<Contact>>> = {
  online:  { heartbeat: to("online"), goodbye: leave,         warn,                expire },
  late:    { heartbeat: back,         goodbye: leave,         warn: to("late"),    expire },
  leaving: { heartbeat: back,         goodbye: to("leaving"), warn: to("leaving"), expire },
  offline: { heartbeat: back,         goodbye: to("offline"), warn: to("offline"), expire: to("offline") }
}

export const contactOf = ({ online, agent }: Workload): Contact => {
  if (!online) return "offline"
  if (!agent?.absence) return "online"
  return agent.absence.reason === "goodbye" ? "leaving" : "late"
}

export const isError = ({ type }: Pick<Fault, "type">): boolean => type === "policy_failed" || type === "tampering"

export const healthOf = (faults: ReadonlyArray<Fault>): Agent["health"] =>
  faults.some(isError) ? "error" : faults.length > 0 ? "warning" : "active"

export const policyHealthOf = ({ status, health }: Agent): PolicyHealth => (status === "suspended" ? status : health)

/** The inbound TCP ports that stay open once the agent has gone, or null when it closes none itself. */
export const portsLeftOpen = (workload: Workload, restore: FirewallRestore): ReadonlyArray<number> | null => {
  if (restore !== "default") return null
  return isWindows(workload) ? [3389, 5985, 5986] : [22]
}
