import { Schema } from "effect"
import { IpBlock } from "../../base/addresses/address.js"
import { described, list, many, nullable } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"

export const AccessRestrictionId: IdSchema<AccessRestrictionId> = idOf("access_restriction", Serial)
export type AccessRestrictionId = Branded<number, "access_restriction">

/** Whatever takes a password, an invitation or an auth token leads to a session, and counts as one. */
export const AccessMethod = Schema.Literal("api_keys", "user_sessions")
export type AccessMethod = typeof AccessMethod.Type

export const AccessRestrictionInput = Schema.Struct({
  ...described,
  ips: list(IpBlock, { min: 1, max: 1000 }),
  /** The ways in that it leaves open from anywhere. */
  enforcementExclusions: many(AccessMethod, AccessMethod.literals.length)
})
export interface AccessRestrictionInput extends Schema.Schema.Encoded<typeof AccessRestrictionInput> {}

/** The networks from which a principal, a service account or a key may call. */
export const AccessRestriction = Schema.Struct({ id: AccessRestrictionId, ...AccessRestrictionInput.fields, ...stamps })
export type AccessRestriction = typeof AccessRestriction.Type

export const accessRestrictionKind = defineKind({ name: "access_restriction", schema: AccessRestriction })

/** The field by which a record is put under a restriction. */
export const restricted = { accessRestriction: nullable(AccessRestrictionId) }
