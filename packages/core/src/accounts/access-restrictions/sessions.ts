import { Either } from "effect"
import type { View } from "../../records/catalog/View.js"
import type { Grant } from "../../store/access/Caller.js"
import { grantsOf } from "../permissions/grants.js"
import type { User } from "../users/model.js"
import { AddressRefused } from "./AddressRefused.js"
import { type Source, unmetBySession } from "./applying.js"

/**
 * What a user may do in a session from this address. The home org's restrictions refuse the session. Any org can name a
 * user of the directory, so another org's only take away the roles in that org, as its lock does.
 */
export const grantsFrom = (
  view: View,
  user: User,
  source: Source
): Either.Either<ReadonlyArray<Grant>, AddressRefused> => {
  const unmet = unmetBySession(view, user, source)
  if (unmet !== undefined) return Either.left(new AddressRefused(user.homeOrg, unmet, user.username, source))
  const grants = grantsOf(view.snapshot, user)
  const isKept = ({ orgId }: Grant): boolean => orgId === user.homeOrg || !unmetBySession(view, user, source, orgId)
  return Either.right(grants.every(isKept) ? grants : grants.filter(isKept))
}
