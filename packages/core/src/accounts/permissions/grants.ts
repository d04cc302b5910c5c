import { derived } from "../../base/runtime/derived.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { claimKey, referenceKey } from "../../records/catalog/Kind.js"
import type { Snapshot } from "../../records/catalog/Snapshot.js"
import { View } from "../../records/catalog/View.js"
import { orgKind } from "../../records/orgs.js"
import type { Grant } from "../../store/access/Caller.js"
import { lockedNamesake } from "../users/locks.js"
import { mayHoldRolesElsewhere, type User } from "../users/model.js"
import { permissionKind, type PermissionRecord, type Principal, principalClaim, principalKind } from "./model.js"

export const findPrincipal = (view: View, type: Principal["type"], name: string | null): Principal | undefined =>
  view.table(principalKind).first(claimKey(principalClaim(type, name)))

export const permissionsOf = (view: View, { id }: Principal): Array<PermissionRecord> => [
  ...view.table(permissionKind).find(referenceKey({ kind: principalKind.name, id }))
]

const readGrants = (user: User, view: View): ReadonlyArray<Grant> => {
  const { orgId } = view
  const groups = [...(user.groups ?? []), ...(user.homeOrg === orgId ? [null] : [])]
  return [findPrincipal(view, "user", user.username), ...groups.map((name) => findPrincipal(view, "group", name))]
    .flatMap((principal) => (principal === undefined ? [] : permissionsOf(view, principal)))
    .map(({ role, scope }) => ({ orgId, role, scope }))
}

const grantsByUser = derivedFromTables([principalKind, permissionKind], () => derived(readGrants))

const grantsIn = (view: View, user: User): ReadonlyArray<Grant> => grantsByUser(view)(user, view)

/** What a user may do. The name and groups of one of the first org's external users count in every org that names them. */
export const grantsOf = (snapshot: Snapshot, user: User): ReadonlyArray<Grant> => {
  const home = new View(snapshot, user.homeOrg)
  if (!mayHoldRolesElsewhere(user)) return grantsIn(home, user)
  return home
    .table(orgKind)
    .allLive()
    .flatMap(({ id }) => {
      const grants = grantsIn(new View(snapshot, id), user)
      return id !== user.homeOrg && grants.length > 0 && lockedNamesake(home, user, id) ? [] : grants
    })
}

export const isOwner = (view: View, user: User): boolean => grantsIn(view, user).some(({ role }) => role === "owner")
