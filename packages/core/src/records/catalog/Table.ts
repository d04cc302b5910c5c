import { identity } from "effect"
import { constUndefined } from "effect/Function"
import type { Id } from "../../base/schema/ids.js"
import type { Kind, Stored } from "./Kind.js"
import { Selections } from "./Selections.js"
import { BTree, bulkLoad, diffAgainst } from "./trees.js"

// Two trees can be compared only if they have the very same comparator.
const compare = (a: Id, b: Id): number => (a < b ? -1 : a > b ? 1 : 0)
const tree = <K extends Id, V>(): BTree<K, V> => new BTree<K, V>(undefined, compare)

/** A tree of keys that are in order already. Its nodes are full, so it takes half the memory of one that grew. */
const loaded = <K extends Id, V>(keys: Array<K>, values: Array<V>): BTree<K, V> =>
  bulkLoad(keys, values, 32, compare, 1)

const treeOf = <A, V>(items: ReadonlyMap<string, A>, valueOf: (item: A) => V): BTree<string, V> => {
  const [keys, values] = [[...items.keys()].sort(), new Array<V>()]
  for (const key of keys) {
    const item = items.get(key)
    if (item !== undefined) values.push(valueOf(item))
  }
  return loaded(keys, values)
}

export interface Row<A> {
  readonly ordinal: number
  readonly record: A
}

/** A record's new row, or null to remove it. */
export type Edit<A> = readonly [id: Id, row: Row<A> | null]

/** The ordinals under one index key. Most keys find one record, which needs no tree. */
type Bucket = number | BTree<number, undefined>

/**
 * The records of one kind in one org. A table never changes: `with` returns another that shares all but the edited
 * paths of its B-trees, so a write costs the same in any size of estate and a reader never sees half of one.
 */
export class Table<A extends Stored = Stored> {
  private constructor(
    readonly kind: Kind<A>,
    private readonly rows: BTree<string, Row<A>>,
    private readonly inOrder: BTree<number, A>,
    private readonly index: BTree<string, Bucket>,
    /** How many edits led to it. */
    readonly edits: number,
    /** Shared with the tables that it came from, and with those that come from it. */
    readonly selections: Selections
  ) {}

  static empty<A extends Stored>(kind: Kind<A>): Table<A> {
    return new Table(kind, tree(), tree(), tree(), 0, new Selections())
  }

  /** A whole table at once, several times as fast as by edits. The rows are in creation order. */
  static of<A extends Stored>(kind: Kind<A>, rows: ReadonlyArray<Row<A>>): Table<A> {
    const byId = new Map<string, Row<A>>()
    const byKey = new Map<string, number | Array<number>>()
    for (const row of rows) {
      const { ordinal, record } = row
      byId.set(String(record.id), row)
      for (const key of kind.keys(record)) {
        const known = byKey.get(key)
        if (known === undefined) byKey.set(key, ordinal)
        else if (typeof known === "number") byKey.set(key, known === ordinal ? known : [known, ordinal])
        else if (known.at(-1) !== ordinal) known.push(ordinal)
      }
    }
    const index = treeOf(byKey, (found) =>
      typeof found === "number" ? found : loaded(found, found.map(constUndefined))
    )
    const inOrder = loaded(
      rows.map(({ ordinal }) => ordinal),
      rows.map(({ record }) => record)
    )
    return new Table(kind, treeOf(byId, identity), inOrder, index, rows.length, new Selections())
  }

  get size(): number {
    return this.rows.size
  }

  row(id: Id): Row<A> | undefined {
    return this.rows.get(String(id))
  }

  get(id: Id): A | undefined {
    return this.row(id)?.record
  }

  /** The record, unless it is marked deleted. */
  live(id: Id): A | undefined {
    const record = this.get(id)
    return record?.deletedAt === null ? record : undefined
  }

  /** Every record in creation order, those marked deleted included. */
  values(): IterableIterator<A> {
    return this.inOrder.values()
  }

  /** The record that was created last. */
  last(): A | undefined {
    return this.inOrder.get(this.inOrder.maxKey() ?? 0)
  }

  /** The records that are not marked deleted, in creation order. */
  allLive(): Array<A> {
    return this.inOrder.valuesArray().filter((record) => record.deletedAt === null)
  }

  /** The records under an index key, in creation order. */
  *find(key: string): Generator<A, void> {
    for (const ordinal of this.ordinalsUnder(key)) {
      const record = this.inOrder.get(ordinal)
      if (record !== undefined) yield record
    }
  }

  /** The record with this place in the order of creation. */
  at(ordinal: number): A | undefined {
    return this.inOrder.get(ordinal)
  }

  *rowsAt(ordinals: Iterable<number>): Generator<Row<A>, void> {
    for (const ordinal of ordinals) {
      const record = this.at(ordinal)
      if (record !== undefined) yield { ordinal, record }
    }
  }

  /** The rows under an index key, in creation order. */
  rowsUnder(key: string): Iterable<Row<A>> {
    return this.rowsAt(this.ordinalsUnder(key))
  }

  /** The rows in creation order or its reverse, from an ordinal or else from the start. */
  *rowsFrom(first?: number, isReversed = false): Generator<Row<A>, void> {
    const entries = isReversed ? this.inOrder.entriesReversed(first) : this.inOrder.entries(first)
    for (const [ordinal, record] of entries) yield { ordinal, record }
  }

  first(key: string): A | undefined {
    for (const record of this.find(key)) return record
    return undefined
  }

  count(key: string): number {
    const bucket = this.index.get(key)
    return typeof bucket === "number" ? 1 : (bucket?.size ?? 0)
  }

  /** The row that a record takes: its own place if it has one, or else the last. */
  rowFor(record: A): Row<A> {
    return { ordinal: this.row(record.id)?.ordinal ?? (this.inOrder.maxKey() ?? 0) + 1, record }
  }

  /** The records that only one of two tables holds, with both forms of a changed one. Shared structure is skipped. */
  differences(other: Table<A>): Array<A> {
    return this.changesTo(other).flatMap(([, ...forms]) => forms.filter((record) => record !== undefined))
  }

  /** The places at which another table differs, each with this table's record and the other's. */
  changesTo(other: Table<A>): Array<readonly [ordinal: number, before: A | undefined, after: A | undefined]> {
    const found: ReturnType<Table<A>["changesTo"]> = []
    diffAgainst(
      this.inOrder,
      other.inOrder,
      (ordinal, before) => void found.push([ordinal, before, undefined]),
      (ordinal, after) => void found.push([ordinal, undefined, after]),
      (ordinal, before, after) => void found.push([ordinal, before, after])
    )
    return found
  }

  /** Applies edits, of which no two have the same id. */
  with(edits: ReadonlyArray<Edit<A>>): Table<A> {
    // The tables of all orgs start from one empty table.
    const selections = this.size === 0 ? new Selections() : this.selections
    const [rows, inOrder, index] = [this.rows.clone(), this.inOrder.clone(), this.index.clone()]
    const next = new Table(this.kind, rows, inOrder, index, this.edits + edits.length, selections)
    selections.expire(next)
    const owned = new Set<Bucket>()
    const inPlace = ([id, row]: Edit<A>): boolean => row !== null && this.row(id)?.ordinal === row.ordinal
    // A deleted record's ordinal may pass to a new one in the same batch, so places are freed before any is taken.
    for (const edit of edits) if (!inPlace(edit)) next.write(edit[0], null, owned)
    for (const [id, row] of edits) if (row !== null) next.write(id, row, owned)
    return next
  }

  private ordinalsUnder(key: string): Iterable<number> {
    const bucket = this.index.get(key)
    return typeof bucket === "number" ? [bucket] : (bucket?.keys() ?? [])
  }

  private write(id: Id, row: Row<A> | null, owned: Set<Bucket>): void {
    const old = this.row(id)
    const ordinal = (row ?? old)?.ordinal
    if (ordinal === undefined) return
    const before = new Set(old === undefined ? [] : this.kind.keys(old.record))
    const after = new Set(row === null ? [] : this.kind.keys(row.record))
    for (const key of before) if (!after.has(key)) this.unlink(key, ordinal, owned)
    for (const key of after) if (!before.has(key)) this.link(key, ordinal, owned)
    if (row === null) {
      this.rows.delete(String(id))
      this.inOrder.delete(ordinal)
    } else {
      this.rows.set(String(id), row)
      this.inOrder.set(ordinal, row.record)
    }
  }

  private link(key: string, ordinal: number, owned: Set<Bucket>): void {
    const bucket = this.index.get(key)
    if (bucket === undefined) this.index.set(key, ordinal)
    else this.own(key, bucket, owned).set(ordinal, undefined)
  }

  private unlink(key: string, ordinal: number, owned: Set<Bucket>): void {
    const bucket = this.index.get(key)
    if (typeof bucket === "object" && bucket.size > 1) this.own(key, bucket, owned).delete(ordinal)
    else this.index.delete(key)
  }

  /** The bucket as a tree that this batch may change, because no earlier table shares it. */
  private own(key: string, bucket: Bucket, owned: Set<Bucket>): BTree<number, undefined> {
    if (typeof bucket === "object" && owned.has(bucket)) return bucket
    const copy = typeof bucket === "object" ? bucket.clone() : tree<number, undefined>()
    if (typeof bucket === "number") copy.set(bucket, undefined)
    owned.add(copy)
    this.index.set(key, copy)
    return copy
  }
}
