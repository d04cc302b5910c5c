import { PolicyViews, WorkloadId } from "@firebreak/core"
import { Effect, Schema } from "effect"
import { implement } from "../operations/Group.js"
import { json, operation, policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { PolicyViewRecord, presentPolicyView } from "./record.js"

const api = {
  get: operation({
    method: "GET",
    path: `${policy}/policy_view`,
    summary: "Get the entries of a managed workload's firewall, with their peers' addresses",
    experimental: true,
    // Clients name the newest form of the answer that they can read, and there is only one.
    query: query(Schema.Struct({ workload: WorkloadId, maxApiVersion: Schema.optional(Schema.Int) })),
    reply: json(PolicyViewRecord)
  })
}

export const policyView = implement("policy_view", api, {
  get: ({ orgId, version, query: { workload } }) =>
    Effect.flatMap(PolicyViews, ({ get }) => get(orgId, workload, { version })).pipe(
      Effect.map((view) => presentPolicyView(workload, view))
    )
})
