import { Either, Iterable } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { View } from "../../records/catalog/View.js"
import type { Caller } from "../../store/access/Caller.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { canAllBeMet, restrictionsOnUser, unmetAmong } from "../access-restrictions/applying.js"
import { keepingTheCallerIn, sourceOf } from "../access-restrictions/shutting-out.js"
import { methodIn } from "../external-login/model.js"
import { isLocked } from "../users/locks.js"
import { possibleMembersOf, type User } from "../users/model.js"
import { isOwner } from "./grants.js"

/** An invitation may never be accepted, and a directory may not know the name, so neither counts until it has worked. */
const canLogIn = (view: View, user: User): boolean =>
  !isLocked(view, user) && (user.password !== null || (user.groups !== null && methodIn(view) !== "Local"))

/**
 * A mistyped network looks like any other, so only an address that is known to reach the server counts. The engine's host
 * has none to show, and can always get back in, so for it the user's restrictions need only overlap.
 */
const hasWayIn = (view: View, user: User, caller: Caller): boolean => {
  const restrictions = [view, new View(view.snapshot, user.homeOrg)].flatMap((org) =>
    restrictionsOnUser(org, user, "user_sessions")
  )
  return caller.grants === "all"
    ? canAllBeMet(restrictions)
    : [sourceOf(caller), user.lastLoginIpAddress].some((source) => unmetAmong(restrictions, source) === undefined)
}

/** Makes a change, and refuses it if it locks the caller out, or takes away the last owner who can log in. */
export const keepingAnOwner = <A>(tx: Transaction, change: () => OrRefusal<A>): OrRefusal<A> => {
  const before = tx.view
  const losesLastOwner = (counts: (view: View, user: User) => boolean): boolean => {
    const hasOne = (view: View): boolean =>
      Iterable.some(
        possibleMembersOf(view),
        (user) => isOwner(view, user) && canLogIn(view, user) && counts(view, user)
      )
    return !hasOne(tx.view) && hasOne(before)
  }
  const noOwner = "The change would leave the org with no owner who can log in"
  return Either.flatMap(keepingTheCallerIn(tx, change), (result) => {
    if (losesLastOwner(() => true)) return illegal("last_owner", noOwner)
    return losesLastOwner((view, user) => hasWayIn(view, user, tx.circumstances.caller))
      ? illegal(
          "last_owner",
          `${noOwner}: access restrictions must allow one your address, or that of their last login`
        )
      : Either.right(result)
  })
}
