import { Effect, Either, Schema } from "effect"
import type { Transaction } from "../catalog/Transaction.js"
import { Duplicate } from "../errors.js"
import { changeOf } from "../events/model.js"
import { checkClaims } from "../resources/integrity.js"
import type { Ruled } from "../resources/Resource.js"
import { Entropy, randomHex } from "../runtime/Entropy.js"
import { text } from "../schema/fields.js"
import { ApiCredentials, ApiKeyId, apiKeyKind, UserId, userKind, Username } from "./model.js"
import { hashPassword, hashSecret } from "./secrets.js"

/** The first owner of an org. A password or a key that is not given is generated. */
export const OwnerInput = Schema.Struct({
  username: Username,
  password: Schema.optional(text(8, 1024)),
  apiKey: Schema.optional(ApiCredentials)
})

/** Only hashes are stored, so this is the one time that these can be read. */
export interface OwnerCredentials {
  readonly username: string
  readonly password: string
  readonly apiKey: ApiCredentials
}

export interface PreparedOwner {
  readonly credentials: OwnerCredentials
  readonly passwordHash: string
}

/** Does the slow part of making an owner, which must not run under the write lock. */
export const prepareOwner = (input: typeof OwnerInput.Type): Effect.Effect<PreparedOwner> =>
  Effect.gen(function* () {
    const entropy = yield* Entropy
    const password = input.password ?? `Fb1-${randomHex(entropy, 28)}`
    const apiKey = input.apiKey ?? { authUsername: `api_${randomHex(entropy, 17)}`, secret: randomHex(entropy, 64) }
    return { credentials: { username: input.username, password, apiKey }, passwordHash: yield* hashPassword(password) }
  })

export const addOwner = (tx: Transaction, { credentials, passwordHash }: PreparedOwner): Ruled<void> =>
  Either.gen(function* () {
    const { username, apiKey } = credentials
    const user = { ...tx.created(UserId.make(tx.serial(userKind))), homeOrg: tx.orgId, username, passwordHash }
    const id = ApiKeyId.make(apiKey.authUsername.slice("api_".length))
    const key = {
      ...tx.created(id),
      user: user.id,
      name: "First key",
      description: null,
      secretHash: hashSecret(apiKey.secret)
    }
    yield* checkClaims(tx.view, userKind, user)
    if (tx.view.table(apiKeyKind).get(id))
      yield* Either.left(new Duplicate({ kind: apiKeyKind.name, id, constraint: "key_id" }))
    tx.put(userKind, user)
    tx.put(apiKeyKind, key)
    tx.audit(changeOf(userKind.name, [null, user], { hidden: ["passwordHash"] }))
    tx.audit(changeOf(apiKeyKind.name, [null, key], { hidden: ["secretHash"] }))
  })
