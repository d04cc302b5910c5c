import { Schema } from "effect"
import { nullable, ShortText, text } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../../base/schema/ids.js"
import { type Claim, defineKind, stamps } from "../../records/catalog/Kind.js"
import { grantKey, roleGrantFields } from "../../store/access/grants.js"
import { foldName } from "../../store/access/names.js"
import { restricted } from "../access-restrictions/model.js"

export const PrincipalId: IdSchema<PrincipalId> = idOf("auth_security_principal", Uuid)
export type PrincipalId = Branded<string, "auth_security_principal">

export const PrincipalType = Schema.Literal("user", "group")

/** A group's name may be a whole DN, which can be longer than other names. */
export const PrincipalInput = Schema.Struct({
  type: PrincipalType,
  name: text(1, 1024),
  displayName: nullable(ShortText),
  ...restricted
})
export interface PrincipalInput extends Schema.Schema.Encoded<typeof PrincipalInput> {}

/** A username or a directory's group, to which roles are given. The one with no name stands for all the org's users. */
export const Principal = Schema.Struct({
  id: PrincipalId,
  ...PrincipalInput.fields,
  name: Schema.NullOr(PrincipalInput.fields.name),
  ...stamps
})
export type Principal = typeof Principal.Type

export const principalClaim = (type: Principal["type"], name: string | null): Claim => [
  "type_and_name",
  `${type}:${foldName(name ?? "")}`
]

export const principalKind = defineKind({
  name: "auth_security_principal",
  schema: Principal,
  unique: ({ type, name }) => [principalClaim(type, name)]
})

export const PermissionId: IdSchema<PermissionId> = idOf("permission", Uuid)
export type PermissionId = Branded<string, "permission">

export const PermissionInput = Schema.Struct({ ...roleGrantFields, authSecurityPrincipal: PrincipalId })
export interface PermissionInput extends Schema.Schema.Encoded<typeof PermissionInput> {}

export const PermissionRecord = Schema.Struct({ id: PermissionId, ...PermissionInput.fields, ...stamps })
export type PermissionRecord = typeof PermissionRecord.Type

export const permissionKind = defineKind({
  name: "permission",
  schema: PermissionRecord,
  unique: (permission) => [["permission", `${permission.authSecurityPrincipal} ${grantKey(permission)}`]]
})
