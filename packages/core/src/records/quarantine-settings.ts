import { Schema } from "effect"
import { familyOf, IpBlock, parseBlock } from "../base/addresses/address.js"
import { many } from "../base/schema/fields.js"
import { defineKind, stamps } from "./catalog/Kind.js"

const shortestPrefix = { 4: 8, 6: 32 }

/** A quarantined host may call every responder, so a block as wide as the internet would undo its quarantine. */
const Responder = IpBlock.pipe(
  Schema.filter((text) => {
    const block = parseBlock(text)
    return (
      (block && block.prefix >= shortestPrefix[familyOf(block.first)]) ||
      "must be no wider than an IPv4 /8 or an IPv6 /32"
    )
  })
)

export const QuarantineSettingsFields = Schema.Struct({
  /** The addresses and CIDR blocks of those who may still reach a quarantined host, such as an incident team's. */
  responders: many(Responder, 1000)
})

export const quarantineSettingsId = 1

/** An org has this record from its first change of a setting on. It is not versioned, so a change acts at once. */
export const quarantineSettingsKind = defineKind({
  name: "quarantine_settings",
  schema: Schema.Struct({ id: Schema.Literal(quarantineSettingsId), ...QuarantineSettingsFields.fields, ...stamps })
})
