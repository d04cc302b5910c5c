import { Effect, Either } from "effect"
import type { OrgId } from "../../base/schema/ids.js"
import { idOfEntry, roleGrantFields } from "../../store/access/grants.js"
import { Role } from "../../store/access/roles.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { crud, type Crud, extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { equals, refersTo, where } from "../../store/resources/filters.js"
import { Resource } from "../../store/resources/Resource.js"
import { keepingAnOwner } from "./last-owner.js"
import { PermissionId, PermissionInput, permissionKind, type PermissionRecord, PrincipalId } from "./model.js"
import { checkGrant, showGrant } from "./scopes.js"

export const permissions = new Resource({
  kind: permissionKind,
  capability: "access",
  input: PermissionInput,
  id: (tx) => PermissionId.make(tx.uuid()),
  build: (fields, { tx, stored }) => Either.map(checkGrant(tx.view, fields), () => ({ ...fields, ...stored })),
  filters: {
    authSecurityPrincipal: refersTo(PrincipalId, (permission: PermissionRecord) => [permission.authSecurityPrincipal]),
    role: equals(Role, (permission: PermissionRecord) => permission.role),
    /** Scopes that hold every entry given. No entries asks for those that cover the whole org. */
    scope: where(roleGrantFields.scope, ({ scope }: PermissionRecord, wanted) =>
      wanted.length === 0
        ? scope.length === 0
        : wanted.every((entry) => scope.map(idOfEntry).includes(idOfEntry(entry)))
    )
  },
  details: (permission, { view }) => showGrant(view, permission)
})

export interface ShownPermission extends ShownBy<typeof permissions> {}
export interface PermissionQuery extends QueryOf<typeof permissions> {}

type Operations = Crud<PermissionId, ShownPermission, PermissionQuery, PermissionInput>

/** Each gives one principal one role in one scope. A change holds from the next request, on every server. */
export class Permissions extends Effect.Service<Permissions>()("firebreak/Permissions", {
  effect: Effect.map(Store, (store) =>
    extending<Operations>(crud(store, permissions, keepingAnOwner))({
      /** Lists the roles that a permission can give. */
      roles: (orgId: OrgId): Read<ReadonlyArray<Role>> =>
        Effect.as(store.read(orgId, ["basics", "read"]), Role.literals)
    })
  )
}) {}
