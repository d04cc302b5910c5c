import type { Reference } from "@firebreak/core"
import {
  ChangeSubset,
  LongText,
  OptionalText,
  Override,
  PolicyVersionId,
  Provision,
  Revert,
  UpdateType
} from "@firebreak/core/internal"
import { Schema } from "effect"
import { body } from "../operations/body.js"
import { collection, created, json, noContent, operation, org, policy } from "../operations/Operation.js"
import { unfiltered } from "../operations/resource.js"
import { AuthorRef, Caps } from "../wire/common.js"
import { href, HrefText, withForm, written } from "../wire/forms.js"
import { hrefOf } from "../wire/hrefs.js"

const path = `${org}/sec_policy` as const
const spellings = { subset: "change_subset", message: "update_description" }

/** With no subset every pending change is meant, so a null, which is what a failed look-up gives a script, is refused. */
export const selection = {
  changeSubset: Schema.optional(
    withForm(Schema.encodedBoundSchema(ChangeSubset), { shape: ChangeSubset, nullIsAbsent: false })
  )
}

const VersionRecord = Schema.Struct({
  href: href(PolicyVersionId),
  version: Schema.Int,
  commitMessage: OptionalText,
  workloadsAffected: Schema.Int,
  objectCounts: Schema.Record({ key: Schema.String, value: Schema.Int }),
  createdAt: Schema.String,
  createdBy: AuthorRef
})

const ObjectHref = written<Reference>(HrefText, (reference, place) => hrefOf(place, reference))
export const ObjectRef = Schema.Struct({ href: ObjectHref })

const change = {
  href: ObjectHref,
  name: Schema.String,
  updateType: UpdateType,
  updatedAt: Schema.String,
  updatedBy: AuthorRef
}

const byCollection = <A, I>(value: Schema.Schema<A, I>): Schema.Record$<typeof Schema.String, Schema.Schema<A, I>> =>
  Schema.Record({ key: Schema.String, value })

export const provisioningApi = {
  provision: operation({
    method: "POST",
    path,
    summary: "Provision the pending changes, or a subset of them",
    body: body(
      Schema.Struct({
        updateDescription: Schema.optional(Schema.NullOr(LongText)),
        ...selection,
        ...Override.fields,
        changesDigest: Provision.fields.changesDigest
      })
    ),
    reply: created(VersionRecord),
    spellings
  }),
  versions: operation({
    method: "GET",
    path,
    summary: "List policy versions, newest first",
    query: unfiltered,
    reply: collection(VersionRecord)
  }),
  version: operation({ method: "GET", path: policy, summary: "Get a policy version", reply: json(VersionRecord) }),
  pending: operation({
    method: "GET",
    path: `${path}/pending`,
    summary: "List the pending changes by collection",
    query: unfiltered,
    reply: json(byCollection(Schema.Array(Schema.Struct({ ...change, caps: Caps }))))
  }),
  revertAll: operation({
    method: "DELETE",
    path: `${path}/pending`,
    summary: "Revert every pending change",
    reply: noContent
  }),
  revert: operation({
    method: "PUT",
    path: `${path}/delete`,
    summary: "Revert the pending changes, or a subset of them",
    body: body(Schema.Struct({ ...selection, diffDigest: Revert.fields.diffDigest })),
    reply: noContent,
    spellings
  }),
  dependencies: operation({
    method: "POST",
    path: `${policy}/dependencies`,
    summary: "List what a subset lacks before it can be provisioned or reverted",
    experimental: true,
    auditable: false,
    body: body(Schema.Struct({ operation: Schema.Literal("commit", "revert"), changeSubset: ChangeSubset })),
    reply: created(
      Schema.Array(
        Schema.Struct({ dependency: byCollection(ObjectRef), requiredBy: byCollection(Schema.Array(ObjectRef)) })
      )
    ),
    spellings
  }),
  impact: operation({
    method: "POST",
    path: `${path}/impact`,
    summary: "Count the workloads that a provision would reach",
    auditable: false,
    body: body(Schema.Struct(selection)),
    reply: created(
      Schema.Struct({
        numSets: Schema.Int,
        numManagedWorkloads: Schema.Int,
        numContainerWorkloads: Schema.Int,
        numUnmanagedWorkloads: Schema.Int,
        numVirtualServers: Schema.Int,
        allWorkloadsOptimization: Schema.Boolean
      })
    ),
    spellings
  }),
  modifiedObjects: operation({
    method: "GET",
    path: `${policy}/modified_objects`,
    summary: "List what a version changed",
    query: unfiltered,
    reply: collection(Schema.Struct({ ...change, objectType: Schema.String }))
  }),
  restore: operation({
    method: "POST",
    path: `${policy}/restore`,
    summary: "Bring back an older version as a new one. That version is audited like any provision",
    auditable: false,
    body: { ...body(Override), whenEmpty: {} },
    reply: created(VersionRecord)
  })
}
