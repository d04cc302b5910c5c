import { Effect, Predicate } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { ensure } from "../../base/runtime/ensure.js"
import { isLarge } from "../../base/runtime/isLarge.js"
import { inOneStep, paced, type Paced, yieldToEventLoop } from "../../base/runtime/pacing.js"
import { type WaitingLine, waitingLine } from "../../base/runtime/waitingLine.js"
import { OrgId } from "../../base/schema/ids.js"
import { checkLists } from "../../base/schema/slices.js"
import type { PolicyKind, Stored } from "../../records/catalog/Kind.js"
import { View } from "../../records/catalog/View.js"
import { type UpdateType, updateTypeOf } from "../../records/pending.js"
import type { Store, Write } from "../catalog/Store.js"
import { type Crud, crud, type GetOptions } from "../resources/crud.js"
import { type Definition, type ListQuery, Resource, type Shown } from "../resources/Resource.js"
import { readAtVersion } from "./at-version.js"
import { type AtVersion, onlyVersion, withoutVersion } from "./history.js"

export interface Pending {
  /** What provisioning would do to the object. It is null when nothing is pending, and always outside the draft. */
  readonly updateType: UpdateType | null
}

export interface PolicyGetOptions extends GetOptions, AtVersion {}

/** The five operations of a resource that is provisioned. */
export interface DraftCrud<I, S, Q, Input> {
  /** Lists the objects that pass the query's filters, in the draft unless it gives a `version`. */
  readonly list: Crud<I, S, Q, Input>["list"]
  /** Gives the object with this id, as it is in the draft unless a `version` is given, or fails with `NotFound`. */
  readonly get: Crud<I, S, Q, Input, PolicyGetOptions>["get"]
  /** Creates an object in the draft. It takes effect when it is provisioned. */
  readonly create: Crud<I, S, Q, Input>["create"]
  /** Changes the fields that the patch gives, in the draft. A list in the patch replaces the stored one. */
  readonly update: Crud<I, S, Q, Input>["update"]
  /** Deletes an object from the draft, or fails with `InUse`. One that is active stays until that is provisioned. */
  readonly delete: Crud<I, S, Q, Input>["delete"]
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

/**
 * Works out ahead what the kind's `build` will need for this input and this stored record, and keeps it for `build` to
 * find. The input's lists have been parsed.
 */
export type Prepare<A> = (input: Readonly<Record<string, unknown>>, previous: A | undefined) => Paced<unknown>

/**
 * The five operations of a provisionable resource. Reads take a version, and writes always go to the draft.
 *
 * Large input is parsed and prepared in slices before the write lock is taken. The write itself is the same as ever, and
 * finds most of its work done. If the record has changed in between, it does that work again.
 */
export const draftCrud = <A extends Stored, Fields, Input, F, Details>(
  store: Store,
  resource: Resource<A, Fields, Input, F, Details>,
  prepare?: Prepare<A>
): DraftCrud<A["id"], Shown<A, Details>, ListQuery<F> & AtVersion, Input> => {
  const read = (orgId: OrgId, options?: AtVersion) =>
    readAtVersion(store, orgId, [resource.definition.capability, "read"], onlyVersion(options))
  const ordinary = crud(store, resource)
  // Others are served between making a large record, writing its JSON and writing that of its event.
  const large = crud(
    { read: store.read, write: (orgId, call, change) => store.writeInSlices(orgId, call, inOneStep(change)) },
    resource
  )
  // Large writes of one org take turns, so that they do not outdate each other's preparation.
  const turns = new Map<OrgId, WaitingLine>()

  const prepared = <I, S, E>(
    [orgId, id]: readonly [OrgId, A["id"] | null],
    input: I,
    write: (writer: typeof ordinary, input: I) => Write<S, E>
  ): Write<S, E | InvalidInput> =>
    Effect.gen(function* () {
      if (!isLarge(input)) return yield* write(ordinary, input)
      yield* store.read(orgId, resource.operation("update").permission)
      const checked = yield* yield* paced(() => checkLists(resource.definition.input, input))
      const inTurn = Effect.gen(function* () {
        const head = new View(yield* store.unchecked.latest, orgId)
        const previous = id === null ? undefined : head.table(resource.kind).get(id)
        if (prepare !== undefined && Predicate.isRecord(checked)) yield* paced(() => prepare(checked, previous))
        yield* yieldToEventLoop
        return yield* Effect.tap(write(large, checked), yieldToEventLoop)
      })
      return yield* ensure(turns, orgId, () => waitingLine())(inTurn)
    })

  return {
    ...ordinary,
    create: (orgId, input) => prepared([orgId, null], input, ({ create }, checked) => create(orgId, checked)),
    update: (orgId, id, patch, conditions) =>
      prepared([orgId, id], patch, ({ update }, checked) => update(orgId, id, checked, conditions)),
    list: (orgId, query) =>
      Effect.flatMap(read(orgId, query), (reading) => resource.list(reading, withoutVersion(query))),
    get: (orgId, id, options) =>
      Effect.flatMap(read(orgId, options), (reading) => resource.get(reading, id, withoutVersion(options)))
  }
}
