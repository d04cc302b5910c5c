// What the guard holds against a host, given what it has found out about it.
import { contactOf } from "../../inventory/agents/lifecycle.js"
import { isStaged } from "../../inventory/host-policy/staging.js"
import type { View } from "../../records/catalog/View.js"
import type { Managed } from "../../records/workloads.js"
import type { HostEvidence } from "../preview/evidence.js"
import type { Objection, ObjectionCause } from "./model.js"

export const unmanaged: Objection = { cause: "unmanaged", reason: "It has no agent, so it can enforce nothing" }

export const regionObjection = (region: string): Objection => ({
  cause: "region_unanswered",
  reason: `The check is inconclusive, since the region ${region} did not respond with its flows`
})

const objection = (cause: ObjectionCause, applies: boolean, reason: string): Array<Objection> =>
  applies ? [{ cause, reason }] : []

/** In these states a host would not start to enforce now, or not the policy that was checked. */
export const stateObjections = (view: View, workload: Managed): Array<Objection> => {
  const { agent, quarantine } = workload
  const isSuspended = agent.status === "suspended"
  const hasFailed = agent.hasNoPolicy || agent.faults.some(({ type }) => type === "policy_failed")
  const unwatched = "so the mode would take hold later, with nobody watching"
  return [
    ...objection("offline", !isSuspended && contactOf(workload) !== "online", `Its agent is not heard, ${unwatched}`),
    ...objection("suspended", isSuspended, `Its agent is suspended, ${unwatched}`),
    ...objection("quarantined", quarantine !== undefined, `It is quarantined, ${unwatched}`),
    ...objection("policy_failed", hasFailed, "Its agent could not apply its policy"),
    ...objection(
      "policy_staged",
      isStaged(view, workload),
      "It keeps older rules than were checked. Apply its staged policy"
    )
  ]
}

/** A preview passes with these. But each leaves out a whole kind of the host's traffic, which is too much here. */
const blindSpots: ReadonlyArray<string> = ["peers_only", "snapshots_only"]

export const evidenceObjections = (
  { strength, caveats, hoursObserved }: HostEvidence,
  minHours: number
): Array<Objection> => {
  const telling = caveats.filter(({ cause }) => strength === "none" || blindSpots.includes(cause))
  if (telling.length > 0) return objection("little_evidence", true, telling.map(({ reason }) => reason).join(". "))
  const reason = `It was observed for ${hoursObserved} of the ${minHours} hours that are asked for`
  return objection("little_evidence", hoursObserved < minHours, reason)
}

export interface Losses {
  /** Whether it would block recorded connections to a management port, its own or another host's. */
  readonly losesManagement: boolean
  readonly losesOther: boolean
  /** Its management ports, if somebody can reach one today and nobody could afterwards. */
  readonly closedPorts: ReadonlyArray<number>
}

export const trafficObjections = ({ losesManagement, losesOther, closedPorts }: Losses): Array<Objection> => [
  ...objection("management_lost", losesManagement, "It would block management access that is in use"),
  ...objection(
    "no_management_rule",
    closedPorts.length > 0,
    `Nobody could log in to it, since no rule lets an operator reach ${closedPorts.map((port) => `tcp/${port}`).join(" or ")}`
  ),
  ...objection("blocks_traffic", losesOther, "It would block traffic that gets through today")
]
