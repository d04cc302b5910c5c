import { Schema } from "effect"
import { IpBlock } from "../base/addresses/address.js"
import { many } from "../base/schema/fields.js"
import { defineKind, stamps } from "./catalog/Kind.js"

export const QuarantineSettingsFields = Schema.Struct({
  /** The addresses and CIDR blocks of those who may still reach a quarantined host, such as an incident team's. */
  responders: many(IpBlock, 1000)
})

export const quarantineSettingsId = 1

/** An org has this record from its first change of a setting on. It is not versioned, so a change acts at once. */
export const quarantineSettingsKind = defineKind({
  name: "quarantine_settings",
  schema: Schema.Struct({ id: Schema.Literal(quarantineSettingsId), ...QuarantineSettingsFields.fields, ...stamps })
})
