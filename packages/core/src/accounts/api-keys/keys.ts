import { Either } from "effect"
import { Duplicate, type OrRefusal } from "../../base/errors.js"
import { hashSecret } from "../../base/hashing.js"
import { type RandomBytes, randomHex } from "../../base/runtime/Entropy.js"
import { sameData } from "../../base/runtime/sameData.js"
import type { View } from "../../records/catalog/View.js"
import { changeOf, type BeforeAndAfter } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { checkForKeys } from "../access-restrictions/attaching.js"
import type { UserId } from "../users/model.js"
import { type ApiCredentials, type ApiKey, ApiKeyId, apiKeyKind, holderKey, keyPrefix } from "./model.js"

export type ShownKey = Omit<ApiKey, "secretHash"> & { readonly authUsername: string }

/** The one time that a key's secret can be read. */
export type NewKey = ShownKey & ApiCredentials

export const showKey = ({ secretHash: _hash, ...key }: ApiKey): ShownKey => ({
  ...key,
  authUsername: keyPrefix + key.id
})

export const isKeyExpired = ({ expiresInSeconds, createdAt }: ApiKey, nowMillis: number): boolean =>
  expiresInSeconds >= 0 && nowMillis >= Date.parse(createdAt) + 1000 * expiresInSeconds

export const keysOf = (view: View, holder: ApiKey["holder"]): Array<ApiKey> => [
  ...view.table(apiKeyKind).find(holderKey(holder))
]

export const keysOfUser = (view: View, id: UserId): Array<ApiKey> => keysOf(view, { kind: "user", id })

/** Somebody else's key and one that does not exist look the same. */
export const findKey = (view: View, holder: ApiKey["holder"], id: ApiKeyId): OrRefusal<ApiKey> =>
  view.require(apiKeyKind, id, (key) => sameData(key.holder, holder))

export const randomCredentials = (entropy: RandomBytes): ApiCredentials => ({
  authUsername: keyPrefix + randomHex(entropy, 17),
  secret: randomHex(entropy, 64)
})

export const auditKey = (tx: Transaction, { holder }: ApiKey, step: BeforeAndAfter<ApiKey>): void =>
  tx.audit(changeOf(apiKeyKind.name, step, { parent: holder, hidden: ["secretHash", "holder", "orgId"] }))

export const addKey = (
  tx: Transaction,
  fields: Pick<ApiKey, "holder" | "name"> &
    Partial<Pick<ApiKey, "description" | "expiresInSeconds" | "accessRestriction">>,
  { authUsername, secret }: ApiCredentials = randomCredentials(tx.circumstances.entropy)
): OrRefusal<NewKey> => {
  const id = ApiKeyId.make(authUsername.slice(keyPrefix.length))
  if (tx.view.table(apiKeyKind).get(id))
    return Either.left(new Duplicate({ kind: apiKeyKind.name, id, constraint: "key_id" }))
  const defaults = { description: null, expiresInSeconds: -1, accessRestriction: null }
  const key = { ...tx.created(id), orgId: tx.orgId, ...defaults, ...fields, secretHash: hashSecret(secret) }
  return Either.map(checkForKeys(tx.view, key.accessRestriction), () => {
    tx.put(apiKeyKind, key)
    auditKey(tx, key, [null, key])
    return { ...showKey(key), secret }
  })
}

export const removeKey = (tx: Transaction, key: ApiKey): void => {
  tx.remove(apiKeyKind, key.id)
  auditKey(tx, key, [key, null])
}
