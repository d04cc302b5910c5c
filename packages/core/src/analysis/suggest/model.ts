import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, flag, integer, list, text } from "../../base/schema/fields.js"
import type { RuleReference } from "../../evaluator/decisions/compile.js"
import type { Label } from "../../records/labels.js"
import type { RuleSetId } from "../../records/rule-sets.js"
import type { WorkloadId } from "../../records/workloads.js"
import { GroupingKeys, trafficSelection } from "../connections/selection.js"
import type { ShownHost } from "../connections/shown.js"
import { LinkChoice } from "../map/nodes.js"

export const mostSuggestions = 100_000

const question = {
  ...trafficSelection,
  by: explained(
    GroupingKeys,
    "The label keys that no rule generalises across, `app` and `env` by default, of which the first gets the rulesets."
  ),
  link: explained(Schema.optional(LinkChoice), "Asks only about the traffic of one link of a map."),
  ransomware: explained(flag(false), "Asks for boundaries on the risky services, and for rules for their real use.")
}
export type Question = Schema.Struct.Type<typeof question>

export const SuggestRequest = Schema.Struct({
  ...question,
  limit: explained(defaulted(integer(0, mostSuggestions), 500), "The most items in each list, 500 by default.")
})
export interface SuggestRequest extends Schema.Schema.Encoded<typeof SuggestRequest> {}

/** The question must be the one that gave the suggestions. */
export const ApplyRequest = Schema.Struct({
  ...question,
  ids: explained(
    list(text(1, 64), { min: 1, max: mostSuggestions }),
    "The suggestions to write to the draft; if one is no longer suggested for this question, nothing is written."
  ),
  dryRun: explained(flag(false), "Checks everything and gives the same answer, but stores nothing.")
})
export interface ApplyRequest extends Schema.Schema.Encoded<typeof ApplyRequest> {}

export const SuggestionKind = Schema.Literal("allow", "boundary", "narrow", "remove")

export const ReviewCause = Schema.Literal(
  "rare",
  "few_hosts",
  "sweep_like",
  "one_way",
  "broadcast",
  "risky_port",
  "unlabelled",
  "named_hosts",
  "many_addresses",
  "doubtful_use",
  "no_traffic",
  "unused"
)

export interface ReviewReason {
  readonly cause: typeof ReviewCause.Type
  readonly reason: string
}

/** How much of the network something takes in. An address outside the inventory counts as a host. */
export interface Breadth {
  readonly sources: number
  readonly destinations: number
  /** Of a source and a destination. */
  readonly pairs: number
  readonly ports: number
}

export interface Sightings extends Breadth {
  readonly connections: number
  readonly days: number
  readonly lastSeen: string | null
  /** The busiest connection. */
  readonly example: { readonly source: ShownHost; readonly destination: ShownHost; readonly service: string } | null
}

export interface Suggestion {
  /** A digest of what applying it writes. */
  readonly id: string
  readonly kind: typeof SuggestionKind.Type
  /** Whether it has no reason for a review. */
  readonly isRecommended: boolean
  readonly reasons: ReadonlyArray<ReviewReason>
  /** Null for a boundary. The id is null for a ruleset that is still to be made. */
  readonly ruleSet: {
    readonly id: RuleSetId | null
    readonly name: string
    readonly scopes: ReadonlyArray<string>
  } | null
  readonly boundaryName: string | null
  /** The rule or the boundary in the notation of policy files. It is null for a removal. */
  readonly line: string | null
  /** The same for the columns of a table, such as `role=web` and `tcp/443`. A removal has those of the rule that goes. */
  readonly terms: Readonly<Record<"from" | "to" | "services", ReadonlyArray<string>>> & { readonly extraScope: boolean }
  /** The rule that is narrowed or removed. */
  readonly replaces: { readonly rule: RuleReference; readonly line: string } | null
  /** What is made with it. */
  readonly newIpLists: ReadonlyArray<{ readonly name: string; readonly entries: ReadonlyArray<string> }>
  readonly newServices: ReadonlyArray<{ readonly name: string; readonly entries: ReadonlyArray<string> }>
  /** The suggestions without which this one is refused. */
  readonly requires: ReadonlyArray<string>
  /** The traffic that an allow rule is for, or the real use of a boundary's services. */
  readonly evidence: Sightings | null
  /** What an allow rule opens today. It is null too where that would count hosts outside the caller's scope. */
  readonly opens: Breadth | null
  readonly mayApply: boolean
}

export const ApartCause = Schema.Literal(
  "sweep",
  "roaming",
  "assertion",
  "deny",
  "blocked",
  "unanswered",
  "reply",
  "unlabelled_pod",
  "outside_scope"
)
export type ApartCause = typeof ApartCause.Type

/** Traffic that gets no rule: one source's sweeps, or what else went between two groups for one cause. */
export interface ApartTraffic extends Sightings {
  readonly cause: ApartCause
  readonly reason: string
  readonly source: string
  readonly destination: string
  /** The first few. */
  readonly services: ReadonlyArray<string>
}

export interface UnlabelledHost {
  readonly workload: { readonly id: WorkloadId; readonly name: string }
  readonly missingKeys: ReadonlyArray<string>
  /** The labels that it lacks, as a group has them that behaves like it. None if no group stands out. */
  readonly proposed: ReadonlyArray<Label>
  /** From 0 to 1: how much of its traffic and of that group's is the same. */
  readonly likeness: number | null
}

/** The org's ransomware coverage, in percent. */
export interface Coverage {
  readonly before: number
  /** With the draft and the recommended suggestions in force. */
  readonly after: number
  /** The same, once every host has an agent and is at least in selective enforcement. */
  readonly onceSelective: number
}

export interface SuggestionReport {
  /** The days of the window for which there is traffic. */
  readonly numDays: number
  /** A flow here is one source, one destination and one port. */
  readonly flows: {
    readonly allowed: number
    readonly recommended: number
    readonly forReview: number
    readonly apart: number
  }
  readonly numRecommended: number
  readonly numForReview: number
  /** The recommended come first, and then those for review, each by their ruleset's name. */
  readonly suggestions: ReadonlyArray<Suggestion>
  readonly numApart: number
  readonly apart: ReadonlyArray<ApartTraffic>
  readonly numUnlabelled: number
  readonly unlabelled: ReadonlyArray<UnlabelledHost>
  /** Null unless ransomware was asked about, by a caller who may read reports. */
  readonly coverage: Coverage | null
}

export interface AppliedSuggestions {
  readonly applied: ReadonlyArray<Suggestion>
}
