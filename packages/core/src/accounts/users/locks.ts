import { firstOrg, type OrgId } from "../../base/schema/ids.js"
import type { View } from "../../records/catalog/View.js"
import { looseName, namesWithoutRealm } from "../../store/access/names.js"
import { methodIn } from "../external-login/model.js"
import { type Names, namesakeKeys, allNamesOf, type User, userKind } from "./model.js"

// A directory often takes several names for one person, and each becomes a user of its own here. We call those users
// namesakes, and a lock on one holds for all. They are never merged: two people who are wrongly taken for one may share
// a lock, but must not share their roles.
//
// LDAP and SAML say who logged in, so the names that they give are compared whole. RADIUS says only yes or no to what
// was typed, and may have stripped any realm from it, so there the realms are left out.

/** The external users who may be the same person as one with these names. One who has them is among those. */
export const namesakesOf = (view: View, names: Names): Array<User> => {
  const found = [...new Set(namesakeKeys(names).flatMap((key) => [...view.table(userKind).find(key)]))]
  if (methodIn(view) === "RADIUS") return found
  const own = new Set(allNamesOf(names).map(looseName))
  return found.filter((user) => allNamesOf(user).some((name) => own.has(looseName(name))))
}

/**
 * A namesake whom this org has locked. The directory is the first org's, so that org's lock stops the login. Any owner
 * can make and lock a user of a free name, so another org's lock only takes away the roles in that org.
 */
export const lockedNamesake = (view: View, names: Names, orgId: OrgId = firstOrg): User | undefined =>
  namesakesOf(view, names).find(({ locked, homeOrg }) => locked && homeOrg === orgId)

/** The names under which a ban is meant for this user: their own, their namesakes', and what RADIUS may make of those. */
export const lockingNamesOf = (view: View, user: User): Array<string> => {
  if (user.type === "local") return [user.username]
  const names = [user, ...namesakesOf(view, user)].flatMap(allNamesOf)
  return [...new Set([...names, ...names.flatMap(methodIn(view) === "RADIUS" ? namesWithoutRealm : looseName)])]
}

export const isLocked = (view: View, user: User): boolean =>
  user.locked || (user.type === "external" && lockedNamesake(view, user) !== undefined)
