import { Schema } from "effect"
import { defaulted, described, integer, list } from "../../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, OrgId, Uuid } from "../../base/schema/ids.js"
import { defineKind, stamps } from "../../records/catalog/Kind.js"
import { RoleGrant } from "../../store/access/grants.js"
import { restricted } from "../access-restrictions/model.js"
import { UserId } from "../users/model.js"

export const ServiceAccountId: IdSchema<ServiceAccountId> = idOf("service_account", Uuid)
export type ServiceAccountId = Branded<string, "service_account">

export const maxAccountPermissions = 1000

export const ServiceAccountInput = Schema.Struct({
  ...described,
  permissions: list(RoleGrant, { max: maxAccountPermissions }),
  ...restricted
})
export interface ServiceAccountInput extends Schema.Schema.Encoded<typeof ServiceAccountInput> {}

/** A caller that is a program rather than a person. It has keys and roles, and no login. */
export const ServiceAccount = Schema.Struct({ id: ServiceAccountId, ...ServiceAccountInput.fields, ...stamps })
export type ServiceAccount = typeof ServiceAccount.Type

export const serviceAccountKind = defineKind({ name: "service_account", schema: ServiceAccount })

export const ApiKeyId: IdSchema<ApiKeyId> = idOf("api_key", Schema.String)
export type ApiKeyId = Branded<string, "api_key">

/** A key's `authUsername` is its id after this. */
export const keyPrefix = "api_"

export const ApiKeyInput = Schema.Struct({ ...described, ...restricted })
export interface ApiKeyInput extends Schema.Schema.Encoded<typeof ApiKeyInput> {}

/** -1 is never. */
const KeyLife = Schema.Struct({ expiresInSeconds: defaulted(integer(-1, 2_147_483_647), -1) })

/** What can be chosen of a service account's key. */
export const AccountKeyInput = Schema.Struct({ ...KeyLife.fields, ...restricted })
export interface AccountKeyInput extends Schema.Schema.Encoded<typeof AccountKeyInput> {}

export const ApiKey = Schema.Struct({
  id: ApiKeyId,
  /** The org of the service account, or the user's home. */
  orgId: OrgId,
  holder: Schema.Union(
    Schema.Struct({ kind: Schema.Literal("user"), id: UserId }),
    Schema.Struct({ kind: Schema.Literal("service_account"), id: ServiceAccountId })
  ),
  ...ApiKeyInput.fields,
  ...KeyLife.fields,
  secretHash: Schema.String,
  ...stamps
})
export type ApiKey = typeof ApiKey.Type

export const holderKey = ({ kind, id }: ApiKey["holder"]): string => `holder:${kind}:${id}`

export const apiKeyKind = defineKind({
  name: "api_key",
  schema: ApiKey,
  serverWide: true,
  index: ({ holder }) => [holderKey(holder)]
})

/** The two halves of HTTP Basic credentials. The secret is known only when the key is made. */
export const ApiCredentials = Schema.Struct({
  authUsername: Schema.String.pipe(
    Schema.pattern(/^api_[0-9a-f]{1,64}$/, { description: "api_ and then lower-case hex" })
  ),
  secret: Schema.String.pipe(Schema.pattern(/^[!-~]{16,256}$/, { description: "16 to 256 visible ASCII characters" }))
})
export type ApiCredentials = typeof ApiCredentials.Type
