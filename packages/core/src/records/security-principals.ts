import { Schema } from "effect"
import { described } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema } from "../base/schema/ids.js"
import { defineKind, stamps } from "./catalog/Kind.js"

// A SID is a segment of the principal's href, so it holds nothing that a path would need escaped.
export const Sid = Schema.String.pipe(
  Schema.pattern(/^\w[\w.-]{0,254}$/, { description: "a SID of at most 255 letters, digits, '-', '_' and '.'" })
)

export const SecurityPrincipalId: IdSchema<SecurityPrincipalId> = idOf("security_principal", Sid)
export type SecurityPrincipalId = Branded<string, "security_principal">

export const SecurityPrincipalInput = Schema.Struct({ sid: Sid, ...described })
export interface SecurityPrincipalInput extends Schema.Schema.Encoded<typeof SecurityPrincipalInput> {}

export const SecurityPrincipal = Schema.Struct({ id: SecurityPrincipalId, ...SecurityPrincipalInput.fields, ...stamps })
export type SecurityPrincipal = typeof SecurityPrincipal.Type

export const securityPrincipalKind = defineKind({ name: "security_principal", schema: SecurityPrincipal })
