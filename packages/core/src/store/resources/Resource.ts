/**
 * What all kinds of record have in common: list, get, create, update and delete. A kind gives a `Definition`, and `crud`
 * makes a service's operations of the `Resource`. An update goes through these steps, and a refusal at any stores nothing:
 *
 * 1. The record is found, and the caller must be allowed to write it.
 * 2. The patch is laid over the record's fields, and the whole is parsed as if it were new input.
 * 3. The kind's `build` applies its own checks and makes the next form.
 * 4. `revise` stamps that form, unless it would undo somebody else's later change.
 * 5. What it refers to must exist, the caller must be allowed to write the new form too, and its unique values must be free.
 * 6. It is put in the transaction, and the difference is noted for the audit event.
 */
import { Effect, Either, Predicate, Schema, SchemaAST } from "effect"
import {
  AlreadyDeleted,
  Immutable,
  type InvalidInput,
  type Reference,
  type OrRefusal,
  type Refusal
} from "../../base/errors.js"
import { onFirstCall } from "../../base/runtime/onFirstCall.js"
import { paced } from "../../base/runtime/pacing.js"
import { Recent } from "../../base/runtime/Recent.js"
import { invalid, parse } from "../../base/schema/parse.js"
import { parseChecked } from "../../base/schema/slices.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import { type Kind, referenceKey, type Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import { forbidden } from "../access/Access.js"
import type { Reach } from "../access/Reach.js"
import type { Action, Capability, Permission } from "../access/roles.js"
import { changeOf } from "../audit/events.js"
import { type EventType, eventTypeOf } from "../audit/types.js"
import type { Reading, Transaction } from "../catalog/Transaction.js"
import type { Filters } from "./filters.js"
import { checkClaims, checkReferences, checkUnused, removeDependents } from "./integrity.js"
import { mapPage, type Page, type Query, querySchema } from "./listing.js"
import { changedFields, checkConditions, checkRevision, type Conditions, revise } from "./revise.js"
import { type Paging, pagingFields } from "./sorting.js"
import { type Part, TableList } from "./TableList.js"

/** The fields to change. One that is absent or undefined stays as it is. */
export type Patch<Input> = { readonly [K in keyof Input]?: Input[K] | undefined }

/** For each way of being used, whether the record is used so. */
export type Usage = Readonly<Record<string, boolean>>

/** What the caller may do to a record, beside reading it. */
export type Permitted = ReadonlyArray<Exclude<Action, "read">>

/** Each list exists once, so `===` tells whether a record that was shown to one caller can be reused for another. */
const permissions = {
  none: Object.freeze([]),
  write: Object.freeze(["write"] as const),
  provision: Object.freeze(["provision"] as const),
  both: Object.freeze(["write", "provision"] as const)
}

/** A record as a caller sees it: with what the caller may do to it, and its usage if that was asked for. */
export type Shown<A, Details = unknown> = Omit<A, keyof Details> &
  Details & { readonly permitted: Permitted; readonly usage?: Usage }

/** How many shown records a list keeps for reuse: ten pages of the default size. */
const keptShown = 5000

const parseGetOptions = parse(Schema.Struct({ usage: Schema.optional(Schema.Boolean) }))

export interface ReadOptions {
  readonly usage?: boolean | undefined
  readonly includeDeleted?: boolean | undefined
}

/** What a resource's list can be asked. */
export type ListQuery<F> = Query<F> & ReadOptions & Paging<F>

export interface Making<A extends Stored> {
  readonly tx: Transaction
  /** The id and stamps that the record must carry. */
  readonly stored: Stored<A["id"]>
  readonly previous: A | undefined
  /** The `updatedAt` of the copy from which the caller made an update, if it said so. */
  readonly basedOn?: string | undefined
}

/** What sets one kind of resource apart. `Resource` supplies everything that the kinds have in common. */
export interface Definition<A extends Stored, Fields, Input, F, Details> {
  readonly kind: Kind<A>
  readonly capability: Capability
  /** The fields that a caller sets. An update lays its patch over the present ones, and the whole is checked again. */
  readonly input: Schema.Schema<Fields, Input>
  readonly id: (tx: Transaction, fields: NoInfer<Fields>) => NoInfer<A["id"]>
  /** Applies the kind's own rules. References, uniqueness and permissions are checked for it afterwards. */
  readonly build: (fields: NoInfer<Fields>, making: Making<NoInfer<A>>) => OrRefusal<NoInfer<A>>
  readonly filters: F & Filters<NoInfer<A>>
  /** What a caller sees beside the record, such as the names of what it refers to. */
  readonly details: (record: NoInfer<A>, reading: Reading) => Details
  /** Every kind that `details` reads. With this, lists keep what they have shown until one of those kinds changes. */
  readonly detailsFrom?: ReadonlyArray<Kind>
  readonly usage?: (record: NoInfer<A>, view: View) => Usage
  /** Fields that an update cannot change. */
  readonly fixed?: ReadonlyArray<keyof NoInfer<Fields> & keyof NoInfer<A> & string>
  /** Fields that are input only when a patch gives them. Otherwise `build` carries them over from `previous`. */
  readonly carriedOver?: ReadonlyArray<keyof NoInfer<Fields> & string>
  /** Fields that stay out of audit events. */
  readonly hidden?: ReadonlyArray<keyof NoInfer<A> & string>
  /** Adjusts a patch before it is laid over the record's fields, as when setting one field clears another. */
  readonly adjust?: (patch: Patch<NoInfer<Input>>, previous: NoInfer<A>) => object
  /** Whether the record lies within a limited reach. Without this, only a grant for the whole org covers it. */
  readonly within?: (record: NoInfer<A>, reach: Reach, context: { action: Action; view: View }) => boolean
  /** In the place of `within`, where the record's own labels decide. A scoped caller's list then needs no scan. */
  readonly scopedBy?: (record: NoInfer<A>) => ReadonlyArray<LabelId>
  /** The record that holds this one, which audit events name beside it. */
  readonly parent?: (record: NoInfer<A>) => Reference
  readonly isBuiltIn?: (record: NoInfer<A>) => boolean
  /** Runs before a deletion, to refuse it or to remove what goes with the record. */
  readonly onDelete?: (record: NoInfer<A>, tx: Transaction) => OrRefusal<void>
}

/** Its methods are plain functions, which a service runs in a reading or a transaction. */
export class Resource<A extends Stored, Fields, Input, F, Details> {
  readonly kind: Kind<A>
  readonly parse: (input: unknown) => Either.Either<Fields, InvalidInput>
  private readonly parseQuery: (input: unknown) => Either.Either<ListQuery<F>, InvalidInput>
  private readonly fieldNames: ReadonlySet<PropertyKey>
  private readonly listed: ((view: View) => Recent<A, Shown<A, Details>>) | undefined

  constructor(readonly definition: Definition<A, Fields, Input, F, Details>) {
    const { kind, input, detailsFrom } = definition
    this.kind = kind
    this.listed = detailsFrom && derivedFromTables(detailsFrom, () => new Recent(keptShown))
    this.parse = parseChecked(input)
    this.parseQuery = onFirstCall(() => parse(this.query))
    const names = SchemaAST.getPropertySignatures(SchemaAST.typeAST(input.ast)).map(({ name }) => name)
    this.fieldNames = new Set(names.filter((name) => !definition.carriedOver?.some((carried) => carried === name)))
  }

  /** What a list of this kind takes. */
  get query(): Schema.Schema<ListQuery<F>> {
    const { kind, filters, usage } = this.definition
    const option = Schema.optional(Schema.Boolean)
    const options = { ...(usage && { usage: option }), ...(kind.deletion === "soft" && { includeDeleted: option }) }
    return Schema.make(querySchema(filters, { ...options, ...pagingFields(filters) }).ast)
  }

  /** The permission and the audit event of one of this kind's writes. */
  operation(verb: string): { readonly permission: Permission; readonly event: EventType } {
    return { permission: [this.definition.capability, "write"], event: eventTypeOf(this.kind.name, verb) }
  }

  may({ access, view }: Reading, action: Action, record: A): boolean {
    const reach = access.reach([this.definition.capability, action])
    if (reach === null || reach.unlimited) return reach !== null
    const { scopedBy, within } = this.definition
    return scopedBy ? reach.coversLabels(scopedBy(record)) : (within?.(record, reach, { action, view }) ?? false)
  }

  authorize(reading: Reading, action: Action, record: A): OrRefusal<A> {
    return this.may(reading, action, record) ? Either.right(record) : forbidden([this.definition.capability, action])
  }

  show(reading: Reading, record: A, options: ReadOptions = {}): Shown<A, Details> {
    const usage = options.usage ? this.definition.usage?.(record, reading.view) : undefined
    // V8 is twenty times slower to add fields to an object that begins with a spread.
    return {
      permitted: this.permitted(reading, record),
      ...record,
      ...this.definition.details(record, reading),
      ...(usage && { usage })
    }
  }

  /** The record, if the caller may read it. A soft-deleted one is found too. */
  find(reading: Reading, id: A["id"]): OrRefusal<A> {
    return Either.flatMap(reading.view.require(this.kind, id), (record) => this.authorize(reading, "read", record))
  }

  /** The record, if the caller may change it. */
  findWritable(tx: Transaction, id: A["id"]): OrRefusal<A> {
    const found = this.kind.deletion === "soft" ? tx.view.requireLive(this.kind, id) : tx.view.require(this.kind, id)
    return Either.flatMap(found, (record) => this.authorize(tx, "write", record))
  }

  get(reading: Reading, id: A["id"], input: object = {}): OrRefusal<Shown<A, Details>> {
    return Either.flatMap(parseGetOptions(input), (options) =>
      Either.map(this.find(reading, id), (record) => this.show(reading, record, options))
    )
  }

  /** `key` is an index key, for a list of only the records that belong to another. */
  list(reading: Reading, input: object = {}, key?: string): Effect.Effect<Page<Shown<A, Details>>, Refusal> {
    return Effect.flatMap(this.parseQuery(input), (query) => {
      const part = key === undefined ? this.readable(reading) : this.readableUnder(reading, key)
      const listed = query.usage ? undefined : this.listed?.(reading.view)
      const list = new TableList<A>(reading.view, this.definition, part, query)
      return Effect.map(Effect.flatten(paced(() => list.page(key))), (page) =>
        mapPage(page, (record) => {
          const known = listed?.get(record)
          if (known?.permitted === this.permitted(reading, record)) return known
          const shown = this.show(reading, record, query)
          return listed?.set(record, shown) ?? shown
        })
      )
    })
  }

  create(tx: Transaction, input: Input): OrRefusal<A> {
    return Either.flatMap(this.parse(input), (fields) => this.insert(tx, fields))
  }

  /** Creates a record from fields that `parse` has already checked. */
  insert(tx: Transaction, fields: Fields): OrRefusal<A> {
    const stored = tx.created(this.definition.id(tx, fields))
    const built = this.definition.build(fields, { tx, stored, previous: undefined })
    return Either.flatMap(built, (record) => this.save(tx, undefined, record))
  }

  /** An update that changes nothing is audited, and leaves the record and its stamps as they are. */
  update(tx: Transaction, id: A["id"], patch: Patch<Input>, conditions?: Conditions): OrRefusal<A> {
    return Either.gen(this, function* () {
      const previous = yield* this.findWritable(tx, id)
      if (this.definition.isBuiltIn?.(previous)) return yield* Either.left(new Immutable({ kind: this.kind.name, id }))
      const basedOn = yield* checkRevision(previous, conditions)
      if (!Predicate.isRecord(patch)) return yield* invalid([], "must be an object")
      const fields = yield* this.parse(
        patched(this.inputOf(previous), this.definition.adjust?.(patch, previous) ?? patch)
      )
      for (const name of this.definition.fixed ?? []) {
        if (!Object.is(fields[name], previous[name])) return yield* invalid(name, "cannot be changed")
      }
      const { snapshot } = tx.view
      const built = yield* this.definition.build(fields, { tx, stored: tx.updated(previous), previous, basedOn })
      const changed = changedFields(previous, built, this.definition.hidden)
      // What `build` stores beside the record, such as a new secret, is a change to it too.
      if (changed.length === 0 && tx.view.snapshot !== snapshot) changed.push("attachments")
      const record = yield* revise(tx, previous, built, { basedOn, fields: changed })
      return yield* this.save(tx, previous, record)
    })
  }

  /** Checks, stores and audits a record. The caller must be allowed to write its new form too. */
  save(tx: Transaction, previous: A | undefined, record: A): OrRefusal<A> {
    const { kind, hidden, parent } = this.definition
    return Either.map(record === previous ? Either.void : this.put(tx, record), () => {
      tx.audit(
        changeOf(kind.name, previous === undefined ? [null, record] : [previous, record], {
          hidden,
          parent: parent?.(record) ?? null
        })
      )
      return record
    })
  }

  /** Like `save`, for a caller that audits the change in other terms. */
  put(tx: Transaction, record: A): OrRefusal<void> {
    const { view } = tx
    // A dependent record takes effect at once, so it can refer only to provisioned policy.
    return checkReferences(this.kind.dependent ? view.provisioned : view, this.referencesToCheck(view, record)).pipe(
      Either.andThen(() => this.authorize(tx, "write", record)),
      Either.andThen(() => checkClaims(view, this.kind, record)),
      Either.map(() => tx.put(this.kind, record))
    )
  }

  delete(tx: Transaction, id: A["id"], conditions?: Conditions): OrRefusal<void> {
    const { kind, isBuiltIn, onDelete, parent } = this.definition
    const target = { kind: kind.name, id }
    return Either.gen(this, function* () {
      const record = yield* this.authorize(tx, "write", yield* tx.view.require(kind, id))
      yield* checkConditions(tx, record, conditions)
      if (record.deletedAt !== null)
        return kind.deletion === "soft" ? yield* Either.left(new AlreadyDeleted(target)) : undefined
      if (isBuiltIn?.(record)) return yield* Either.left(new Immutable(target))
      if (onDelete !== undefined) yield* onDelete(record, tx)
      yield* checkUnused(tx.view, kind, id)
      tx.audit(changeOf(kind.name, [record, null], { parent: parent?.(record) ?? null }))
      const isProvisioned = kind.active !== null && tx.view.table(kind.active).get(id) !== undefined
      if (kind.deletion === "soft" || isProvisioned) tx.put(kind, { ...record, ...tx.deleted(record) })
      else tx.remove(kind, id)
      if (!isProvisioned) removeDependents(tx, target)
    })
  }

  private permitted(reading: Reading, record: A): Permitted {
    const mayProvision = this.kind.active !== null && this.may(reading, "provision", record)
    if (this.may(reading, "write", record)) return mayProvision ? permissions.both : permissions.write
    return mayProvision ? permissions.provision : permissions.none
  }

  /** A record that is marked deleted holds on to nothing, so only what an edit adds to it has to exist. */
  private referencesToCheck(view: View, record: A): ReadonlyArray<Reference> {
    const { kind } = this
    if (record.deletedAt === null) return kind.references(record)
    const asIfLive = (form: A): ReadonlyArray<Reference> => kind.references({ ...form, deletedAt: null })
    const former = new Set(asIfLive(view.table(kind).get(record.id) ?? record).map(referenceKey))
    return asIfLive(record).filter((reference) => !former.has(referenceKey(reference)))
  }

  private inputOf(record: A): object {
    return Object.fromEntries(Object.entries(record).filter(([name]) => this.fieldNames.has(name)))
  }

  /** The records that the caller may read, or undefined if that is all of them. */
  private readable(reading: Reading): Part<A> | undefined {
    const reach = reading.access.reach([this.definition.capability, "read"])
    if (reach?.unlimited) return undefined
    const has = (record: A): boolean => this.may(reading, "read", record)
    if (reach === null || this.definition.scopedBy === undefined) return { has }
    const table = reading.view.table(this.kind)
    const keyOf = (id: LabelId): string => referenceKey({ kind: labelKind.name, id })
    return { has, name: reach.name, indexKeys: reach.rarestLabels((id) => table.count(keyOf(id))).map(keyOf) }
  }

  /** Those of the readable records that are under an index key. */
  private readableUnder(reading: Reading, key: string): Part<A> {
    const readable = this.readable(reading)
    const isUnder = (record: A): boolean => this.kind.keys(record).includes(key)
    return readable === undefined
      ? { has: isUnder, name: key, indexKeys: [key] }
      : { has: (record) => isUnder(record) && readable.has(record) }
  }
}

/** Lays a patch over fields. An undefined value leaves its field as it is. */
export const patched = (fields: object, patch: object): object =>
  Object.fromEntries([...Object.entries(fields), ...Object.entries(patch).filter(([, value]) => value !== undefined)])

/** The `build` of a kind that has no rules of its own. */
export const asGiven = <Fields, I extends Stored["id"]>(
  fields: Fields,
  { stored }: { readonly stored: Stored<I> }
): OrRefusal<Fields & Stored<I>> => Either.right({ ...fields, ...stored })

export const noDetails = (): object => ({})
