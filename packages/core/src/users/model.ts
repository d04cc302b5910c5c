import { Schema } from "effect"
import { defineKind, stamps } from "../catalog/Kind.js"
import { LongText, Name, nullable } from "../schema/fields.js"
import { idOf, OrgId, Serial } from "../schema/ids.js"

export const UserId = idOf("user", Serial)
export type UserId = typeof UserId.Type

export const Username = Name.pipe(Schema.pattern(/^[^\s@:]+@[^\s@:]+$/, { description: "an e-mail address" }))

/** The owner of an org. */
export const User = Schema.Struct({
  id: UserId,
  homeOrg: OrgId,
  username: Name,
  passwordHash: Schema.NullOr(Schema.String),
  ...stamps
})
export type User = typeof User.Type

export const userKind = defineKind({
  name: "user",
  schema: User,
  serverWide: true,
  unique: ({ username }) => [["username", username.toLowerCase()]]
})

export const ApiKeyId = idOf("api_key", Schema.String)

export const ApiKey = Schema.Struct({
  id: ApiKeyId,
  user: UserId,
  name: Name,
  description: nullable(LongText),
  secretHash: Schema.String,
  ...stamps
})
export type ApiKey = typeof ApiKey.Type

export const apiKeyKind = defineKind({ name: "api_key", schema: ApiKey, serverWide: true })

/** The two halves of HTTP Basic credentials. The secret is known only when the key is made. */
export const ApiCredentials = Schema.Struct({
  authUsername: Schema.String.pipe(
    Schema.pattern(/^api_[0-9a-f]{1,64}$/, { description: "api_ and then lower-case hex" })
  ),
  secret: Schema.String.pipe(Schema.pattern(/^[!-~]{16,256}$/, { description: "16 to 256 visible ASCII characters" }))
})
export type ApiCredentials = typeof ApiCredentials.Type
