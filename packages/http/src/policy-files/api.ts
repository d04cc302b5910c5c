import {
  ApplyFilesRequest,
  ExportQuery,
  FilesRequest,
  OptionalText,
  PlanNoteCause,
  PlanRequest,
  Problem,
  ReviewOutcome,
  TestReport
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { Edit, ReviewRecord } from "../changes/api.js"
import { body } from "../operations/body.js"
import { recordInPieces } from "../operations/in-pieces.js"
import { json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"

const ExportRecord = Schema.Struct({
  owner: Schema.String,
  files: Schema.Array(Schema.Struct({ path: Schema.String, content: Schema.String })),
  numObjects: Schema.Int,
  numOwnedElsewhere: Schema.Int
})

const PlanRecord = Schema.Struct({
  ...ReviewRecord.fields,
  outcome: Schema.Literal(...ReviewOutcome.literals, "invalid"),
  digest: OptionalText,
  problems: Schema.Array(Problem),
  notes: Schema.Array(Schema.Struct({ cause: PlanNoteCause, kind: Schema.String, name: Schema.String, edited: Edit }))
})

const path = `${org}/policy_files` as const

export const policyFilesApi = {
  export: operation({
    method: "GET",
    path: `${path}/export`,
    summary: "Get the policy as YAML files that refer to everything by name, with their JSON Schema",
    query: query(ExportQuery),
    reply: recordInPieces(json(ExportRecord))
  }),
  plan: operation({
    method: "POST",
    path: `${path}/plan`,
    summary: "Show and preview what applying policy files would change",
    auditable: false,
    body: body(PlanRequest),
    reply: recordInPieces(json(PlanRecord))
  }),
  apply: operation({
    method: "POST",
    path: `${path}/apply`,
    summary: "Make the active policy say what policy files say, unless that breaks something",
    body: body(ApplyFilesRequest),
    reply: recordInPieces(json(PlanRecord))
  }),
  test: operation({
    method: "POST",
    path: `${path}/test`,
    summary: "Check the expectations and assertions of policy files on their test hosts",
    auditable: false,
    body: body(FilesRequest),
    reply: recordInPieces(json(TestReport))
  })
}
