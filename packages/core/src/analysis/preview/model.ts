import { Schema } from "effect"
import { defaulted, exactlyOneOf, integer, list, many, nullable, ShortText } from "../../base/schema/fields.js"
import { ForwardedTraffic } from "../../records/agents.js"
import { LabelId, LabelKey } from "../../records/labels.js"
import { Selection } from "../../records/policy-versions.js"
import { EnforcementMode, WorkloadId } from "../../records/workloads.js"

/** Labels or a mode that some workloads are supposed to have. It chooses them by their labels of today. */
export const Supposition = Schema.Struct({
  workloads: Schema.optional(list(WorkloadId, { min: 1 })),
  /** Chooses the workloads that carry all of these labels, so an empty list chooses every one. */
  matching: Schema.optional(list(LabelId, { max: 100 })),
  /** Each takes the place of the workload's label of the same key. */
  labels: many(LabelId, 100),
  removeKeys: many(LabelKey, 100),
  /** An unmanaged workload is supposed to have an agent too. */
  enforcementMode: Schema.optional(EnforcementMode),
  /** A supposed mode implies `enforce`, since a host is seldom meant to stay at recording. */
  forwardedTraffic: Schema.optional(ForwardedTraffic)
}).pipe(
  Schema.filter((given) =>
    given.labels.length + given.removeKeys.length === 0 &&
    (given.enforcementMode ?? given.forwardedTraffic) === undefined
      ? "needs `labels`, `removeKeys`, an `enforcementMode` or `forwardedTraffic` to suppose"
      : exactlyOneOf(given, ["workloads", "matching"])
  )
)
export type Supposition = typeof Supposition.Type

export const PreviewRequest = Schema.Struct({
  ...Selection.fields,
  /** A later supposition is laid over an earlier one. */
  suppose: many(Supposition, 1000),
  /** The window of recorded flows to replay. The default is all of them. */
  startDate: nullable(ShortText),
  endDate: nullable(ShortText),
  /** How many groups of connections, or hosts, each list holds at most. */
  limit: defaulted(integer(0, 100_000), 500)
})
export interface PreviewRequest extends Schema.Schema.Encoded<typeof PreviewRequest> {}
