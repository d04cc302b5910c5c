import { Clock, Effect, Either } from "effect"
import { hashSecret } from "../../base/hashing.js"
import { randomHex } from "../../base/runtime/Entropy.js"
import { firstOrg } from "../../base/schema/ids.js"
import { Presence } from "../../base/storage/Presence.js"
import type { Kind } from "../../records/catalog/Kind.js"
import { View } from "../../records/catalog/View.js"
import { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { isLeading } from "../../store/regions/OwnRegion.js"
import { apiKeyKind } from "../api-keys/model.js"
import { aboutUser, actingAs } from "./accounts.js"
import { activitySpaces, shareEveryMillis } from "./Activity.js"
import { type Session, sessionKind, type User, userKind } from "./model.js"
import { passwordPolicyIn } from "./password-policy.js"

const authTokenSeconds = 30

/** Stores a session and gives its token, which cannot be read again. */
export const addSession = (tx: Transaction, user: User, stage: Session["stage"], idleSeconds: number): string => {
  const token = randomHex(tx.circumstances.entropy, 40)
  tx.put(sessionKind, { ...tx.created(hashSecret(token)), user: user.id, stage, idleSeconds })
  return token
}

/** Ends the first step of a login, whichever way the user proved who they are. */
export const issueAuthToken = (outer: Transaction, user: User): string => {
  const tx = actingAs(outer, user)
  tx.raise({ type: "user.authenticate" })
  return addSession(tx, user, "auth_token", authTokenSeconds)
}

/** `usedMillis` is 0 for a session that has not been used. */
export const isIdle = ({ createdAt, idleSeconds }: Session, usedMillis: number, nowMillis: number): boolean =>
  nowMillis >= (usedMillis || Date.parse(createdAt)) + 1000 * idleSeconds

/** A directory is asked only at a login, so this bounds how long somebody whom it has removed stays in. */
export const isTooOld = (view: View, { createdAt }: Session, nowMillis: number): boolean =>
  nowMillis >= Date.parse(createdAt) + 60_000 * passwordPolicyIn(view).sessionLifetimeMinutes

export const raiseLogout = (tx: Transaction, user: User, reason: "user_logout" | "timeout"): void =>
  tx.within(user.homeOrg).raise({
    type: "user.logout",
    notifications: [aboutUser("user.pce_session_terminated", user, { reason })]
  })

/** Forgets when credentials that no longer exist were used. Uses are read first, so that none is newer than the catalog. */
const pruneUses = (space: string, kind: Kind) =>
  Effect.gen(function* () {
    const presence = yield* Presence
    const uses = yield* presence.read(space)
    const table = new View(yield* (yield* Store).unchecked.latest, firstOrg).table(kind)
    const gone = [...uses.keys()].filter((id) => table.get(id) === undefined)
    yield* presence.write(space, new Map(gone.map((id) => [id, null])))
    return uses
  })

/** Removes the sessions that are idle or too old, and records their end. They are refused with or without this. */
export const sweepSessions = Effect.gen(function* () {
  const store = yield* Store
  const certainMillis = (yield* Clock.currentTimeMillis) - 2 * shareEveryMillis
  yield* pruneUses(activitySpaces.keys, apiKeyKind)
  const uses = yield* pruneUses(activitySpaces.sessions, sessionKind)
  if (!(yield* isLeading)) return
  const endedIn = (view: View): Array<Session> =>
    view
      .table(sessionKind)
      .allLive()
      .filter(
        (session) =>
          isTooOld(view, session, certainMillis) || isIdle(session, Number(uses.get(session.id) ?? 0), certainMillis)
      )

  if (endedIn(new View(yield* store.unchecked.latest, firstOrg)).length === 0) return
  yield* store.unchecked.write(firstOrg, (tx) => {
    for (const session of endedIn(tx.view)) {
      tx.remove(sessionKind, session.id)
      const user = tx.view.table(userKind).get(session.user)
      if (user !== undefined && session.stage === "open") raiseLogout(tx, user, "timeout")
    }
    return Either.void
  })
})
