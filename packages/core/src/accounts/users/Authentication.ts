import { Clock, Effect } from "effect"
import { type StorageError, Unauthenticated } from "../../base/errors.js"
import { hashSecret, sameHash } from "../../base/hashing.js"
import { View } from "../../records/catalog/View.js"
import { type Caller, CurrentCaller } from "../../store/access/Caller.js"
import { asSystem, Refusals } from "../../store/access/Refusals.js"
import { Store } from "../../store/catalog/Store.js"
import { AddressRefused } from "../access-restrictions/AddressRefused.js"
import { restrictionsOnKey, unmetAmong } from "../access-restrictions/applying.js"
import { grantsFrom } from "../access-restrictions/sessions.js"
import { isKeyExpired } from "../api-keys/keys.js"
import { type ApiKey, apiKeyKind, keyPrefix, serviceAccountKind } from "../api-keys/model.js"
import { callerOf } from "./accounts.js"
import { Activity } from "./Activity.js"
import { isLocked } from "./locks.js"
import { sessionKind, type User, type UserId, userKind } from "./model.js"
import { isIdle, isTooOld } from "./sessions.js"

type Identified = Effect.Effect<Caller, Unauthenticated | StorageError>

const keyNamed = (view: View, username: string): ApiKey | undefined =>
  username.startsWith(keyPrefix) ? view.table(apiKeyKind).get(username.slice(keyPrefix.length)) : undefined

const unlockedUser = (view: View, id: UserId): User | undefined => {
  const user = view.table(userKind).get(id)
  return user === undefined || isLocked(view, user) ? undefined : user
}

const holderOf = (view: View, { orgId, holder }: ApiKey): Caller | undefined => {
  if (holder.kind === "user") {
    const user = unlockedUser(view, holder.id)
    return user && callerOf(view.snapshot, user)
  }
  const account = new View(view.snapshot, orgId).table(serviceAccountKind).get(holder.id)
  if (account === undefined) return undefined
  const grants = account.permissions.map(({ role, scope }) => ({ orgId, role, scope }))
  return { type: "service_account", id: account.id, name: account.name, homeOrg: orgId, grants }
}

/** Credentials as they arrived. */
interface Presented {
  readonly username: string
  readonly hash: string
  readonly sourceIp: string | null
  readonly nowMillis: number
}

const failureTypes = {
  401: "request.authentication_failed",
  403: "request.authorization_failed",
  500: "request.internal_server_error"
} as const

/** Finds out who is calling. It reads the head revision, so what another server has revoked is refused at once. */
export class Authentication extends Effect.Service<Authentication>()("firebreak/Authentication", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const { keys, sessions } = yield* Activity
    const refusals = yield* Refusals
    const { serverView } = store.unchecked

    const byKey = (view: View, { username, hash, sourceIp, nowMillis }: Presented): Identified => {
      const key = keyNamed(view, username)
      const isValid = sameHash(hash, key?.secretHash ?? "") && key !== undefined && !isKeyExpired(key, nowMillis)
      const caller = isValid ? holderOf(view, key) : undefined
      if (key === undefined || caller === undefined) return new Unauthenticated()
      const unmet = unmetAmong(restrictionsOnKey(view, key), sourceIp)
      if (unmet !== undefined) return new AddressRefused(key.orgId, unmet, caller.name, sourceIp)
      return Effect.as(keys.touch(key, nowMillis), { apiKeyId: key.id, sourceIp, ...caller })
    }

    // A session is found by the hash of its token, so the time that the search takes says nothing about any token.
    const bySession = (view: View, { username, hash, sourceIp, nowMillis }: Presented): Identified => {
      const session = view.table(sessionKind).get(hash)
      const isValid =
        session?.stage === "open" && username === `user_${session.user}` && !isTooOld(view, session, nowMillis)
      const user = isValid ? unlockedUser(view, session.user) : undefined
      if (session === undefined || user === undefined) return new Unauthenticated()
      const admit = (): Identified =>
        Effect.flatMap(grantsFrom(view, user, sourceIp), (grants) =>
          Effect.as(sessions.touch(session, nowMillis), {
            sessionId: session.id,
            sourceIp,
            ...callerOf(view.snapshot, user, grants)
          })
        )
      if (!isIdle(session, sessions.here(session), nowMillis)) return admit()
      return Effect.flatMap(sessions.anywhere([session]), (usedMillis) =>
        isIdle(session, usedMillis(session), nowMillis) ? new Unauthenticated() : admit()
      )
    }

    return {
      /**
       * The caller behind the two halves of an API key or a session. A password is not taken here. Without the address
       * that they came from, credentials that are under an access restriction are refused.
       */
      authenticate: (username: string, secret: string, sourceIp?: string | null): Identified =>
        Effect.flatMap(serverView, (view) =>
          Clock.clockWith((clock) => {
            if (typeof username !== "string" || typeof secret !== "string") return new Unauthenticated()
            const identify = username.startsWith(keyPrefix) ? byKey : bySession
            return identify(view, {
              username,
              hash: hashSecret(secret),
              sourceIp: sourceIp ?? null,
              nowMillis: clock.unsafeCurrentTimeMillis()
            })
          })
        ),

      /** Records the failure of the caller's request. The event names the key that `username` stands for, if it exists. */
      recordFailure: (
        status: keyof typeof failureTypes,
        username = "",
        error?: unknown
      ): Effect.Effect<void, never, CurrentCaller> =>
        Effect.gen(function* () {
          const caller = yield* CurrentCaller
          const key = status === 401 && username !== "" ? keyNamed(yield* serverView, username) : undefined
          const author = caller.id === null ? { ...asSystem(caller), ...(key && { apiKeyId: key.id }) } : caller
          const { endpoint = null, method = null, sourceIp = null } = caller.request ?? {}
          const type = failureTypes[status]
          const restricted = error instanceof AddressRefused ? error : undefined
          yield* refusals.note(restricted?.orgId ?? key?.orgId ?? caller.homeOrg, author, status, {
            type,
            severity: status === 500 ? "err" : "warning",
            notifications: [
              { type, info: { api_endpoint: endpoint, api_method: method, src_ip: sourceIp } },
              ...(restricted ? [restricted.notification] : [])
            ]
          })
        }).pipe(Effect.catchTag("StorageError", () => Effect.void))
    }
  })
}) {}
