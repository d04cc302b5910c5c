import { Clock, Effect, Either, Schema } from "effect"
import { type EngineError, Unauthenticated } from "../../base/errors.js"
import { hashSecret } from "../../base/hashing.js"
import { timestampOf } from "../../base/runtime/time.js"
import { firstOrg } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import type { View } from "../../records/catalog/View.js"
import { forbidden } from "../../store/access/Access.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import type { Throttled } from "../../store/access/Throttle.js"
import { Store, type Write } from "../../store/catalog/Store.js"
import { atLeader } from "../../store/regions/atLeader.js"
import { methodIn } from "../external-login/model.js"
import { verifyExternal } from "../external-login/verify.js"
import { aboutUser, actingAs } from "./accounts.js"
import { type ExternalIdentity, signInExternal } from "./external.js"
import { LoginAttempts } from "./LoginAttempts.js"
import { type Session, sessionKind, type User, type UserId, userKind, userNamed } from "./model.js"
import { isPasswordExpired, passwordPolicyIn } from "./password-policy.js"
import { accountOf, isSelf } from "./reach.js"
import { addSession, isIdle, issueAuthToken, raiseLogout } from "./sessions.js"
import { type Membership, membershipsOf, showUser, type ShownUser } from "./shown.js"
import { type Standing, standingOf } from "./standing.js"

export type LoginStep<A> = Effect.Effect<A, EngineError | Throttled, CurrentCaller>

export interface Login {
  readonly user: ShownUser
  /** Never empty: a user with no role cannot log in. */
  readonly memberships: ReadonlyArray<Membership>
  readonly startedAt: string
  readonly idleMinutes: number
  /** The two halves of the session's Basic credentials. The token is given only when the session opens. */
  readonly authUsername: string
  readonly sessionToken: string | null
}

/** A login, with what the region's own directory has said of it. */
interface Claimed {
  readonly username: string
  readonly password: string
  readonly identity: ExternalIdentity | null
}

const parseCredentials = parse(Schema.Struct({ username: Schema.String, password: Schema.String }))
const parseToken = parse(Schema.String)

const loginOf = (view: View, user: User, startedAt: string): Either.Either<Login, EngineError> => {
  const memberships = membershipsOf(view, user)
  if (memberships.length === 0) return forbidden(["basics", "read"])
  const idleMinutes = passwordPolicyIn(view).sessionTimeoutMinutes
  const credentials = { authUsername: `user_${user.id}`, sessionToken: null }
  return Either.right({ user: showUser(user), memberships, startedAt, idleMinutes, ...credentials })
}

const holderOf = (view: View, id: Session["id"], nowMillis: number): User | undefined => {
  const token = view.table(sessionKind).get(id)
  return token?.stage === "auth_token" && !isIdle(token, 0, nowMillis)
    ? view.table(userKind).get(token.user)
    : undefined
}

export interface PasswordLogin {
  readonly username: string
  readonly password: string
}

/** The two steps of a login, and its end. The steps are open to anybody, so they ask the caller for no permission. */
export class Logins extends Effect.Service<Logins>()("firebreak/Logins", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const attempts = yield* LoginAttempts
    const { serverView } = store.unchecked

    const issueToken = yield* atLeader("issue_auth_token", ({ username, password, identity }: Claimed) =>
      Effect.gen(function* () {
        const view = yield* serverView
        const attempt = { event: "user.authenticate", username, user: userNamed(view, username) } as const
        const refused = () => attempts.refuse(attempt)
        if (identity !== null) {
          return yield* Effect.catchTag(signInExternal(store, identity), "Unauthenticated", (error) =>
            attempts.refuseExternal(attempt, error)
          )
        }

        const user = yield* attempts.checkPassword(attempt, password)
        if (isPasswordExpired(passwordPolicyIn(view), user, yield* Clock.currentTimeMillis)) {
          return yield* attempts.refuse({ ...attempt, event: "user.use_expired_password" })
        }
        // The password may have been changed, or the user locked, while it was being hashed.
        const issued = store.unchecked.write(firstOrg, (tx) => {
          const now = tx.view.table(userKind).get(user.id)
          const isSame = now !== undefined && !now.locked && now.password?.hash === user.password?.hash
          return isSame ? Either.right(issueAuthToken(tx, now)) : Either.left(new Unauthenticated())
        })
        return yield* Effect.catchTag(issued, "Unauthenticated", refused)
      })
    )

    const authenticate = (input: PasswordLogin): LoginStep<string> =>
      Effect.gen(function* () {
        const { username, password } = yield* parseCredentials(input)
        const isLocal = userNamed(yield* serverView, username)?.type === "local"
        const identity = isLocal ? null : yield* verifyExternal(store, username, password)
        return yield* issueToken({ username, password, identity })
      }).pipe(attempts.throttled)

    const openSession = yield* atLeader("open_session", (id: string) =>
      Effect.gen(function* () {
        // A made-up token is turned away before it can take the write lock.
        const known = holderOf(yield* serverView, id, yield* Clock.currentTimeMillis)
        const refused = () => attempts.refuse({ event: "user.login", username: null, user: undefined })
        if (known === undefined) return yield* refused()
        yield* attempts.checkAddress({ event: "user.login", username: known.username, user: known })
        // The inner result is a refusal that still uses the token up.
        const written = store.unchecked.write(firstOrg, (outer) => {
          const holder = holderOf(outer.view, id, outer.circumstances.nowMillis)
          if (holder === undefined) return Either.left(new Unauthenticated())
          const tx = actingAs(outer, holder)
          tx.remove(sessionKind, id)
          const lastLoginIpAddress = tx.circumstances.caller.request?.sourceIp ?? null
          const visit = { loginCount: holder.loginCount + 1, lastLoginOn: tx.now, lastLoginIpAddress }
          const user = { ...holder, ...visit, revision: tx.revision }
          return Either.right(
            Either.map(loginOf(tx.view, user, tx.now), (login) => {
              tx.put(userKind, user)
              tx.raise({ type: "user.login", notifications: [aboutUser("user.pce_session_created", user)] })
              return { ...login, sessionToken: addSession(tx, user, "open", 60 * login.idleMinutes) }
            })
          )
        })
        return yield* Effect.catchTag(Effect.flatten(written), "Unauthenticated", refused)
      })
    )

    const open = (authToken: string): LoginStep<Login> =>
      attempts.throttled(Effect.flatMap(parseToken(authToken), (token) => openSession(hashSecret(token))))

    const current = (): LoginStep<Login> =>
      Effect.gen(function* () {
        const caller = yield* CurrentCaller
        const view = yield* serverView
        const user = accountOf(view, caller)
        if (user === undefined) return yield* forbidden(["account", "read"])
        const session = view.table(sessionKind).get(caller.sessionId ?? "")
        const login = yield* loginOf(view, user, session?.createdAt ?? timestampOf(yield* Clock.currentTimeMillis))
        return session === undefined ? login : { ...login, idleMinutes: session.idleSeconds / 60 }
      })

    const logout = yield* atLeader("log_out", (id: UserId) =>
      Effect.flatMap(CurrentCaller, (caller): Write<void> => {
        const { sessionId } = caller
        if (sessionId === undefined || !isSelf(caller, id)) return forbidden(["account", "write"])
        return store.unchecked.write(firstOrg, (tx) =>
          Either.map(tx.view.require(userKind, id), (user) => {
            tx.remove(sessionKind, sessionId)
            raiseLogout(tx, user, "user_logout")
          })
        )
      })
    )

    const standing = (): LoginStep<Standing> => Effect.flatten(Effect.zipWith(serverView, CurrentCaller, standingOf))

    const method = () => Effect.map(serverView, methodIn)

    return {
      /** Trades a password for an auth token. A directory is asked only about a name that no local user has. */
      authenticate,
      /** Trades an auth token, which works once and for 30 seconds, for a session. */
      open,
      /** The login of a user who already has a session or a key, without a new session. */
      current,
      /** Ends the session with which the user is calling. */
      logout,
      /** Who is calling, and what they may do. A screen needs it to offer only what would be allowed. */
      standing,
      /** How people without a local account log in. Anybody may ask, since a login page must know. */
      method
    }
  })
}) {}
