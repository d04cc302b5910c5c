import { Effect, Either, Iterable, Option, Schema } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { hashPassword } from "../../base/hashing.js"
import { Entropy, randomHex } from "../../base/runtime/Entropy.js"
import { text } from "../../base/schema/fields.js"
import { invalid } from "../../base/schema/parse.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { addKey, randomCredentials } from "../api-keys/keys.js"
import { ApiCredentials } from "../api-keys/model.js"
import { findPrincipal, isOwner } from "../permissions/grants.js"
import { permissions } from "../permissions/Permissions.js"
import { principals } from "../permissions/Principals.js"
import { addUser, changeUser, endSessions } from "./accounts.js"
import { type User, Username, userNamed, usersOf } from "./model.js"
import { nextPassword } from "./password-policy.js"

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

export interface PreparedOwner extends Omit<OwnerCredentials, "username"> {
  readonly passwordHash: string
}

/** Does the slow part of making an owner, which must not run under the write lock. */
export const prepareOwner = (given: Omit<typeof OwnerInput.Type, "username">): Effect.Effect<PreparedOwner> =>
  Effect.gen(function* () {
    const entropy = yield* Entropy
    // This form meets the strictest password policy that can be set.
    const password = given.password ?? `Fb1-Ok2-${randomHex(entropy, 56)}`
    return { password, apiKey: given.apiKey ?? randomCredentials(entropy), passwordHash: yield* hashPassword(password) }
  })

const grantOwnerAndKey = (
  tx: Transaction,
  user: User,
  keyName: string,
  prepared: PreparedOwner
): OrRefusal<OwnerCredentials> =>
  Either.gen(function* () {
    const { username } = user
    const { password, apiKey } = prepared
    const principal = findPrincipal(tx.view, "user", username)
    if (principal?.accessRestriction) yield* principals.update(tx, principal.id, { accessRestriction: null })
    if (!isOwner(tx.view, user)) {
      const { id } = principal ?? (yield* principals.create(tx, { type: "user", name: username }))
      yield* permissions.create(tx, { role: "owner", scope: [], authSecurityPrincipal: id })
    }
    yield* addKey(tx, { holder: { kind: "user", id: user.id }, name: keyName }, apiKey)
    return { username, password, apiKey }
  })

export const addOwner = (tx: Transaction, username: string, prepared: PreparedOwner): OrRefusal<OwnerCredentials> =>
  Either.flatMap(
    addUser(tx, { username, type: "local", password: nextPassword(null, prepared.passwordHash, tx.now) }),
    (user) => grantOwnerAndKey(tx, user, "First key", prepared)
  )

export const resetOwner = (
  tx: Transaction,
  username: string | undefined,
  prepared: PreparedOwner
): OrRefusal<OwnerCredentials> => {
  const { view } = tx
  const isLocalOwner = (user: User): boolean => user.type === "local" && isOwner(view, user)
  const user = username
    ? userNamed(view, username)
    : Option.getOrUndefined(Iterable.findFirst(usersOf(view), isLocalOwner))
  if (user === undefined) {
    return username ? addOwner(tx, username, prepared) : invalid("username", "is needed, as the org has no local owner")
  }
  if (user.homeOrg !== tx.orgId) return invalid("username", "names a user of another org")
  endSessions(tx, user)
  const password = nextPassword(user.password, prepared.passwordHash, tx.now)
  const reset = changeUser(tx, user, { type: "local", locked: false, password, invitation: null, groups: null })
  return grantOwnerAndKey(tx, reset, "Owner reset", prepared)
}
