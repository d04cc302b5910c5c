import {
  ConfirmRequest,
  EnforcementQuery,
  EnforceRequest,
  OneTimeKeyRequest,
  RevokeKeysRequest,
  RolloutQuery
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { json, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { ConfirmRecord, EnforceRecord, KeyRecord, ReportRecord, StatusRecord } from "./records.js"

const path = `${org}/enforcement` as const

export const enforcementApi = {
  enforce: operation({
    method: "POST",
    path,
    summary: "Change the mode of the workloads that are ready for it, for good or on trial, and say why others are not",
    body: body(EnforceRequest),
    reply: json(EnforceRecord)
  }),
  confirm: operation({
    method: "POST",
    path: `${path}/confirm`,
    summary: "Keep modes that are on trial",
    body: { ...body(ConfirmRequest), whenEmpty: {} },
    reply: json(ConfirmRecord)
  }),
  status: operation({
    method: "POST",
    path: `${path}/status`,
    summary: "Say which of some workloads, or of those that are on trial, have applied their mode",
    auditable: false,
    body: {
      ...body(
        Schema.Struct({ ...EnforcementQuery.pick("workloads").fields, maxResults: EnforcementQuery.fields.limit })
      ),
      whenEmpty: {}
    },
    spellings: { limit: "max_results" },
    reply: json(StatusRecord)
  })
}

export const pairingKeysApi = {
  create: operation({
    method: "POST",
    path: `${org}/pairing_keys`,
    summary: "Make a key for one use and one day, with the line to paste on the host. It is shown only this once",
    body: { ...body(OneTimeKeyRequest), whenEmpty: {} },
    reply: json(KeyRecord)
  }),
  revoke: operation({
    method: "POST",
    path: `${org}/pairing_keys/revoke`,
    summary: "Void the one-time keys that are not used yet",
    body: { ...body(RevokeKeysRequest), whenEmpty: {} },
    reply: json(Schema.Struct({ count: Schema.Int }))
  })
}

export const rolloutApi = {
  report: operation({
    method: "GET",
    path: `${org}/analysis/rollout`,
    summary:
      "Report progress by application, hosts that are ready or silent, the use of rules, and ransomware exposure",
    query: query(Schema.encodedBoundSchema(RolloutQuery)),
    reply: json(ReportRecord)
  })
}
