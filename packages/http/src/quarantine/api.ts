import { WorkloadId } from "@firebreak/core"
import {
  QuarantineQuery,
  QuarantineRequest,
  QuarantineSettingsFields,
  QuarantineSettingsPatch,
  QuarantineState,
  ReleaseRequest
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { json, noContent, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { href } from "../wire/forms.js"
import { QuarantineRecord } from "./record.js"

const path = `${org}/quarantine` as const

const host = {
  href: href(WorkloadId),
  name: Schema.String,
  quarantine: Schema.NullOr(QuarantineRecord),
  unblockedAddresses: Schema.Array(Schema.String)
}

const Change = Schema.Struct({ hosts: Schema.Array(Schema.Struct({ ...host, isChanged: Schema.Boolean })) })

const Progress = Schema.Struct({
  total: Schema.Int,
  isDone: Schema.Boolean,
  counts: Schema.Record({ key: QuarantineState, value: Schema.Int }),
  listed: Schema.Array(Schema.Struct({ ...host, state: QuarantineState }))
})

const Status = Schema.Struct({ hosts: Progress, peers: Progress })

export const quarantineApi = {
  list: operation({
    method: "GET",
    path,
    summary: "List the quarantined workloads, and say which of them and of their peers have applied it",
    query: query(Schema.encodedBoundSchema(QuarantineQuery.pick("limit"))),
    reply: json(Status)
  }),
  quarantine: operation({
    method: "POST",
    path,
    summary: "Cut workloads off from all but the server and the responders",
    body: body(QuarantineRequest),
    reply: json(Change)
  }),
  release: operation({
    method: "POST",
    path: `${path}/release`,
    summary: "Lift the quarantine of workloads",
    body: body(ReleaseRequest),
    reply: json(Change)
  }),
  status: operation({
    method: "POST",
    path: `${path}/status`,
    summary: "Say which of some workloads and of their peers have applied a quarantine or a release",
    auditable: false,
    body: {
      ...body(Schema.Struct({ ...QuarantineQuery.pick("workloads").fields, maxResults: QuarantineQuery.fields.limit })),
      whenEmpty: {}
    },
    spellings: { limit: "max_results" },
    reply: json(Status)
  }),
  getSettings: operation({
    conditional: true,
    method: "GET",
    path: `${path}/settings`,
    summary: "Get the responders, who may reach a quarantined host",
    reply: json(QuarantineSettingsFields)
  }),
  updateSettings: operation({
    conditional: true,
    method: "PUT",
    path: `${path}/settings`,
    summary: "Replace the responders",
    body: body(QuarantineSettingsPatch),
    reply: noContent
  })
}
