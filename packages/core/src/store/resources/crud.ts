import { Effect, Either } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { Read, Store, Write } from "../catalog/Store.js"
import { Transaction } from "../catalog/Transaction.js"
import type { Page } from "./listing.js"
import type { ListQuery, Patch, ReadOptions, Resource, Shown } from "./Resource.js"
import type { Conditions } from "./revise.js"

/** The five operations of a resource. `At` holds the options that choose what to read, such as a version of the policy. */
export interface Crud<I, S, Q, Input, At = unknown> {
  readonly list: (orgId: OrgId, query?: Q & At) => Read<Page<S>, Refusal>
  readonly get: (orgId: OrgId, id: I, options?: Pick<ReadOptions, "usage"> & At) => Read<S, Refusal>
  readonly create: (orgId: OrgId, input: Input) => Write<S, Refusal>
  /** Changes the fields that the patch gives. A list in the patch replaces the stored one. */
  readonly update: (orgId: OrgId, id: I, patch: Patch<Input>, conditions?: Conditions) => Write<S, Refusal>
  readonly delete: (orgId: OrgId, id: I, conditions?: Conditions) => Write<void, Refusal>
}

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
