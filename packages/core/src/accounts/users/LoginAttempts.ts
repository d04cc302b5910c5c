import { Clock, Effect, Either } from "effect"
import { type StorageError, Unauthenticated } from "../../base/errors.js"
import { matchesPassword } from "../../base/hashing.js"
import { limits } from "../../base/limits.js"
import { firstOrg } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"
import { CurrentCaller } from "../../store/access/Caller.js"
import { asSystem, Refusals } from "../../store/access/Refusals.js"
import { sourceKey } from "../../store/access/source.js"
import { Throttle, type Throttled } from "../../store/access/Throttle.js"
import type { Notification } from "../../store/audit/events.js"
import type { EventType } from "../../store/audit/types.js"
import { Store } from "../../store/catalog/Store.js"
import { AddressRefused } from "../access-restrictions/AddressRefused.js"
import { grantsFrom } from "../access-restrictions/sessions.js"
import { sourceOf } from "../access-restrictions/shutting-out.js"
import { aboutUser } from "./accounts.js"
import { countAttempt } from "./lockout.js"
import { LoginRefused } from "./LoginRefused.js"
import type { User } from "./model.js"

const failedLoginsPerMinute = 30

/** Somebody's try at a password or a token. */
export interface Attempt {
  /** The type of the event that records a failure. */
  readonly event: EventType
  readonly username: string | null
  readonly user: User | undefined
}

/** What every route that takes a password or a one-time token goes through. */
export class LoginAttempts extends Effect.Service<LoginAttempts>()("firebreak/LoginAttempts", {
  effect: Effect.gen(function* () {
    const refusals = yield* Refusals
    const presence = yield* Presence
    const { serverView } = (yield* Store).unchecked
    const failures = new Throttle("failed logins from this address", failedLoginsPerMinute)

    /** An attempt counts as failed until it ends otherwise, which also bounds the hashing that one source can queue. */
    const throttled = <A, E, R>(attempt: Effect.Effect<A, E, R>): Effect.Effect<A, E | Throttled, R | CurrentCaller> =>
      Effect.gen(function* () {
        const source = sourceKey(yield* CurrentCaller)
        const refusal = failures.take(source, yield* Clock.currentTimeMillis)
        if (refusal !== null) return yield* refusal
        const giveBack = Effect.sync(() => failures.giveBack(source))
        return yield* Effect.tapBoth(attempt, {
          onSuccess: () => giveBack,
          onFailure: (error) => (error instanceof Unauthenticated ? Effect.void : giveBack)
        })
      })

    /** Only the audit trail learns the cause. */
    const refuse = (
      { event, username, user }: Attempt,
      ...causes: ReadonlyArray<Notification>
    ): Effect.Effect<never, Unauthenticated, CurrentCaller> =>
      Effect.gen(function* () {
        const info = { associated_user: { supplied_username: username?.slice(0, limits.nameLength) ?? null } }
        const draft = { type: event, notifications: [{ type: "user.login_failed", info }, ...causes] }
        yield* refusals.note(user?.homeOrg ?? firstOrg, asSystem(yield* CurrentCaller), 401, draft)
        return yield* new Unauthenticated()
      })

    /** Records that somebody for whom the directory has vouched is refused all the same. */
    const refuseExternal = (
      attempt: Attempt,
      error: Unauthenticated
    ): Effect.Effect<never, Unauthenticated, CurrentCaller> => {
      if (error instanceof AddressRefused) return refuse(attempt, error.notification)
      if (!(error instanceof LoginRefused)) return refuse(attempt)
      const { reason } = error
      return Effect.logWarning(`The login of ${JSON.stringify(attempt.username)} was refused. ${reason}`).pipe(
        Effect.zipRight(refuse(attempt, { type: "user.external_login_refused", info: { reason } })),
        Effect.mapError((plain) => (error.isDisclosed ? error : plain))
      )
    }

    /** Why the user may not log in from where the caller is, if they may not. */
    const addressRefusalOf = (
      user: User | undefined
    ): Effect.Effect<AddressRefused | undefined, StorageError, CurrentCaller> =>
      Effect.zipWith(
        serverView,
        CurrentCaller,
        (view, caller) => user && Either.getOrUndefined(Either.flip(grantsFrom(view, user, sourceOf(caller))))
      )

    /** Refuses a one-time token that is right, if it comes from where its user may not log in. */
    const checkAddress = (attempt: Attempt): Effect.Effect<void, Unauthenticated | StorageError, CurrentCaller> =>
      Effect.flatMap(addressRefusalOf(attempt.user), (refusal) =>
        refusal === undefined ? Effect.void : Effect.mapError(refuse(attempt, refusal.notification), () => refusal)
      )

    /** Gives the local user whose password this is, expired or not. Every refusal takes the same steps. */
    const checkPassword = (
      attempt: Attempt,
      password: string
    ): Effect.Effect<User, Unauthenticated | StorageError, CurrentCaller> =>
      Effect.gen(function* () {
        const { user } = attempt
        const matches = yield* matchesPassword(password, user?.password?.hash)
        // From a network that is kept out, a guess counts as one at no user, so it cannot lock the account either.
        const outside = yield* addressRefusalOf(user)
        const verdict = yield* countAttempt(presence, outside ? undefined : user, matches && !outside)
        if (outside) return yield* refuse(attempt, outside.notification)
        if (user === undefined) return yield* refuse(attempt)
        if (verdict === "accepted" && !user.locked) return user
        const causes = verdict === "now_locked_out" ? [aboutUser("user.login_failure_count_exceeded", user)] : []
        return yield* refuse(attempt, ...causes)
      })

    return { throttled, refuse, refuseExternal, checkAddress, checkPassword }
  })
}) {}
