// The whole system as plain values. It knows no rule about dependencies: it makes a change, and refuses it if anything
// then names what is not there.
import type { EnforcementMode } from "@firebreak/core"
import {
  type Contact,
  contact,
  contactAfter,
  type Lifecycle,
  lifecycle,
  type LifecycleCommand
} from "../models/agents.js"
import {
  type AgentCommand,
  type Command,
  type Definition,
  type HostCommand,
  type HostName,
  type NameOf,
  type PolicyCommand,
  type PolicyName,
  policyNames
} from "./commands.js"

export type Policy = ReadonlyMap<string, Definition>

export interface Host {
  readonly lifecycle: Lifecycle
  readonly contact: Contact
  readonly labels: ReadonlyArray<NameOf<"label">>
  readonly mode: EnforcementMode
  readonly subnet: 0 | 1
  /** The subnet that it was in when it was quarantined, or null while it is not. */
  readonly quarantinedIn: 0 | 1 | null
  /** What its agent does. It has none while it is not paired, nor when the answer with the credentials was lost. */
  readonly agent: "running" | "silent" | "none"
}

export interface State {
  /** The labels and hosts that exist, each with the number of versions that there were when it was made. */
  readonly born: ReadonlyMap<string, number>
  readonly hosts: ReadonlyMap<HostName, Host>
  readonly draft: Policy
  readonly active: Policy
  readonly versions: ReadonlyArray<Policy>
  /** The types of the lifecycle's events so far. */
  readonly events: ReadonlyArray<string>
}

const empty = new Map<never, never>()
export const initial: State = { born: empty, hosts: empty, draft: empty, active: empty, versions: [empty], events: [] }

const put = <K, V>(map: ReadonlyMap<K, V>, key: K, value: V | undefined): ReadonlyMap<K, V> => {
  const next = new Map(map)
  if (value === undefined) next.delete(key)
  else next.set(key, value)
  return next
}

const namedBy = (object: Definition): ReadonlyArray<string> => {
  if ("members" in object) return object.members
  if ("blocks" in object) return object.blocks
  return "allow" in object ? [object.scope, ...object.allow, ...object.overrideDeny].flat() : []
}

/** Whether all that the policy names exists, and nothing contains itself. */
const isWhole = (policy: Policy, exists: (name: string) => boolean): boolean => {
  const isGrounded = (name: string, path: ReadonlyArray<string>): boolean => {
    const object = policy.get(name)
    if (object === undefined) return name === "all" || exists(name)
    return !path.includes(name) && namedBy(object).every((named) => isGrounded(named, [...path, name]))
  }
  return [...policy.keys()].every((name) => isGrounded(name, []))
}

const isSound = ({ born, hosts, draft, active }: State): boolean => {
  const exists = (name: string): boolean => born.has(name)
  return isWhole(draft, exists) && isWhole(active, exists) && [...hosts.values()].every((h) => h.labels.every(exists))
}

export const pendingIn = ({ draft, active }: State, among = policyNames): ReadonlyArray<PolicyName> =>
  among.filter((name) => draft.get(name) !== active.get(name))

const copied = (changes: ReadonlyArray<PolicyName>, from: Policy, to: Policy): Policy =>
  changes.reduce((policy, name) => put(policy, name, from.get(name)), to)

const activated = (state: State, active: Policy): State => ({ ...state, active, versions: [...state.versions, active] })

const editPolicy = (state: State, command: PolicyCommand): State | null => {
  const { born, draft, active, versions } = state
  switch (command.type) {
    case "write":
      if (JSON.stringify(draft.get(command.object.name)) === JSON.stringify(command.object)) return state
      // The copy makes the object pending even when its content is the active one's again.
      return { ...state, draft: put(draft, command.object.name, { ...command.object }) }
    case "delete":
      return draft.has(command.name) || active.has(command.name)
        ? { ...state, draft: put(draft, command.name, undefined) }
        : null
    case "provision": {
      const changes = pendingIn(state, command.only)
      return changes.length === 0 ? state : activated(state, copied(changes, draft, active))
    }
    case "revert":
      return { ...state, draft: copied(pendingIn(state, command.only), active, draft) }
    case "restore": {
      const number = versions.length - command.back
      const older = versions[number - 1]
      const hasLasted = (name: string): boolean => (born.get(name) ?? Infinity) < number
      const isPossible = older !== undefined && pendingIn(state).length === 0 && isWhole(older, hasLasted)
      return isPossible ? activated({ ...state, draft: older }, older) : null
    }
    case "createLabel":
      return born.has(command.name) ? null : { ...state, born: put(born, command.name, versions.length) }
    case "deleteLabel":
      return born.has(command.name) ? { ...state, born: put(born, command.name, undefined) } : null
  }
}

export const isPaired = (host: Host | undefined): boolean =>
  host?.lifecycle === "managed" || host?.lifecycle === "suspended"

const isQuarantined = (host: Host | undefined): boolean => (host?.quarantinedIn ?? null) !== null

/** The step that raises each event. */
export const lifecycleEvents: Readonly<Record<string, (before: Host | undefined, after: Host) => boolean>> = {
  "agent.activate": (a, b) => !isPaired(a) && isPaired(b),
  "agent.deactivate": (a, b) => isPaired(a) && !isPaired(b),
  "agent.suspend": (a, b) => a?.lifecycle === "managed" && b.lifecycle === "suspended",
  "agent.unsuspend": (a, b) => a?.lifecycle === "suspended" && b.lifecycle === "managed",
  "workload.quarantine": (a, b) => !isQuarantined(a) && isQuarantined(b),
  "workload.release": (a, b) => isQuarantined(a) && !isQuarantined(b),
  "agent.goodbye": (a, b) => a?.contact.status !== "leaving" && b.contact.status === "leaving",
  "system_task.agent_offline_check": (a, b) => a?.contact.status !== "offline" && b.contact.status === "offline"
}

const withHost = (state: State, name: HostName, host: Host): State => {
  const isGone = host.lifecycle === "deleted"
  const raised = Object.entries(lifecycleEvents).filter(([, isRaised]) => isRaised(state.hosts.get(name), host))
  return {
    ...state,
    born: put(state.born, name, isGone ? undefined : (state.born.get(name) ?? state.versions.length)),
    hosts: put(state.hosts, name, isGone ? undefined : host),
    events: [...state.events, ...raised.map(([type]) => type)]
  }
}

const newHost: Host = {
  lifecycle: "unmanaged",
  contact: contact.initial,
  labels: [],
  mode: "full",
  subnet: 0,
  quarantinedIn: null,
  agent: "none"
}

const heard = (host: Host): Host => ({ ...host, contact: { ...host.contact, silentMinutes: 0 } })

const moved = (host: Host, command: LifecycleCommand): Host | null => {
  const next = lifecycle.step(host.lifecycle, command)
  if (next === null) return null
  // Silence counts anew from the end of a suspension.
  return { ...(host.lifecycle === "suspended" && next === "managed" ? heard(host) : host), lifecycle: next }
}

const editHost = (host: Host | undefined, command: HostCommand): Host | null => {
  if (command.type === "createHost") return newHost
  if (command.type === "pair") return moved({ ...newHost, ...host, contact: contact.initial, agent: "running" }, "pair")
  if (host === undefined) return null
  if (command.type === "relabel") return { ...host, labels: command.labels }
  if (command.type === "setMode") return { ...host, mode: command.mode }
  if (command.type === "quarantine") return { ...host, quarantinedIn: host.quarantinedIn ?? host.subnet }
  if (command.type === "release") return { ...host, quarantinedIn: null }
  if (command.type === "deleteHost" && isQuarantined(host)) return null
  if (command.type === "unpair") return moved({ ...host, agent: "none" }, "unpair")
  return moved(host, command.type === "deleteHost" ? "delete" : command.type)
}

const hear = (host: Host, does: AgentCommand["does"]): Host | null => {
  if (does === "fallSilent") return { ...host, agent: "silent" }
  if (does === "goodbye") return { ...host, agent: "silent", contact: contactAfter(host.contact, does) }
  const online: Host = { ...host, agent: "running", contact: contactAfter(host.contact, "heartbeat") }
  if (does === "move") return { ...online, subnet: host.subnet === 0 ? 1 : 0 }
  return does === "sync" ? online : moved(online, does === "resume" ? "unsuspend" : does)
}

const waited = (state: State, waitMinutes: number, canStore: boolean): State =>
  [...state.hosts].reduce((next, [name, host]) => {
    if (host.lifecycle !== "managed") return next
    const after = contactAfter(host.contact, { waitMinutes })
    return withHost(next, name, { ...host, contact: canStore ? after : { ...after, status: host.contact.status } })
  }, state)

/** False for a command that would make a second record of one name, or that has nobody to give it. */
export const applies = ({ hosts, draft, active }: State, command: Command): boolean => {
  if (command.type === "createHost") return !hosts.has(command.host)
  if (command.type === "pair") return !isPaired(hosts.get(command.host))
  if (command.type === "agent") return (hosts.get(command.host)?.agent ?? "none") !== "none"
  return command.type !== "write" || draft.has(command.object.name) || !active.has(command.object.name)
}

const changed = (state: State, command: Command): State | null => {
  if (command.type === "restart") return state
  if (command.type === "wait") return waited(state, command.minutes, true)
  if (!("host" in command)) return editPolicy(state, command)
  const host = state.hosts.get(command.host)
  const next = command.type === "agent" ? host && hear(host, command.does) : editHost(host, command)
  return next ? withHost(state, command.host, next) : null
}

/** The state after a command, or null when the command must be refused. */
export const step = (state: State, command: Command): State | null => {
  const next = changed(state, command)
  return next !== null && isSound(next) ? next : null
}

/** The state after a command whose commits failed. Time passes and heartbeats are heard without any. */
export const unstored = (state: State, command: Command): State => {
  if (command.type === "wait") return waited(state, command.minutes, false)
  const host = command.type === "agent" && state.hosts.get(command.host)
  return host ? withHost(state, command.host, heard(host)) : state
}

/** The state after a command that had its effect, but whose caller never learned so. */
export const unanswered = (state: State, command: Command): State => {
  const host = command.type === "pair" && state.hosts.get(command.host)
  return host ? withHost(state, command.host, { ...host, agent: "none" }) : state
}

export const addressOf = (name: HostName, subnet: number): string => `10.0.${subnet}.${1 + Number(name.slice(1))}`
