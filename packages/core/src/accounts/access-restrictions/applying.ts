// Which restrictions a caller is under, and whether an address meets them. Every one that applies must be met, so that
// joining a group or making a key never opens a network.
import { parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import type { OrgId } from "../../base/schema/ids.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { View } from "../../records/catalog/View.js"
import { type ApiKey, serviceAccountKind } from "../api-keys/model.js"
import { findPrincipal } from "../permissions/grants.js"
import { principalKind } from "../permissions/model.js"
import { lockingNamesOf } from "../users/locks.js"
import { type User, userKind } from "../users/model.js"
import { type AccessMethod, type AccessRestriction, type AccessRestrictionId, accessRestrictionKind } from "./model.js"

/** The address that a call came from. Null or undefined is unknown, which meets no restriction. */
export type Source = string | null | undefined

const networksOf = derived(({ ips }: AccessRestriction) => AddressSet.ofBlocks(ips))

/** The first of the restrictions that the address does not meet. */
export const unmetAmong = (
  restrictions: ReadonlyArray<AccessRestriction>,
  source: Source
): AccessRestriction | undefined =>
  restrictions.find((restriction) => {
    const address = parseAddress(source ?? "")
    return address === undefined || !networksOf(restriction).has(address)
  })

/** Whether there is any address that meets them all. */
export const canAllBeMet = (restrictions: ReadonlyArray<AccessRestriction>): boolean =>
  restrictions.map(networksOf).reduce((common, networks) => common.within(networks), AddressSet.everywhere).ranges
    .length > 0

const applying = (
  view: View,
  method: AccessMethod,
  attached: () => ReadonlyArray<AccessRestrictionId | null | undefined>
): Array<AccessRestriction> => {
  const table = view.table(accessRestrictionKind)
  // Every request comes here, and most orgs have none.
  if (table.size === 0) return []
  return attached()
    .flatMap((id) => (id && table.get(id)) || [])
    .filter(({ enforcementExclusions }) => !enforcementExclusions.includes(method))
}

/** A user may be in thousands of groups, which are looked up once and not for each request. */
const attachedToGroups = derivedFromTables([principalKind], () =>
  derived(({ groups }: User, view: View) =>
    (groups ?? []).flatMap((name) => findPrincipal(view, "group", name)?.accessRestriction ?? [])
  )
)

/** Those that the view's org puts on a user's groups and on the user, under any name by which a lock would hold. */
export const restrictionsOnUser = (view: View, user: User, method: AccessMethod): Array<AccessRestriction> =>
  applying(view, method, () => [
    ...lockingNamesOf(view, user).map((name) => findPrincipal(view, "user", name)?.accessRestriction),
    ...attachedToGroups(view)(user, view)
  ])

/** A key's own and its holder's. */
export const restrictionsOnKey = ({ snapshot }: View, key: ApiKey): Array<AccessRestriction> => {
  const view = new View(snapshot, key.orgId)
  const { kind, id } = key.holder
  const user = kind === "user" ? view.table(userKind).get(id) : undefined
  const account = kind === "user" ? undefined : view.table(serviceAccountKind).get(id)
  return [
    ...applying(view, "api_keys", () => [key.accessRestriction, account?.accessRestriction]),
    ...(user === undefined ? [] : restrictionsOnUser(view, user, "api_keys"))
  ]
}

/** The restriction by which an org keeps out a user's sessions from this address. The home org's keeps them out of all. */
export const unmetBySession = (
  { snapshot }: View,
  user: User,
  source: Source,
  orgId: OrgId = user.homeOrg
): AccessRestriction | undefined =>
  unmetAmong(restrictionsOnUser(new View(snapshot, orgId), user, "user_sessions"), source)
