import { Effect, Either, Schema } from "effect"
import type { Refusal, OrRefusal, StorageError } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { illegal } from "../../base/illegal.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { Presence } from "../../base/storage/Presence.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import type { EventType } from "../../store/audit/types.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { equals } from "../../store/resources/filters.js"
import { mapPage, type Page, pageOf, querySchema } from "../../store/resources/listing.js"
import {
  changedFields,
  checkConditions,
  checkRevision,
  checkUndoesNothing,
  type Conditions
} from "../../store/resources/revise.js"
import { keysOfUser, removeKey } from "../api-keys/keys.js"
import { findPrincipal } from "../permissions/grants.js"
import { keepingAnOwner } from "../permissions/last-owner.js"
import { principals } from "../permissions/Principals.js"
import { aboutUser, addUser, auditUser, changeUser, endSessions } from "./accounts.js"
import { deliver, type Invitation, invite } from "./invitations.js"
import { forgetFailures, lockedOutAmong } from "./lockout.js"
import { isLocked, namesakesOf } from "./locks.js"
import { type User, type UserId, UserInput, userKind, Username, UserPatch, usersOf, UserType } from "./model.js"
import { isSelf, readAccount, writeAccount } from "./reach.js"
import { type Membership, membershipsOf, showUser, type ShownUser } from "./shown.js"

/** An external user has no invitation. */
export type InvitedUser = ShownUser & { readonly invitation: Invitation | null }

const filters = { type: equals(UserType, (user: User) => user.type) }
export const UserQuery = querySchema(filters, {})

const parseQuery = parse(UserQuery)
const parseInput = parse(UserInput)
const parsePatch = parse(UserPatch)
const isAddress = Schema.is(Username)

const create = (tx: Transaction, fields: typeof UserInput.Type): OrRefusal<InvitedUser> => {
  if (fields.type === "local" && !isAddress(fields.username)) return invalid("username", "must be an e-mail address")
  const invited = fields.type === "local" ? invite(tx, fields.username) : undefined
  return Either.map(addUser(tx, { ...fields, invitation: invited?.stored ?? null }), (user) => {
    if (invited) tx.raise({ type: "user.invite", notifications: [aboutUser("user.invited", user)] })
    return { ...showUser(user), invitation: invited?.invitation ?? null }
  })
}

const update = (tx: Transaction, user: User, patch: UserPatch, conditions: Conditions | undefined): OrRefusal<User> =>
  Either.gen(function* () {
    const basedOn = yield* checkRevision(user, conditions)
    const { username = user.username, type = user.type, locked = user.locked } = patch
    const { fullName = user.fullName, timeZone = user.timeZone } = patch
    if (username !== user.username) return yield* invalid("username", "cannot be changed")
    if (type !== user.type) return yield* invalid("type", "changes only with the local profile")
    if (locked !== user.locked) yield* tx.access.require(["users", "write"])
    const fields = { fullName, timeZone, locked }
    yield* checkUndoesNothing(tx, user, basedOn, changedFields(user, { ...user, ...fields }))
    const changed = changeUser(tx, user, fields, basedOn)
    if (locked) {
      const affected = user.type === "external" ? namesakesOf(tx.view, changed) : [changed]
      for (const one of affected) if (isLocked(tx.view, one)) endSessions(tx, one)
    }
    return changed
  })

/** What was issued to an account does not outlive it, or pass from a local user to an external one and back. */
const revokeCredentials = (tx: Transaction, user: User): void => {
  endSessions(tx, user)
  for (const key of keysOfUser(tx.view, user.id)) removeKey(tx, key)
}

const reinvite = (tx: Transaction, user: User): InvitedUser => {
  const { invitation, stored } = invite(tx, user.username)
  return { ...showUser(changeUser(tx, user, { type: "local", groups: null, invitation: stored })), invitation }
}

const remove = (tx: Transaction, user: User): OrRefusal<void> => {
  revokeCredentials(tx, user)
  tx.remove(userKind, user.id)
  auditUser(tx, [user, null])
  const principal = findPrincipal(tx.view, "user", user.username)
  return principal === undefined ? Either.void : principals.delete(tx, principal.id)
}

export interface UserQuery extends Schema.Schema.Type<typeof UserQuery> {}

/** The accounts whose home is an org. Users may read and edit their own, whichever org they name. */
export class Users extends Effect.Service<Users>()("firebreak/Users", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const presence = yield* Presence

    const show = (user: User): Effect.Effect<ShownUser, StorageError> =>
      Effect.map(lockedOutAmong(presence, [user]), (isLockedOut) => showUser(user, isLockedOut(user)))

    const manage =
      <A>(event: EventType, change: (tx: Transaction, user: User) => OrRefusal<A>) =>
      (orgId: OrgId, id: UserId): Write<A, Refusal> =>
        writeAccount(store, { orgId, id, event, own: false }, (tx, user) => keepingAnOwner(tx, () => change(tx, user)))

    const inviting = (write: Write<InvitedUser, Refusal>): Write<InvitedUser, Refusal> =>
      Effect.tap(write, ({ invitation }) => (invitation === null ? Effect.void : deliver(invitation)))

    const makeLocal = manage("user_local_profile.create", (tx, user) => {
      if (user.type === "local") return illegal("user_is_local", "The user is local already")
      if (!isAddress(user.username)) return illegal("invalid_username", "A local user's name must be an e-mail address")
      revokeCredentials(tx, user)
      return Either.right(reinvite(tx, user))
    })

    const inviteAgain = manage("user_local_profile.reinvite", (tx, user) =>
      user.invitation === null
        ? illegal("no_pending_invitation", "The user has no invitation that is still to be accepted")
        : Either.right(reinvite(tx, user))
    )

    return {
      /** Lists the users that pass the query's filters. */
      list: (orgId: OrgId, query: UserQuery = {}): Read<Page<ShownUser>, Refusal> =>
        Effect.gen(function* () {
          const { view } = yield* store.read(orgId, ["users", "read"])
          const page = pageOf([...usersOf(view)], filters, yield* parseQuery(query), view)
          const isLockedOut = yield* lockedOutAmong(presence, page.items)
          return mapPage(page, (user) => showUser(user, isLockedOut(user)))
        }),

      /** Gives one user, without their password. */
      get: (orgId: OrgId, id: UserId): Read<ShownUser, Refusal> =>
        Effect.flatMap(readAccount(store, orgId, id), ({ user }) => show(user)),

      /** A user's roles, org by org. Anybody but the user sees only those in `orgId`. */
      memberships: (orgId: OrgId, id: UserId): Read<ReadonlyArray<Membership>, Refusal> =>
        Effect.zipWith(readAccount(store, orgId, id), CurrentCaller, ({ view, user }, caller) =>
          membershipsOf(view, user).filter((membership) => isSelf(caller, id) || membership.orgId === orgId)
        ),

      /** Creates a user, and invites a local one. The new user has no role until a permission gives one. */
      create: (orgId: OrgId, input: UserInput): Write<InvitedUser, Refusal> =>
        inviting(
          store.write(orgId, { permission: ["users", "write"], event: "user.create" }, (tx) =>
            Either.flatMap(parseInput(input), (fields) => keepingAnOwner(tx, () => create(tx, fields)))
          )
        ),

      /**
       * Changes the fields of a user that the patch gives. Only an owner changes `locked`. Locking ends the user's
       * sessions and stops their keys; unlocking ends a lockout too.
       */
      update: (orgId: OrgId, id: UserId, patch: UserPatch, conditions?: Conditions): Write<ShownUser, Refusal> =>
        Effect.gen(function* () {
          const { user, unlocks } = yield* writeAccount(
            store,
            { orgId, id, event: "user.update", own: true },
            (tx, found) =>
              Either.gen(function* () {
                const fields = yield* parsePatch(patch)
                const unlocks = fields.locked === false && tx.access.reach(["users", "write"]) !== null
                return { user: yield* keepingAnOwner(tx, () => update(tx, found, fields, conditions)), unlocks }
              })
          )
          if (unlocks) yield* forgetFailures(presence, user)
          return yield* show(user)
        }),

      /** Deletes a user. The user's sessions, keys, principal and permissions go too. */
      delete: (orgId: OrgId, id: UserId, conditions?: Conditions): Write<void, Refusal> =>
        manage("user.delete", (tx, user) =>
          Either.flatMap(checkConditions(tx, user, conditions), () => remove(tx, user))
        )(orgId, id),

      /** Turns an external user into a local one, with an invitation. */
      makeLocal: (orgId: OrgId, id: UserId): Write<InvitedUser, Refusal> => inviting(makeLocal(orgId, id)),

      /** Turns a local user into an external one. Their roles stay, and their password, sessions and keys go. */
      makeExternal: manage("user_local_profile.delete", (tx, user) => {
        if (user.type === "external") return illegal("user_is_external", "The user has no local profile")
        revokeCredentials(tx, user)
        return Either.right(showUser(changeUser(tx, user, { type: "external", password: null, invitation: null })))
      }),

      /** Replaces an invitation that has not been accepted. */
      reinvite: (orgId: OrgId, id: UserId): Write<InvitedUser, Refusal> => inviting(inviteAgain(orgId, id))
    }
  })
}) {}
