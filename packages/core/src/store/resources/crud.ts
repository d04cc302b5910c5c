import { Effect, Either } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { Read, Store, Write } from "../catalog/Store.js"
import { Transaction } from "../catalog/Transaction.js"
import type { Page } from "./listing.js"
import type { ListQuery, Patch, Resource, Shown } from "./Resource.js"
import type { Conditions } from "./revise.js"

/**
 * What a resource's operations give, and what its list takes. A service extends each in an interface, such as
 * `ShownLabel`, since an editor shows an interface by its name and any other type in full.
 */
export type ShownBy<R extends { show(...args: never): unknown }> = ReturnType<R["show"]>
export type QueryOf<R extends { readonly query: { readonly Type: unknown } }> = R["query"]["Type"]

export interface GetOptions {
  /** Adds `usage`, which says in which ways the record is used. */
  readonly usage?: boolean | undefined
}

/** The five operations of a resource. */
export interface Crud<I, S, Q, Input, Options = GetOptions> {
  /** Lists the records that pass the query's filters and that the caller may read. Without a `limit`, it gives them all. */
  readonly list: (orgId: OrgId, query?: Q) => Read<Page<S>, Refusal>
  /** Gives the record with this id, or fails with `NotFound`. */
  readonly get: (orgId: OrgId, id: I, options?: Options) => Read<S, Refusal>
  /** Creates a record, and gives it with its id. */
  readonly create: (orgId: OrgId, input: Input) => Write<S, Refusal>
  /** Changes the fields that the patch gives. A list in the patch replaces the stored one. */
  readonly update: (orgId: OrgId, id: I, patch: Patch<Input>, conditions?: Conditions) => Write<S, Refusal>
  /** Deletes a record, or fails with `InUse` while another needs it. */
  readonly delete: (orgId: OrgId, id: I, conditions?: Conditions) => Write<void, Refusal>
}

/** Lays a service's own operations over common ones. A spread would drop their comments from the published types. */
export const extending =
  <Common extends object>(common: Common) =>
  <Own extends object>(own: Own): Omit<Common, keyof Own> & Own => ({ ...common, ...own })

/** Makes a change, and may refuse it for what it does to the org as a whole. */
type Guard = <A>(tx: Transaction, change: () => OrRefusal<A>) => OrRefusal<A>

/** Each operation is authorized and audited. Every write goes through `guard`. */
export const crud = <A extends Stored, Fields, Input, F, Details>(
  store: Pick<Store, "read" | "write">,
  resource: Resource<A, Fields, Input, F, Details>,
  guard: Guard = (_, change) => change()
): Crud<A["id"], Shown<A, Details>, ListQuery<F>, Input> => {
  const permission = [resource.definition.capability, "read"] as const
  const showing = (orgId: OrgId, verb: string, change: (tx: Transaction) => OrRefusal<A>) =>
    store.write(orgId, resource.operation(verb), (tx) => Either.map(change(tx), (record) => resource.show(tx, record)))
  return {
    list: (orgId, query) => Effect.flatMap(store.read(orgId, permission), (reading) => resource.list(reading, query)),
    get: (orgId, id, options) =>
      Effect.flatMap(store.read(orgId, permission), (reading) => resource.get(reading, id, options)),
    create: (orgId, input) => showing(orgId, "create", (tx) => guard(tx, () => resource.create(tx, input))),
    update: (orgId, id, patch, conditions) =>
      showing(orgId, "update", (tx) => guard(tx, () => resource.update(tx, id, patch, conditions))),
    delete: (orgId, id, conditions) =>
      store.write(orgId, resource.operation("delete"), (tx) => guard(tx, () => resource.delete(tx, id, conditions)))
  }
}
