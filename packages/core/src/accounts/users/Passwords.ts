import { Clock, Effect, Either, Schema } from "effect"
import { IllegalState, InvalidInput, Unauthenticated } from "../../base/errors.js"
import { hashPassword, matchesPassword } from "../../base/hashing.js"
import { text } from "../../base/schema/fields.js"
import { firstOrg, Serial, Uuid } from "../../base/schema/ids.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { forbidden } from "../../store/access/Access.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import { asSystem, Refusals } from "../../store/access/Refusals.js"
import type { EventType } from "../../store/audit/types.js"
import { Store } from "../../store/catalog/Store.js"
import { aboutUser, actingAs, endSessions } from "./accounts.js"
import { invitedBy } from "./invitations.js"
import { LoginAttempts } from "./LoginAttempts.js"
import type { LoginStep } from "./Logins.js"
import { type User, userKind, userNamed } from "./model.js"
import { barredHashes, likenessOf, nextPassword, passwordPolicyIn, weaknessOf } from "./password-policy.js"
import { accountOf } from "./reach.js"

export const Password = text(0, 1024)

/** Whose password is meant. Nobody changes another's, so naming somebody else is refused. */
export const PasswordHolder = Schema.Union(Schema.Literal("me"), Serial, Uuid)

const change = { user: Schema.optional(PasswordHolder), password: Password }
const OwnChange = Schema.Struct({ ...change, currentPassword: Schema.optional(Schema.String) })
const NamedChange = Schema.Struct({ ...change, username: Schema.String, currentPassword: Schema.String })
export const Acceptance = Schema.Struct({ invitationToken: Schema.String, password: Password })

const parseOwnChange = parse(OwnChange)
const parseNamedChange = parse(NamedChange)
const parseAcceptance = parse(Acceptance)

const changeEvent = "user.update_password"

const checkHolder = (user: User, meant: typeof PasswordHolder.Type = "me"): LoginStep<void> =>
  meant === "me" || meant === user.id || meant === user.uuid ? Effect.void : forbidden(["account", "write"])

export interface OwnPasswordChange extends Schema.Schema.Type<typeof OwnChange> {}
export interface NamedPasswordChange extends Schema.Schema.Type<typeof NamedChange> {}
export interface InvitationAcceptance extends Schema.Schema.Type<typeof Acceptance> {}

/** Local users' passwords. Setting one ends the user's other sessions, and leaves their API keys alone. */
export class Passwords extends Effect.Service<Passwords>()("firebreak/Passwords", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const attempts = yield* LoginAttempts
    const refusals = yield* Refusals
    const { serverView } = store.unchecked

    const complaintAbout = (user: User, password: string, current: string | undefined): LoginStep<string | undefined> =>
      Effect.gen(function* () {
        const policy = passwordPolicyIn(yield* serverView)
        const complaint =
          weaknessOf(policy, password) ?? (user.password ? likenessOf(policy, password, current) : undefined)
        if (complaint !== undefined) return complaint
        const isReused = yield* Effect.exists(barredHashes(policy, user), (hash) => matchesPassword(password, hash))
        return isReused ? `must be neither the current one nor one of the ${policy.historyCount} before it` : undefined
      })

    /** Sets the password of a user who has proved who they are. */
    const set = (type: EventType, user: User, password: string, current?: string): LoginStep<void> =>
      Effect.gen(function* () {
        const caller = yield* CurrentCaller
        const reason = yield* complaintAbout(user, password, current)
        if (reason !== undefined) {
          const notifications = [aboutUser("user.pw_complexity_not_met", user)]
          yield* refusals.note(user.homeOrg, asSystem(caller), 406, { type, notifications })
          return yield* invalid("password", reason)
        }
        const hash = yield* hashPassword(password)
        yield* store.unchecked.write(firstOrg, (outer) => {
          // What the user proved may have been changed or withdrawn during the hashing.
          const proof = (form: User): string | undefined => form.password?.hash ?? form.invitation?.tokenHash
          const now = outer.view.table(userKind).get(user.id)
          if (now === undefined || now.locked || proof(now) !== proof(user)) return Either.left(new Unauthenticated())
          const tx = actingAs(outer, now)
          const changed = { password: nextPassword(now.password, hash, tx.now), invitation: null }
          tx.put(userKind, { ...now, ...changed, ...tx.updated(now) })
          endSessions(tx, now, { except: caller.sessionId })
          return Either.right(tx.raise({ type, notifications: [aboutUser("user.pw_changed", now)] }))
        })
      })

    const changeOwn = (input: OwnPasswordChange): LoginStep<void> =>
      Effect.gen(function* () {
        const { user: meant, password, currentPassword } = yield* parseOwnChange(input)
        const caller = yield* CurrentCaller
        const user = accountOf(yield* serverView, caller)
        if (user === undefined || (currentPassword ?? caller.sessionId) === undefined)
          return yield* forbidden(["account", "write"])
        yield* checkHolder(user, meant)
        if (user.password === null) {
          return yield* new IllegalState({
            code: "no_local_password",
            message: "The user has no password on this server"
          })
        }
        const event = currentPassword === undefined ? changeEvent : "user_local_profile.update_password"
        if (currentPassword !== undefined) {
          yield* attempts
            .throttled(attempts.checkPassword({ event, username: user.username, user }, currentPassword))
            .pipe(
              Effect.catchTag(
                "Unauthenticated",
                () => new InvalidInput({ path: ["currentPassword"], reason: "is wrong" })
              )
            )
        }
        yield* set(event, user, password, currentPassword)
      })

    const changeByName = (input: NamedPasswordChange): LoginStep<void> =>
      Effect.gen(function* () {
        const { user: meant, username, password, currentPassword } = yield* parseNamedChange(input)
        const attempt = { event: changeEvent, username, user: userNamed(yield* serverView, username) } as const
        const user = yield* attempts.checkPassword(attempt, currentPassword)
        yield* checkHolder(user, meant)
        yield* set(changeEvent, user, password, currentPassword)
      }).pipe(attempts.throttled)

    const acceptInvitation = (input: InvitationAcceptance): LoginStep<void> =>
      Effect.gen(function* () {
        const { invitationToken, password } = yield* parseAcceptance(input)
        const type = "user.accept_invitation"
        const user = invitedBy(yield* serverView, invitationToken, yield* Clock.currentTimeMillis)
        yield* attempts.checkAddress({ event: type, username: user?.username ?? null, user })
        yield* user === undefined ? attempts.refuse({ event: type, username: null, user }) : set(type, user, password)
      }).pipe(attempts.throttled)

    return {
      /** Changes the calling user's password. Only a session may leave out the current one. */
      changeOwn,
      /** Changes a password by giving the current one, which works even once that has expired. Anybody may call it. */
      changeByName,
      /** Sets an invited user's first password. Anybody may call it. */
      acceptInvitation
    }
  })
}) {}
