import { Schema } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { defaulted, flag, integer, text } from "../../base/schema/fields.js"
import { quarantinesOf } from "../../evaluator/meaning/quarantine.js"
import { choosesOneWay, hostFields, mostHosts } from "../../inventory/workloads/choose.js"
import { type ShownQuarantine, shownQuarantine } from "../../inventory/workloads/quarantine.js"
import type { View } from "../../records/catalog/View.js"
import type { Workload, WorkloadId } from "../../records/workloads.js"

export const QuarantineRequest = Schema.Struct({
  ...hostFields,
  reason: text(1, 1024).pipe(Schema.filter((reason) => reason.trim() !== "" || "must not be blank")),
  /** Checks everything and gives the same answer, but stores nothing. */
  dryRun: flag(false)
}).pipe(Schema.filter(choosesOneWay))
export interface QuarantineRequest extends Schema.Schema.Encoded<typeof QuarantineRequest> {}

export const ReleaseRequest = Schema.Struct({ ...hostFields, dryRun: flag(false) }).pipe(Schema.filter(choosesOneWay))
export interface ReleaseRequest extends Schema.Schema.Encoded<typeof ReleaseRequest> {}

export const QuarantineQuery = Schema.Struct({
  /** The hosts to ask about, which may have been released. The default is all that are quarantined. */
  workloads: hostFields.workloads,
  /** How many hosts each list holds at most. */
  limit: defaulted(integer(0, mostHosts), 500)
})
export interface QuarantineQuery extends Schema.Schema.Encoded<typeof QuarantineQuery> {}

export interface QuarantineHost {
  readonly id: WorkloadId
  readonly name: string
  readonly quarantine: ShownQuarantine | null
  /** The addresses of a quarantined host that its peers do not block, because another workload has them too. */
  readonly unblockedAddresses: ReadonlyArray<string>
}

export const nameOf = ({ id, name, hostname }: Workload): string => name || hostname || id

export const unblockedAddressesOf = (view: View, { quarantine, addresses }: Workload): Array<string> => {
  const blocked = quarantine && quarantinesOf(view)?.blocked
  return blocked ? addresses.flatMap(({ address }) => (blocked.has(parseAddress(address) ?? 0n) ? [] : address)) : []
}

export const hostOf = (view: View, workload: Workload): QuarantineHost => ({
  id: workload.id,
  name: nameOf(workload),
  quarantine: shownQuarantine(workload) ?? null,
  unblockedAddresses: unblockedAddressesOf(view, workload)
})

/** The chosen hosts as the call leaves them. One that is not changed was quarantined, or released, already. */
export interface QuarantineChange {
  readonly hosts: ReadonlyArray<QuarantineHost & { readonly isChanged: boolean }>
}

/**
 * Whether a host has carried out a quarantine or a release, and if not, why.
 *
 * - `applied`: its agent reports that the host's present policy is in force.
 * - `pending`: its agent is being heard, and has not reported that yet.
 * - `failed`: its agent reports that it could not apply a policy.
 * - `offline`: its agent is not being heard.
 * - `suspended`: its agent has lifted its rules, so it blocks nothing.
 * - `limited`: its agent lacks a capability that a quarantine needs, so it blocks only in part.
 * - `unpaired`: it has no agent, but one that was unpaired during a quarantine keeps those rules until it pairs again.
 * - `unmanaged`: it never had an agent, so only its peers block it.
 */
export const QuarantineState = Schema.Literal(
  "applied",
  "pending",
  "failed",
  "offline",
  "suspended",
  "limited",
  "unpaired",
  "unmanaged"
)
export type QuarantineState = typeof QuarantineState.Type

export interface QuarantineProgress {
  readonly total: number
  /** Whether none of them has anything left to carry out. */
  readonly isDone: boolean
  readonly counts: Readonly<Record<QuarantineState, number>>
  /** Those that have not applied it come first. */
  readonly listed: ReadonlyArray<QuarantineHost & { readonly state: QuarantineState }>
}

/** It counts and lists only workloads in the caller's scope. */
export interface QuarantineStatus {
  readonly hosts: QuarantineProgress
  /**
   * Every other managed workload. Only those that have not applied it are listed. They are not done while a host has an
   * address that they do not block, or had none.
   */
  readonly peers: QuarantineProgress
}
