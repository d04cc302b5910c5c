import { Schema } from "effect"
import { explained } from "../../../base/schema/descriptions.js"
import { defaulted } from "../../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../../../base/schema/ids.js"
import { defineKind, stamps } from "../../../records/catalog/Kind.js"
import { authorNames, ServerPort, Secret, serverFields } from "../model.js"

export const RadiusConfigId: IdSchema<RadiusConfigId> = idOf("radius_config", Uuid)
export type RadiusConfigId = Branded<string, "radius_config">

const fields = {
  ...serverFields,
  port: defaulted(ServerPort, 1812),
  authenticationMethod: defaulted(Schema.Literal("PAP"), "PAP")
}

export const RadiusConfigInput = Schema.Struct({
  ...fields,
  secret: explained(
    Schema.optional(Secret),
    "The shared secret, which is never shown, and which a new server or a change of the address or port must give."
  )
})
export interface RadiusConfigInput extends Schema.Schema.Encoded<typeof RadiusConfigInput> {}

export const RadiusConfig = Schema.Struct({ id: RadiusConfigId, ...fields, ...authorNames, ...stamps })
export type RadiusConfig = typeof RadiusConfig.Type

export const radiusConfigKind = defineKind({ name: "radius_config", schema: RadiusConfig, serverWide: true })
