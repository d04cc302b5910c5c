import { Schema } from "effect"
import { defaulted, integer } from "../../base/schema/fields.js"
import type { RuleAction } from "../../evaluator/meaning/precedence.js"
import type { Label } from "../../records/labels.js"
import type { NamedRule, NamedWorkload } from "../decisions/names.js"
import {
  evidenceFields,
  type HostMode,
  type LostTraffic,
  type Objection,
  type ObjectionCause
} from "../enforcement/model.js"
import type { Figures } from "../ransomware/model.js"

/** The most rows in one list of a report. */
export const mostReportRows = 200_000

export const RolloutQuery = Schema.Struct({
  /** The mode that hosts are to be ready for. */
  mode: defaulted(Schema.Literal("selective", "full"), "full"),
  ...evidenceFields,
  /** How many rows each list holds at most. */
  limit: defaulted(integer(0, mostReportRows), 500)
})
export interface RolloutQuery extends Schema.Schema.Encoded<typeof RolloutQuery> {}

/** How far a host has come, by what it does. An `inactive` one has an agent that is idle, suspended or without any policy. */
export const Stage = Schema.Literal("full", "selective", "visibility_only", "inactive", "unmanaged")
export type Stage = typeof Stage.Type

export interface Progress {
  readonly total: number
  readonly stages: Readonly<Record<Stage, number>>
  /** The share that is in selective or full enforcement, rounded down. */
  readonly enforcedPercent: number
  readonly numReady: number
}

export interface ApplicationProgress extends Progress {
  /** Null for the workloads that have no `app` label. */
  readonly name: string | null
  readonly labels: ReadonlyArray<Label>
}

export interface Listing<Row> {
  readonly total: number
  readonly listed: ReadonlyArray<Row>
}

export interface ReportedHost extends HostMode {
  readonly application: string | null
}

export interface CheckedHost extends ReportedHost {
  readonly hoursObserved: number
  readonly objections: ReadonlyArray<Objection>
  readonly lostTraffic: ReadonlyArray<LostTraffic>
}

export interface SilentHost {
  readonly workload: NamedWorkload
  readonly application: string | null
  /** Its agent has stopped sending heartbeats, or no flow of the window involves it. */
  readonly cause: "not_heard" | "no_flows"
  readonly isManaged: boolean
  /** When its agent was last heard, if that is the cause. */
  readonly since: string | null
}

export interface UsedRule {
  readonly rule: NamedRule
  readonly action: RuleAction
  readonly description: string | null
  /** Its sides and services in plain words, without its ruleset's scopes. */
  readonly from: string
  readonly to: string
  readonly services: string
  /** The whole rule, as a line of a policy file. */
  readonly text: string
  readonly hits: number
  readonly lastUsed: string | null
}

export interface RansomwareTrend {
  /** Of the managed servers, as in the history. */
  readonly coveragePercent: number
  /** With the unmanaged workloads too, which are protected from nothing. */
  readonly estateCoveragePercent: number
  /** One for each day since the first managed server, oldest first and ending today. */
  readonly history: ReadonlyArray<Figures & { readonly date: string }>
}

/** It counts and lists only what lies in the caller's scope. */
export interface RolloutReport {
  readonly orgName: string
  readonly generatedAt: string
  readonly mode: "selective" | "full"
  /** When the earliest flow of the window at one of the caller's hosts was first seen. Null if there is none. */
  readonly flowsSince: string | null
  readonly estate: Progress
  /** Those with the most hosts left to enforce come first. */
  readonly applications: Listing<ApplicationProgress>
  /** The hosts that `enforce` would change, and those that it would refuse. */
  readonly ready: Listing<CheckedHost>
  readonly notReady: Listing<CheckedHost> & {
    /** A host counts under each of its causes. The commonest comes first. */
    readonly causes: ReadonlyArray<{ readonly cause: ObjectionCause; readonly numHosts: number }>
  }
  readonly onTrial: Listing<ReportedHost>
  readonly silent: Listing<SilentHost>
  /** The regions of a supercluster whose flows are missing. No host is ready without them. */
  readonly unansweredRegions: ReadonlyArray<string>
  /**
   * The active rules that nothing used, and the others with the busiest first. Null for a caller who may not read traffic,
   * and while a region's flows are missing.
   */
  readonly rules: { readonly unused: Listing<UsedRule>; readonly used: Listing<UsedRule> } | null
  /** Null for a caller who may not read reports. */
  readonly ransomware: RansomwareTrend | null
}
