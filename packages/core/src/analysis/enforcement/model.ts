import { Schema } from "effect"
import { daySeconds } from "../../base/runtime/time.js"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, flag, integer, nullable, ShortText } from "../../base/schema/fields.js"
import type { Direction } from "../../evaluator/meaning/traffic.js"
import { choosesOneWay, hostFields, type Hosts, mostHosts } from "../../inventory/workloads/choose.js"
import { EnforcementMode } from "../../records/workloads.js"
import type { NamedEnd, NamedWorkload } from "../decisions/names.js"

/** The shortest trial. Each server looks for new ones twice as often, so none is ended late. */
export const shortestTrialSeconds = 10
export const longestTrialSeconds = 30 * daySeconds

/** What the guard weighs. */
export const evidenceFields = {
  startDate: explained(
    nullable(ShortText),
    "The start of the window of flows that the guard weighs; the default is all recorded flows."
  ),
  minHours: explained(
    defaulted(integer(0, 24 * 365), 24),
    "For how long a host must have been observed, 24 by default."
  )
}

export const EnforceRequest = Schema.Struct({
  ...hostFields,
  mode: explained(EnforcementMode, "The new mode, which hosts that are ready take at once, with no provision."),
  ...evidenceFields,
  revertAfterSeconds: explained(
    nullable(integer(shortestTrialSeconds, longestTrialSeconds)),
    "The hosts return to their former modes after so long, unless the change is confirmed first."
  ),
  force: explained(
    flag(false),
    "Also changes the managed hosts that the guard objects to, whose events keep the objections."
  ),
  dryRun: explained(flag(false), "Checks everything and gives the same answer, but stores nothing.")
}).pipe(Schema.filter(choosesOneWay))
export interface EnforceRequest extends Schema.Schema.Encoded<typeof EnforceRequest> {}

export const choosesNone = ({ workloads, labels, address, all }: Hosts): boolean =>
  (workloads ?? labels ?? address ?? all) === undefined

/** With no hosts, it confirms the trials that the caller started. */
export const ConfirmRequest = Schema.Struct({
  ...hostFields,
  force: explained(flag(false), "Also confirms hosts that have not reported their mode as applied."),
  dryRun: flag(false)
}).pipe(Schema.filter((given) => choosesNone(given) || choosesOneWay(given)))
export interface ConfirmRequest extends Schema.Schema.Encoded<typeof ConfirmRequest> {}

export const EnforcementQuery = Schema.Struct({
  workloads: explained(hostFields.workloads, "The workloads to ask about; the default is all that are on trial."),
  limit: defaulted(integer(0, mostHosts), 500)
})
export interface EnforcementQuery extends Schema.Schema.Encoded<typeof EnforcementQuery> {}

export const ObjectionCause = Schema.Literal(
  "unmanaged",
  "offline",
  "suspended",
  "quarantined",
  "policy_failed",
  "policy_staged",
  "little_evidence",
  "region_unanswered",
  "management_lost",
  "no_management_rule",
  "blocks_traffic",
  "breaks_assertion"
)
export type ObjectionCause = typeof ObjectionCause.Type

/** Why a host should not change its mode. */
export interface Objection {
  readonly cause: ObjectionCause
  readonly reason: string
}

/** Recorded connections with one peer on one port, which a host would block. */
export interface LostTraffic {
  readonly direction: Direction
  readonly peer: NamedEnd
  readonly proto: number
  readonly port: number | null
  readonly isManagement: boolean
  readonly connections: number
  readonly lastSeen: string
}

export interface HostMode {
  readonly workload: NamedWorkload
  readonly mode: EnforcementMode
  /** Null unless the mode is on trial. */
  readonly revert: { readonly mode: EnforcementMode; readonly at: string } | null
}

/**
 * - `changed`: it has the mode, by force if there are objections.
 * - `unchanged`: it had the mode already.
 * - `refused`: it keeps its mode, because of the objections.
 * - `skipped`: it has no agent, and was chosen only along with others, by its labels or by `all`.
 */
export const EnforceOutcome = Schema.Literal("changed", "unchanged", "refused", "skipped")
export type EnforceOutcome = typeof EnforceOutcome.Type

/** A chosen host as the call leaves it. */
export interface EnforcedHost extends HostMode {
  readonly outcome: EnforceOutcome
  readonly formerMode: EnforcementMode
  readonly objections: ReadonlyArray<Objection>
  /** What weakens the evidence, without being enough to refuse the host. */
  readonly caveats: ReadonlyArray<string>
  /** Null where the change does not tighten the host. */
  readonly hoursObserved: number | null
  /** A few examples, management access first. Flows that the caller may not see are left out. */
  readonly lostTraffic: ReadonlyArray<LostTraffic>
}

export interface EnforceResult {
  readonly counts: Readonly<Record<EnforceOutcome, number>>
  /** The refused come first, and then the forced. */
  readonly hosts: ReadonlyArray<EnforcedHost>
}

export interface AppliedMode extends HostMode {
  /** Whether its agent reports that its present policy, and so its mode, is in force. */
  readonly isApplied: boolean
}

export interface ConfirmResult {
  /** The chosen hosts that were on trial. One that is not confirmed has not applied its mode, and is on trial still. */
  readonly hosts: ReadonlyArray<AppliedMode & { readonly isConfirmed: boolean }>
}

export interface EnforcementStatus {
  readonly total: number
  readonly numApplied: number
  /** Those that have not applied their mode come first. */
  readonly hosts: ReadonlyArray<AppliedMode>
}
