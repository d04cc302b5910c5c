import { FastCheck as fc } from "effect"
import { pick, weighted } from "../arbitraries/choices.js"
import type { Model } from "./Model.js"

export type Lifecycle = "unmanaged" | "managed" | "suspended" | "unpaired" | "deleted"
export type LifecycleCommand = "pair" | "suspend" | "unsuspend" | "unpair" | "delete"

const moves: Record<LifecycleCommand, Partial<Record<Lifecycle, Lifecycle>>> = {
  pair: { unmanaged: "managed", unpaired: "managed" },
  suspend: { managed: "suspended", suspended: "suspended" },
  // Clients send `active` with every update, so it is accepted of a workload that has no agent.
  unsuspend: { suspended: "managed", managed: "managed", unmanaged: "unmanaged", unpaired: "unpaired" },
  unpair: { managed: "unpaired" },
  delete: { unmanaged: "deleted", unpaired: "deleted" }
}

/** One workload, from its creation to its deletion. */
export const lifecycle: Model<Lifecycle, LifecycleCommand, Lifecycle> = {
  initial: "unmanaged",
  command: pick("pair", "pair", "pair", "suspend", "suspend", "unsuspend", "unsuspend", "unpair", "unpair", "delete"),
  step: (state, command) => moves[command][state] ?? null,
  show: (state) => state
}

export interface Contact {
  readonly status: "online" | "late" | "leaving" | "offline"
  readonly silentMinutes: number
}
export type ContactCommand = "heartbeat" | "goodbye" | { readonly waitMinutes: number }

export const contactAfter = ({ status, silentMinutes }: Contact, command: ContactCommand): Contact => {
  if (command === "heartbeat") return { status: "online", silentMinutes: 0 }
  if (command === "goodbye") return { status: status === "offline" ? status : "leaving", silentMinutes: 0 }
  const minutes = silentMinutes + command.waitMinutes
  if (minutes >= (status === "leaving" ? 15 : 60)) return { status: "offline", silentMinutes: minutes }
  return { status: status === "online" && minutes >= 15 ? "late" : status, silentMinutes: minutes }
}

/** Whether the server counts on one paired agent, under the default timeouts. */
export const contact: Model<Contact, ContactCommand, Contact["status"]> = {
  initial: { status: "online", silentMinutes: 0 },
  command: weighted<ContactCommand>(
    [1, pick("heartbeat", "goodbye")],
    [2, fc.record({ waitMinutes: pick(1, 1, 14, 15, 44, 59) })]
  ),
  step: contactAfter,
  show: ({ status }) => status
}

export interface PairingKey {
  readonly uses: number
  readonly ageMinutes: number
  readonly isEnabled: boolean
  readonly isRevoked: boolean
}
export type PairingKeyCommand = "pair" | "disable" | "enable" | "revoke" | { readonly waitMinutes: number }

/** One key of a pairing profile with these limits. It shows how many hosts have paired. */
export const pairingKey = (limits: {
  readonly uses: number
  readonly lifespanMinutes: number
}): Model<PairingKey, PairingKeyCommand, number> => ({
  initial: { uses: 0, ageMinutes: 0, isEnabled: true, isRevoked: false },
  command: weighted<PairingKeyCommand>(
    [6, pick("pair")],
    [3, pick("disable", "enable", "enable", "revoke")],
    [3, fc.record({ waitMinutes: pick(1, limits.lifespanMinutes - 1) })]
  ),
  step: (key, command) => {
    if (typeof command === "object") return { ...key, ageMinutes: key.ageMinutes + command.waitMinutes }
    if (command === "revoke") return { ...key, isRevoked: true }
    if (command !== "pair") return { ...key, isEnabled: command === "enable" }
    const isGood = key.isEnabled && !key.isRevoked && key.uses < limits.uses && key.ageMinutes < limits.lifespanMinutes
    return isGood ? { ...key, uses: key.uses + 1 } : null
  },
  show: ({ uses }) => uses
})

/** Each field is the port of the one rule: in the active policy, as the host is given it, and as its agent has it. */
export interface StaticPolicy {
  readonly active: number
  readonly given: number
  readonly applied: number
}
export type StaticPolicyCommand = "apply" | "sync" | { readonly provisionPort: number }

/** The `security_policy_sync_state` of one static host, whose only rule opens port 80 at first. */
export const staticPolicy: Model<StaticPolicy, StaticPolicyCommand, "staged" | "syncing" | "applied"> = {
  initial: { active: 80, given: 80, applied: 80 },
  command: weighted<StaticPolicyCommand>([2, pick("apply", "sync")], [1, fc.record({ provisionPort: pick(80, 81) })]),
  step: (state, command) => {
    if (command === "apply") return { ...state, given: state.active }
    return command === "sync" ? { ...state, applied: state.given } : { ...state, active: command.provisionPort }
  },
  show: ({ active, given, applied }) => (given !== active ? "staged" : applied === given ? "applied" : "syncing")
}
