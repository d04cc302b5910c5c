import { Effect } from "effect"
import { OrgId } from "../../base/schema/ids.js"
import type { PolicyKind, Stored } from "../../records/catalog/Kind.js"
import { type UpdateType, updateTypeOf } from "../../records/pending.js"
import type { Store } from "../catalog/Store.js"
import { type Crud, crud } from "../resources/crud.js"
import { type Definition, type ListQuery, Resource, type Shown } from "../resources/Resource.js"
import { readAtVersion } from "./at-version.js"
import { type AtVersion, onlyVersion, withoutVersion } from "./history.js"

export interface Pending {
  /** What provisioning would do to the object. It is null when nothing is pending, and always outside the draft. */
  readonly updateType: UpdateType | null
}

/** A resource whose writes go to the draft. */
export const policyResource = <A extends Stored, Fields, Input, F, Details>(
  definition: Definition<A, Fields, Input, F, Details> & { readonly kind: PolicyKind<A> }
): Resource<A, Fields, Input, F, Details & Pending> =>
  new Resource<A, Fields, Input, F, Details & Pending>({
    ...definition,
    details: (record, reading) => ({
      ...definition.details(record, reading),
      updateType: updateTypeOf(record, reading.view.table(definition.kind.active).get(record.id))
    })
  })

/** The five operations of a provisionable resource. Reads take a version, and writes always go to the draft. */
export const draftCrud = <A extends Stored, Fields, Input, F, Details>(
  store: Store,
  resource: Resource<A, Fields, Input, F, Details>
): Crud<A["id"], Shown<A, Details>, ListQuery<F>, Input, AtVersion> => {
  const read = (orgId: OrgId, options?: AtVersion) =>
    readAtVersion(store, orgId, [resource.definition.capability, "read"], onlyVersion(options))
  return {
    ...crud(store, resource),
    list: (orgId, query) =>
      Effect.flatMap(read(orgId, query), (reading) => resource.list(reading, withoutVersion(query))),
    get: (orgId, id, options) =>
      Effect.flatMap(read(orgId, options), (reading) => resource.get(reading, id, withoutVersion(options)))
  }
}
