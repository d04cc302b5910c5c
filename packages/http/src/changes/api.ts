import {
  DiffQuery,
  Obstacle,
  OptionalText,
  ReviewOptions,
  ReviewOutcome,
  RollbackRequest,
  UpdateType
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { PreviewRecord } from "../analysis/api.js"
import { body } from "../operations/body.js"
import { recordInPieces } from "../operations/in-pieces.js"
import { json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { ObjectRef, selection } from "../provisioning/api.js"
import { AuthorRef } from "../wire/common.js"

export const Edit = Schema.NullOr(Schema.Struct({ at: Schema.String, by: AuthorRef, name: OptionalText }))

const ObjectDiffs = Schema.Array(
  Schema.Struct({
    kind: Schema.String,
    object: Schema.NullOr(ObjectRef),
    name: Schema.String,
    action: UpdateType,
    edited: Edit,
    differences: Schema.Array(
      Schema.Struct({ field: Schema.String, action: UpdateType, before: OptionalText, after: OptionalText })
    )
  })
)

export const ReviewRecord = Schema.Struct({
  outcome: ReviewOutcome,
  changes: ObjectDiffs,
  preview: Schema.NullOr(PreviewRecord),
  obstacles: Schema.Array(Obstacle),
  digest: Schema.String,
  activeVersion: Schema.Int,
  numLeftPending: Schema.Int
})

const path = `${org}/changes` as const

export const changesApi = {
  diff: operation({
    method: "GET",
    path: `${path}/diff`,
    summary: "Compare two versions of the policy, or the draft, by name and rule by rule",
    query: query(DiffQuery),
    reply: recordInPieces(
      json(
        Schema.Struct({
          activeVersion: Schema.Int,
          changes: ObjectDiffs,
          digest: OptionalText,
          preview: Schema.NullOr(PreviewRecord)
        })
      )
    )
  }),
  provision: operation({
    method: "POST",
    path: `${path}/provision`,
    summary: "Show and preview the pending changes, and provision them unless they break something",
    body: { ...body(Schema.Struct({ ...selection, ...ReviewOptions.fields })), whenEmpty: {} },
    spellings: { subset: "change_subset" },
    reply: recordInPieces(json(ReviewRecord))
  }),
  rollback: operation({
    method: "POST",
    path: `${path}/rollback`,
    summary: "Show and preview the way back to an older version, and take it unless it breaks something",
    body: body(RollbackRequest),
    reply: recordInPieces(json(ReviewRecord))
  })
}
