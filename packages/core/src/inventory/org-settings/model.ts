import { Schema } from "effect"
import { integer } from "../../base/schema/fields.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"

/** The number of workloads that the org means to protect. It is shown beside the figures, and enters none of them. */
const Target = integer(1, 9_999_999)

export const OrgSettingsInput = Schema.Struct({ numAssetsRequiringRansomwareProtection: Schema.optional(Target) })
export interface OrgSettingsInput extends Schema.Schema.Type<typeof OrgSettingsInput> {}

export const OrgSettingsFields = Schema.Struct({ numAssetsRequiringRansomwareProtection: Schema.NullOr(Target) })

export const orgSettingsId = 1

/** An org has this record from its first change of a setting on. */
export const orgSettingsKind = defineKind({
  name: "org_settings",
  schema: Schema.Struct({ id: Schema.Literal(orgSettingsId), ...OrgSettingsFields.fields, ...stamps })
})
