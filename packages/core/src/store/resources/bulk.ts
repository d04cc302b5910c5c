import { Array as Arr, Effect, Either } from "effect"
import type { InvalidInput, Refusal, OrRefusal } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { yieldToEventLoop } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import type { Stored } from "../../records/catalog/Kind.js"
import type { Permission } from "../access/roles.js"
import type { EventType } from "../audit/types.js"
import type { Store, Write } from "../catalog/Store.js"
import type { Transaction } from "../catalog/Transaction.js"
import type { Resource } from "./Resource.js"

/** What became of one item of a bulk call. The results are in the order of the items. */
export type BulkResult<I> =
  { readonly id: I; readonly error?: undefined } | { readonly id?: undefined; readonly error: Refusal }

export interface BulkCall<Item, I> {
  readonly permission: Permission
  readonly event: EventType
  /** Checks an item by itself. This runs before the write lock is taken. */
  readonly parse: (input: unknown) => OrRefusal<Item>
  readonly apply: (tx: Transaction, item: Item) => OrRefusal<I>
  /** Runs once after the last item, with those that were applied. */
  readonly conclude?: (tx: Transaction, ids: ReadonlyArray<I>) => void
}

const batchSize = 50

export const checkBulkSize = (items: unknown, max: number = limits.bulkItems): Either.Either<void, InvalidInput> =>
  Array.isArray(items) && items.length <= max ? Either.void : invalid([], `must be a list of at most ${max} items`)

/** Applies many items in one transaction with one audit event. An item that is refused does not stop the others. */
export const bulk = <Item, I>(
  store: Store,
  orgId: OrgId,
  inputs: ReadonlyArray<unknown>,
  call: BulkCall<Item, I>
): Write<ReadonlyArray<BulkResult<I>>, InvalidInput> =>
  Effect.gen(function* () {
    yield* checkBulkSize(inputs)
    const items: Array<OrRefusal<Item>> = []
    for (let start = 0; start < inputs.length; start += batchSize) {
      items.push(...Array.from(inputs.slice(start, start + batchSize), call.parse))
      yield* yieldToEventLoop
    }
    return yield* store.writeInSlices(orgId, call, function* (tx) {
      const results: Array<OrRefusal<I>> = []
      for (const parsed of items) {
        yield void results.push(Either.flatMap(parsed, (item) => tx.attempt(() => call.apply(tx, item))))
      }
      call.conclude?.(tx, Arr.getRights(results))
      return Either.right(
        results.map(Either.match({ onLeft: (error): BulkResult<I> => ({ error }), onRight: (id) => ({ id }) }))
      )
    })
  })

export const bulkCreate = <A extends Stored, Fields, Input, F, Details>(
  resource: Resource<A, Fields, Input, F, Details>,
  event: EventType
): BulkCall<Fields, A["id"]> => ({
  permission: [resource.definition.capability, "write"],
  event,
  parse: resource.parse,
  apply: (tx, fields) => Either.map(resource.insert(tx, fields), ({ id }) => id)
})
