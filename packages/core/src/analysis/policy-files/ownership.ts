import { Schema } from "effect"
import type { Reference } from "../../base/errors.js"
import { Count } from "../../base/schema/fields.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"

/**
 * That an object belongs to one owner's files, since an apply of theirs held it. Only what they own is deleted when it
 * leaves the files. The object is no reference, because this must outlive its deletion for that to be reported as drift.
 */
export const Ownership = Schema.Struct({
  id: Schema.String,
  owner: Schema.String,
  objectKind: Schema.String,
  objectId: Schema.Union(Schema.String, Schema.Number),
  /** The object's name and revision as the last apply left them. */
  objectName: Schema.String,
  objectRevision: Count,
  ...stamps
})
export type Ownership = typeof Ownership.Type

export const ownershipId = ({ kind, id }: Reference): string => `${kind}:${id}`

export const ownedKey = (owner: string, kind: string): string => `owned:${owner}:${kind}`

export const ownershipKind = defineKind({
  name: "policy_ownership",
  schema: Ownership,
  index: ({ owner, objectKind }) => [ownedKey(owner, objectKind)]
})
