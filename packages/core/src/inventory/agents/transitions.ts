import { Either } from "effect"
import type { IllegalState } from "../../base/errors.js"
import { markFor } from "../../evaluator/meaning/host-state.js"
import { type Agent, agentCredentialKind, type AgentStatus, type FirewallRestore } from "../../records/agents.js"
import { withHeldAddresses } from "../../records/container-addresses.js"
import { withAddresses } from "../../records/workload-addresses.js"
import { type Managed, type Workload, workloadKind } from "../../records/workloads.js"
import { changeOf, type ResourceChange } from "../../store/audit/events.js"
import type { EventType } from "../../store/audit/types.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { withEdit } from "../../store/resources/revise.js"
import { applyCurrentRules, settleApplied } from "../host-policy/staging.js"
import { type Command, contact, contactOf, manage, refusal, type Signal } from "./lifecycle.js"
import { noteRegionUse } from "./region-use.js"

// These carry out the steps of the lifecycle's tables. Whoever calls them has already checked the permission.

const warnings = /^(?:server_|system_task\.|agent\.tampering)/

/** An event names the agent's fields that changed, rather than repeat the whole agent before and after. */
export const changeBetween = (before: Workload | undefined, after: Workload): ResourceChange => {
  const flat = ({ agent, ...workload }: Workload): Workload => ({
    ...workload,
    agent: null,
    ...Object.fromEntries(Object.entries(agent ?? {}).map(([name, value]) => [agentField(name), value]))
  })
  const hidden = ["addresses", "formerAgent", "quarantine", agentField("openServicePorts")]
  const change = changeOf(workloadKind.name, before ? [flat(before), flat(after)] : [null, flat(after)], { hidden })
  const managed = { before: Boolean(before?.agent), after: after.agent !== null }
  return managed.before === managed.after ? change : { ...change, fields: { ...change.fields, managed } }
}

const agentField = (name: string): string => `agent${name.charAt(0).toUpperCase()}${name.slice(1)}`

/** Stores a workload's next form, and raises each event with the change. */
export const record = <W extends Workload>(
  tx: Transaction,
  [before, next]: readonly [Workload | undefined, W],
  events: ReadonlyArray<EventType>
): W => {
  const after = before === undefined ? next : withEdit(tx, before, next)
  tx.put(workloadKind, after)
  for (const type of events) {
    tx.raise({ type, severity: warnings.test(type) ? "warning" : "info", changes: [changeBetween(before, after)] })
  }
  return after
}

export const withAgent = (tx: Transaction, workload: Managed, fields: Partial<Agent>): Managed => ({
  ...workload,
  ...tx.updated(workload),
  agent: { ...workload.agent, ...fields }
})

/** An operator's change to an agent, for the operation's own event. One that changes nothing stores nothing. */
export const amend = (tx: Transaction, workload: Managed, fields: Partial<Agent>): Managed => {
  const next = withEdit(tx, workload, withAgent(tx, workload, fields))
  const change = changeBetween(workload, next)
  if (Object.keys(change.fields).length === 0) return workload
  tx.put(workloadKind, next)
  tx.audit(change)
  return next
}

export const isManaged = (workload: Workload): workload is Managed => workload.agent !== null

export const requireManaged = (workload: Workload): Either.Either<Managed, IllegalState> =>
  isManaged(workload) ? Either.right(workload) : Either.left(refusal(workload, "workload_not_managed"))

export const newAgent = (
  tx: Transaction,
  fields: Pick<Agent, "id" | "paired" | "activePceFqdn" | "version" | "venType" | "openServicePorts"> & Partial<Agent>
): Agent => ({
  status: "active",
  suspensionMark: null,
  replaces: null,
  activationType: "pairing_key",
  name: null,
  description: null,
  managedSince: tx.now,
  lastHeartbeatAt: tx.now,
  lastGoodbyeAt: null,
  resumedAt: null,
  absence: null,
  faults: [],
  targetPceFqdn: null,
  upgrade: null,
  rapidFlowsUntil: null,
  containerCluster: null,
  capabilities: null,
  isForwarding: false,
  ipTablesSaved: false,
  forwardedTraffic: "enforce",
  hasNoPolicy: false,
  health: "active",
  syncState: "syncing",
  uptimeSeconds: 0,
  ...fields
})

/** Gives a workload its agent, and voids the credentials of earlier ones. `previous` is absent when it is new. */
export const activateAgent = (
  tx: Transaction,
  previous: Workload | undefined,
  { agent, ...fields }: Omit<Managed, "addresses">,
  command: Extract<Command, "pair" | "pairAgain"> = "pair"
): Either.Either<Managed, IllegalState> =>
  Either.map(manage(previous ?? { ...fields, agent: null, addresses: [] }, command), ({ events }) => {
    const earlier = previous?.agent ?? previous?.formerAgent
    for (const id of [earlier?.id, earlier?.replaces]) {
      if (id && id !== agent.replaces) tx.remove(agentCredentialKind, id)
    }
    const held = previous && withHeldAddresses(tx.view, previous)
    const next = { ...withAddresses({ ...fields, agent, formerAgent: undefined }, held), agent }
    applyCurrentRules(tx, record(tx, [previous, next], events))
    noteRegionUse(tx, agent.activePceFqdn)
    return next
  })

const changeStatus = (
  tx: Transaction,
  workload: Workload,
  status: AgentStatus,
  markOf: (agent: Agent) => Agent["suspensionMark"]
): Either.Either<Managed, IllegalState> =>
  Either.gen(function* () {
    const { events } = yield* manage(workload, status === "suspended" ? "suspend" : "unsuspend")
    const managed = yield* requireManaged(workload)
    const { agent } = managed
    const suspensionMark = status === "suspended" ? markOf(agent) : null
    if (events.length === 0 && suspensionMark === agent.suspensionMark) return managed
    const resumedAt = status === "active" ? tx.now : agent.resumedAt
    const next = withAgent(tx, managed, { status, suspensionMark, resumedAt })
    return record(tx, [workload, next], events.length > 0 ? events : ["agent.update"])
  })

/** Takes an agent's own word that it has lifted its rules, or that it enforces again. */
export const takeAgentStatus = (
  tx: Transaction,
  workload: Managed,
  status: AgentStatus
): Either.Either<Managed, IllegalState> => changeStatus(tx, workload, status, () => null)

/** Marks a workload's agent suspended, which leaves its host's rules alone, or ends a suspension of either kind. */
export const setAgentStatus = (
  tx: Transaction,
  workload: Workload,
  status: AgentStatus
): Either.Either<Managed, IllegalState> =>
  changeStatus(tx, workload, status, (agent) => {
    // An attached agent cannot report for itself, so the word of the product that embeds the engine counts as its own.
    if (!agent.paired && tx.author.type === "system") return null
    if (agent.status === "suspended") return agent.suspensionMark
    return markFor(agent.paired || agent.syncState === "applied")
  })

/** Makes a workload unmanaged. The agent's credentials stay, so that it can still learn what to leave behind. */
export const deactivateAgent = (
  tx: Transaction,
  workload: Workload,
  firewallRestore: FirewallRestore
): Either.Either<Workload, IllegalState> =>
  Either.gen(function* () {
    const { events } = yield* manage(workload, "unpair")
    const { agent } = yield* requireManaged(workload)
    if (agent.replaces !== null) tx.remove(agentCredentialKind, agent.replaces)
    const formerAgent = {
      ...agent,
      openServicePorts: [],
      faults: [],
      health: "active",
      upgrade: null,
      containerCluster: null,
      replaces: null,
      unpairedAt: tx.now,
      unpairedRevision: tx.revision,
      // An idle host's firewall was never taken over, so there is nothing to put in its place.
      firewallRestore: workload.enforcementMode === "idle" ? "saved" : firewallRestore
    } as const
    // An unmanaged workload's public address counts in policy, and this one would let in all who share the host's NAT.
    const unmanaged = { ...workload, ...tx.updated(workload), agent: null, formerAgent, publicIp: null }
    const next = withAddresses(unmanaged, workload)
    settleApplied(tx, record(tx, [workload, next], events))
    return next
  })

/** Unpairs a workload whose host has become another, so that it does not keep the host's addresses and go offline. */
export const abandon = (tx: Transaction, workload: Workload): Either.Either<void, IllegalState> =>
  Either.gen(function* () {
    const resumed = yield* setAgentStatus(tx, workload, "active")
    yield* deactivateAgent(tx, resumed, "saved")
    // If the host was a clone, the original must go on enforcing, and not be told to remove its rules.
    tx.remove(agentCredentialKind, resumed.agent.id)
  })

/** Moves a host between online, late, leaving and offline. `heardAt` is the time of its last heartbeat. */
export const signal = (tx: Transaction, workload: Managed, given: Signal, heardAt: string): Managed => {
  const from = contactOf(workload)
  const { state, events } = contact[from][given]
  if (state === from) return workload
  const { absence } = workload.agent
  const silence = { reason: "silence", since: tx.now } as const
  const fields: Record<typeof state, Partial<Agent>> = {
    online: { absence: null },
    late: { absence: silence },
    leaving: { absence: { reason: "goodbye", since: tx.now }, lastGoodbyeAt: tx.now },
    offline: { absence: absence ?? silence }
  }
  const next = {
    ...withAgent(tx, workload, { ...fields[state], lastHeartbeatAt: heardAt }),
    online: state !== "offline"
  }
  record(tx, [workload, next], events)
  if (from === "offline") applyCurrentRules(tx, next)
  return next
}
