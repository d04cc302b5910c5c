import { type Effect, Either, Schema } from "effect"
import { type LeaseLost, type StorageError, Unauthenticated } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { sameData } from "../../base/runtime/sameData.js"
import { Name, ShortText } from "../../base/schema/fields.js"
import { firstOrg } from "../../base/schema/ids.js"
import type { CurrentCaller } from "../../store/access/Caller.js"
import { asSystem } from "../../store/access/Refusals.js"
import type { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { grantsFrom } from "../access-restrictions/sessions.js"
import { sourceOf } from "../access-restrictions/shutting-out.js"
import { PrincipalInput } from "../permissions/model.js"
import { addUser, changeUser, endSessions } from "./accounts.js"
import { lockedNamesake } from "./locks.js"
import { LoginRefused } from "./LoginRefused.js"
import { type User, userNamed } from "./model.js"
import { issueAuthToken, raiseLogout } from "./sessions.js"

/** Somebody for whom a directory or an identity provider vouches. */
export interface ExternalIdentity {
  readonly username: string
  /** Other names under which the same person could log in. A lock on any of them holds. */
  readonly otherNames?: ReadonlyArray<string>
  readonly fullName: string | null
  readonly groups: ReadonlyArray<string>
}

const isUsername = Schema.is(Name)
const isFullName = Schema.is(ShortText)
const isGroupName = Schema.is(PrincipalInput.fields.name)

/** The user's groups are known only now, and one of them may be under an access restriction. */
const admit = (tx: Transaction, user: User): Either.Either<string, Unauthenticated> =>
  Either.map(grantsFrom(tx.view, user, sourceOf(tx.circumstances.caller)), () => issueAuthToken(tx, user))

/**
 * Gives the one-time auth token of an external user, and replaces their groups. A new user's home is the first org,
 * whose directory it is. The name of a local user is refused, so that no directory can speak for one.
 */
export const signInExternal = (
  store: Store,
  identity: ExternalIdentity
): Effect.Effect<string, Unauthenticated | StorageError | LeaseLost, CurrentCaller> =>
  store.unchecked.write(firstOrg, (outer) => {
    const { username } = identity
    const known = userNamed(outer.view, username)
    if (!isUsername(username) || known?.type === "local" || known?.locked) return Either.left(new Unauthenticated())

    const otherNames = [...new Set(identity.otherNames)].filter((name) => name !== username && isUsername(name)).sort()
    const locked = lockedNamesake(outer.view, { username, otherNames })
    if (locked !== undefined) {
      const reason = `It may be the same person as the locked user ${JSON.stringify(locked.username)}`
      return Either.left(new LoginRefused(reason, false))
    }

    // A group whose name no principal can have gives no role, so nothing is lost with it.
    const groups = [...new Set(identity.groups)].filter(isGroupName).sort()
    if (groups.length > limits.listItems) {
      return Either.left(new LoginRefused(`The user is in more than ${limits.listItems} groups`, true))
    }
    const fullName = isFullName(identity.fullName) ? identity.fullName : (known?.fullName ?? null)
    const facts = { groups, fullName, otherNames }
    if (known !== undefined && sameData(known, { ...known, ...facts })) return admit(outer, known)
    const tx = outer.within(known?.homeOrg ?? firstOrg, asSystem(outer.circumstances.caller))
    const stored = known
      ? Either.right(changeUser(tx, known, facts))
      : addUser(tx, { username, type: "external", ...facts })
    tx.conclude(known ? "user.update" : "user.create")
    return Either.isLeft(stored) ? Either.left(new Unauthenticated()) : admit(tx, stored.right)
  })

/** Ends the sessions of an external user. */
export const signOutExternal = (
  store: Store,
  username: string
): Effect.Effect<void, StorageError | LeaseLost, CurrentCaller> =>
  store.unchecked.write(firstOrg, (tx) => {
    const user = userNamed(tx.view, username)
    if (user?.type === "external" && endSessions(tx, user) > 0) raiseLogout(tx, user, "user_logout")
    return Either.void
  })
