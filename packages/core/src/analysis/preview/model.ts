import { Schema } from "effect"
import { explained } from "../../base/schema/descriptions.js"
import { defaulted, exactlyOneOf, integer, list, many, nullable, ShortText } from "../../base/schema/fields.js"
import { ForwardedTraffic } from "../../records/agents.js"
import { LabelId, LabelKey } from "../../records/labels.js"
import { Selection } from "../../records/policy-versions.js"
import { EnforcementMode, WorkloadId } from "../../records/workloads.js"

/** Labels or a mode that some workloads are supposed to have. It chooses them by their labels of today. */
export const Supposition = Schema.Struct({
  workloads: explained(
    Schema.optional(list(WorkloadId, { min: 1 })),
    "Chooses these workloads; give either this or `matching`."
  ),
  matching: explained(
    Schema.optional(list(LabelId, { max: 100 })),
    "Chooses the workloads that carry all of these labels today, so an empty list chooses every one."
  ),
  labels: explained(
    many(LabelId, 100),
    "Labels to suppose, each in the place of the workload's label of the same key."
  ),
  removeKeys: explained(many(LabelKey, 100), "The keys of the labels to take off."),
  enforcementMode: explained(
    Schema.optional(EnforcementMode),
    "The mode to suppose, under which an unmanaged workload is supposed to have an agent too."
  ),
  forwardedTraffic: explained(
    Schema.optional(ForwardedTraffic),
    "What the host is supposed to do with traffic that it forwards; a supposed mode implies `enforce`."
  )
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
  suppose: explained(
    many(Supposition, 1000),
    "Labels or modes to suppose of some workloads, laid over each other in order."
  ),
  startDate: explained(
    nullable(ShortText),
    "The start of the window of flows to replay, spelled as in a traffic query; the default is all flows."
  ),
  endDate: explained(nullable(ShortText), "The end of the window of flows to replay."),
  limit: explained(
    defaulted(integer(0, 100_000), 500),
    "The most groups or hosts in each list, 500 by default, while the counts cover all."
  )
})
export interface PreviewRequest extends Schema.Schema.Encoded<typeof PreviewRequest> {}
