import { Effect, Either } from "effect"
import { Store } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { equals, named } from "../../store/resources/filters.js"
import { asGiven, noDetails, Resource } from "../../store/resources/Resource.js"
import { permissionsOf } from "./grants.js"
import { keepingAnOwner } from "./last-owner.js"
import { type Principal, PrincipalId, PrincipalInput, principalKind, PrincipalType } from "./model.js"
import { permissions } from "./Permissions.js"

export const principals = new Resource({
  kind: principalKind,
  capability: "access",
  input: PrincipalInput,
  id: (tx) => PrincipalId.make(tx.uuid()),
  build: asGiven,
  isBuiltIn: ({ name }) => name === null,
  onDelete: (principal, tx) =>
    Either.andThen(
      Either.all(permissionsOf(tx.view, principal).map(({ id }) => permissions.delete(tx, id))),
      Either.void
    ),
  filters: {
    name: named((principal: Principal) => principal.name),
    type: equals(PrincipalType, (principal: Principal) => principal.type)
  },
  details: noDetails
})

export const PrincipalQuery = principals.query

export const addDefaultPrincipal = (tx: Transaction): void =>
  tx.put(principalKind, {
    ...tx.created(PrincipalId.make(tx.uuid())),
    type: "group",
    name: null,
    displayName: null,
    accessRestriction: null
  })

export interface ShownPrincipal extends ShownBy<typeof principals> {}
export interface PrincipalQuery extends QueryOf<typeof principals> {}

type Operations = Crud<PrincipalId, ShownPrincipal, PrincipalQuery, PrincipalInput>

/** The usernames and groups to which an org gives roles. A user need not exist yet to be named. */
export class Principals extends Effect.Service<Principals>()("firebreak/Principals", {
  effect: Effect.map(Store, (store): Operations => crud(store, principals, keepingAnOwner))
}) {}
