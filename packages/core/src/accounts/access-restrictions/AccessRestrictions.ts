import { Effect, Either } from "effect"
import { InUse } from "../../base/errors.js"
import { invalid } from "../../base/schema/parse.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { Store } from "../../store/catalog/Store.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { named } from "../../store/resources/filters.js"
import { noDetails, Resource } from "../../store/resources/Resource.js"
import { type ApiKey, apiKeyKind, serviceAccountKind } from "../api-keys/model.js"
import { keepingAnOwner } from "../permissions/last-owner.js"
import { type AccessRestriction, AccessRestrictionId, AccessRestrictionInput, accessRestrictionKind } from "./model.js"

/** Keys are kept for the whole server, where the org's own check of references does not look. */
const keyUnder = (view: View, id: AccessRestrictionId): ApiKey | undefined =>
  [...view.table(apiKeyKind).find(referenceKey({ kind: accessRestrictionKind.name, id }))].find(
    ({ orgId }) => orgId === view.orgId
  )

const isOnKeys = (view: View, id: AccessRestrictionId): boolean =>
  view.table(serviceAccountKind).count(referenceKey({ kind: accessRestrictionKind.name, id })) > 0 ||
  keyUnder(view, id) !== undefined

const accessRestrictions = new Resource({
  kind: accessRestrictionKind,
  capability: "access",
  input: AccessRestrictionInput,
  id: (tx) => AccessRestrictionId.make(tx.serial(accessRestrictionKind)),
  build: (fields, { tx, stored }) => {
    const excluded = new Set(fields.enforcementExclusions)
    if (excluded.size > 1) return invalid("enforcementExclusions", "cannot hold both, as nothing would be restricted")
    if (excluded.has("api_keys") && isOnKeys(tx.view, stored.id)) {
      return invalid("enforcementExclusions", "cannot hold api_keys while a key or a service account is under it")
    }
    return Either.right({ ...fields, ...stored })
  },
  onDelete: ({ id }, { view }) => {
    const key = keyUnder(view, id)
    return key === undefined
      ? Either.void
      : Either.left(new InUse({ kind: accessRestrictionKind.name, id, holder: { kind: apiKeyKind.name, id: key.id } }))
  },
  filters: { name: named((restriction: AccessRestriction) => restriction.name) },
  details: noDetails
})

export const AccessRestrictionQuery = accessRestrictions.query

export interface ShownAccessRestriction extends ShownBy<typeof accessRestrictions> {}
export interface AccessRestrictionQuery extends QueryOf<typeof accessRestrictions> {}

type Operations = Crud<AccessRestrictionId, ShownAccessRestriction, AccessRestrictionQuery, AccessRestrictionInput>

/** Lists of networks. One does nothing until a principal, a service account or a key names it. */
export class AccessRestrictions extends Effect.Service<AccessRestrictions>()("firebreak/AccessRestrictions", {
  effect: Effect.map(Store, (store): Operations => crud(store, accessRestrictions, keepingAnOwner))
}) {}
