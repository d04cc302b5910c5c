import { LabelId, limits, WorkloadId } from "@firebreak/core"
import { list, OptionalText, queries, WorkloadInterface } from "@firebreak/core/internal"
import { Schema } from "effect"
import { body, eachOf } from "../operations/body.js"
import { BulkStatuses, Problems } from "../operations/bulk.js"
import { FetchedAt } from "../operations/conditions.js"
import { longCollection } from "../operations/long-collection.js"
import { NameQuery } from "../operations/named.js"
import { collection, created, json, noContent, operation, org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { exposureFilterNames, Representation, type Risks } from "../ransomware/workload-risks.js"
import { LegacyMode } from "../wire/aliases.js"
import { href, NestedHref } from "../wire/forms.js"
import { interfaceEchoes, WorkloadBody, workloadEchoes, WorkloadKeyRef } from "./bodies.js"
import { InterfaceRecord, presentWorkload, type ShownWorkload, WorkloadRecord } from "./record.js"

const path = `${org}/workloads` as const

const WorkloadQuery = Schema.extend(
  queries.workloads.pipe(Schema.omit("syncState", "ven")),
  Schema.Struct({
    ...Representation.fields,
    mode: Schema.optional(LegacyMode),
    ven: Schema.optional(href(WorkloadId, "ven")),
    syncState: Schema.optional(Schema.Literal("syncing", "applied", "staged", "true"))
  })
)

const workloads = list(WorkloadId, { min: 1, max: limits.bulkItems })
const keys = Schema.optional(list(Schema.String))

const plain = resourceApi({
  path,
  nouns: ["a workload", "workloads"],
  id: WorkloadId,
  query: query(WorkloadQuery, {
    ...exposureFilterNames,
    // Terraform spells these two as they are spelled for VENs.
    lastHeartbeatFrom: ["last_heartbeat_on[gte]", "last_heartbeat_at[gte]"],
    lastHeartbeatTo: ["last_heartbeat_on[lte]", "last_heartbeat_at[lte]"],
    exposureSeverity: "risk_summary.ransomware.workload_exposure_severity",
    venType: "ven.ven_type",
    activePceFqdn: "agent.active_pce_fqdn",
    syncState: "security_policy_sync_state",
    updateMode: "security_policy_update_mode"
  }),
  input: WorkloadBody,
  echoes: workloadEchoes,
  record: WorkloadRecord
})

export const workloadsApi = {
  ...plain,
  list: operation({
    ...plain.list,
    reply: longCollection(WorkloadRecord, {
      keyOf: ({ workload }: { readonly workload: ShownWorkload; readonly risks: Risks }) => workload.id,
      present: ({ workload, risks }) => presentWorkload(workload, risks)
    })
  }),
  get: operation({
    conditional: true,
    method: "GET",
    path: `${path}/:id`,
    params: { id: WorkloadId },
    summary: "Get a workload. With staged=true, it shows the policy that is staged for it",
    query: query(Schema.Struct({ ...Representation.fields, staged: Schema.optional(Schema.Boolean) })),
    reply: json(WorkloadRecord)
  }),
  bulkCreate: operation({
    method: "PUT",
    path: `${path}/bulk_create`,
    summary: "Create many unmanaged workloads",
    body: eachOf(body(WorkloadBody, { echoes: workloadEchoes })),
    reply: json(BulkStatuses)
  }),
  bulkUpdate: operation({
    method: "PUT",
    path: `${path}/bulk_update`,
    summary: "Change many workloads, each named by its href or by its external data",
    body: eachOf(
      body(
        Schema.extend(WorkloadBody, Schema.Struct({ href: Schema.optional(href(WorkloadId)), updatedAt: FetchedAt })),
        {
          echoes: workloadEchoes
        }
      )
    ),
    reply: json(BulkStatuses)
  }),
  bulkDelete: operation({
    method: "PUT",
    path: `${path}/bulk_delete`,
    summary: "Delete many unmanaged workloads. Only the failures are answered",
    experimental: true,
    body: eachOf(body(WorkloadKeyRef)),
    reply: json(Schema.Array(Schema.Struct({ href: OptionalText, errors: Problems })))
  }),
  setLabels: operation({
    method: "PUT",
    path: `${path}/set_labels`,
    summary: "Put labels on workloads, each in the place of the one of its key",
    body: body(
      Schema.Struct({
        workloads,
        labels: list(LabelId),
        deleteExistingKeys: keys,
        deleteExisting: Schema.optional(Schema.Boolean)
      })
    ),
    reply: noContent,
    spellings: { removeKeys: "delete_existing_keys" }
  }),
  removeLabels: operation({
    method: "PUT",
    path: `${path}/remove_labels`,
    summary: "Take labels off workloads",
    body: body(
      Schema.Struct({ workloads, labelKeys: keys, labels: Schema.optional(list(LabelId)) }).pipe(
        Schema.filter(({ labelKeys, labels }) => (labelKeys ?? labels) !== undefined || "needs `labelKeys` or `labels`")
      )
    ),
    reply: noContent,
    spellings: { removeKeys: "label_keys" }
  })
}

const InterfaceResource = Schema.Struct({ href: NestedHref, ...InterfaceRecord.fields })

const all = { path: `${path}/:id/interfaces`, params: { id: WorkloadId } } as const
const named = { path: `${all.path}/:name`, params: { id: WorkloadId, name: Schema.String } } as const

export const interfacesApi = {
  list: operation({
    ...all,
    method: "GET",
    summary: "List a workload's interfaces",
    query: query(NameQuery),
    reply: collection(InterfaceResource)
  }),
  get: operation({
    ...named,
    method: "GET",
    summary: "Get the first interface of a name",
    reply: json(InterfaceResource)
  }),
  create: operation({
    ...all,
    method: "POST",
    summary: "Add an interface to a workload",
    body: body(WorkloadInterface, { echoes: [InterfaceResource, interfaceEchoes], required: ["linkState"] }),
    reply: created(InterfaceResource)
  }),
  delete: operation({ ...named, method: "DELETE", summary: "Remove every interface of a name", reply: noContent })
}
