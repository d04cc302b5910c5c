import {
  AccessRestrictionId,
  type ListedKey,
  type NewKey,
  type ShownKey,
  type ShownServiceAccount
} from "@firebreak/core"
import { OptionalText } from "@firebreak/core/internal"
import { Schema } from "effect"
import { shownGrant } from "../permissions/forms.js"
import { AuthorRef, stamps } from "../wire/common.js"
import { HrefText } from "../wire/forms.js"
import { hrefOf, type Place } from "../wire/hrefs.js"
import { writtenAs } from "../wire/write.js"

const accessRestriction = Schema.NullOr(AccessRestrictionId)

const keyFields = {
  href: HrefText,
  keyId: Schema.String,
  authUsername: Schema.String,
  name: Schema.String,
  description: OptionalText,
  accessRestriction,
  createdAt: Schema.String,
  updatedAt: Schema.String
}

// A user's key never expires. Leaving the field out of its record means that asking for an expiry is refused.
const expiringFields = { ...keyFields, expiresInSeconds: Schema.Int }

const located = <K extends ShownKey>(key: K, place: Place): K & { readonly href: string; readonly keyId: string } => ({
  ...key,
  href: `${hrefOf(place, key.holder)}/api_keys/${key.id}`,
  keyId: key.id
})

export const KeyRecord = writtenAs(Schema.Struct(keyFields), located<ShownKey>)

export const NewKeyRecord = writtenAs(Schema.Struct({ ...expiringFields, secret: Schema.String }), located<NewKey>)

export const ListedKeyRecord = writtenAs(
  Schema.Struct({
    ...expiringFields,
    state: Schema.String,
    lastLoginOn: OptionalText,
    createdBy: AuthorRef,
    account: Schema.Struct({ href: HrefText, type: Schema.String, name: Schema.String }),
    permissions: Schema.Array(Schema.Struct(shownGrant))
  }),
  (key: ListedKey, place) => ({
    ...located(key, place),
    lastLoginOn: key.lastUsedAt,
    account: { href: hrefOf(place, key.holder), type: key.holder.kind, name: key.holderName }
  })
)

export const AccountShape = Schema.Struct({
  href: HrefText,
  name: Schema.String,
  description: OptionalText,
  permissions: Schema.Array(Schema.Struct({ href: HrefText, ...shownGrant })),
  apiKeys: Schema.Array(writtenAs(Schema.Struct(expiringFields), located<ShownKey>)),
  /** Only in the answer to the account's creation. */
  apiKey: Schema.optional(NewKeyRecord),
  accessRestriction,
  ...stamps
})

export const AccountRecord = writtenAs(
  AccountShape,
  (account: ShownServiceAccount & { readonly apiKey?: NewKey }, place) => {
    const href = hrefOf(place, { kind: "service_account", id: account.id })
    const permissions = account.permissions.map((grant, index) => ({
      ...grant,
      href: `${href}/permissions/${index + 1}`
    }))
    return { ...account, href, permissions }
  }
)
