/**
 * One request for a list of a table's records: which of them the caller sees, how many there are, and one page of them.
 *
 * Both counts are exact, so a page is cheap only if they need no scan. They are the sizes of the table or of a kept
 * selection wherever a record's own fields settle whether it belongs. Where more does, such as a heartbeat or another
 * record, each page looks at every candidate, in slices.
 */
import { Either, Iterable } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import { concatenated } from "../../base/runtime/concatenated.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid } from "../../base/schema/parse.js"
import { deletedKey, type Kind, type Stored } from "../../records/catalog/Kind.js"
import {
  comparePositions,
  emptySelection,
  type Position,
  rowsPerStep,
  type Selection
} from "../../records/catalog/Selections.js"
import type { Row, Table } from "../../records/catalog/Table.js"
import type { View } from "../../records/catalog/View.js"
import { cursorAt, positionIn } from "./cursors.js"
import type { Filters } from "./filters.js"
import { type Criterion, criteriaOf, type Page, selecting } from "./listing.js"
import { type Order, orderOf } from "./sorting.js"

/** The part of a table that a list is about, when that is not all of it. */
export interface Part<A> {
  readonly has: (record: A) => boolean
  /** Given only if `has` reads nothing but the record. Parts of one name hold the same records. */
  readonly name?: string | undefined
  /** Index keys that together find all its live records. */
  readonly indexKeys?: ReadonlyArray<string> | undefined
}

interface Asked {
  readonly limit?: number | undefined
  readonly includeDeleted?: boolean | undefined
  readonly sort?: string | undefined
  readonly cursor?: string | undefined
}

/** The records that the caller sees, whatever the filters. */
interface Visible<A> {
  readonly size: number
  /** In order of creation. */
  readonly rows: () => Iterable<Row<A>>
}

interface Matches {
  readonly matched: number
  /** Those that come after the cursor, in the order asked for. */
  readonly positions: Iterable<Position>
}

const following = (selection: Selection, isReversed: boolean, after: Position | undefined): Iterable<Position> =>
  Iterable.filter(
    Iterable.map(isReversed ? selection.entriesReversed(after) : selection.entries(after), ([position]) => position),
    (position) => after === undefined || comparePositions(position, after) !== 0
  )

export class TableList<A extends Stored> {
  private readonly table: Table<A>
  private readonly criteria: ReadonlyArray<Criterion<A>>
  private readonly hidesDeleted: boolean
  /** Records that are marked deleted are in no index, so a list that shows them has to scan. */
  private readonly isIndexed: boolean

  constructor(
    private readonly view: View,
    private readonly of: { readonly kind: Kind<A>; readonly filters: Filters<A> },
    private readonly part: Part<A> | undefined,
    private readonly query: Asked
  ) {
    this.table = view.table(of.kind)
    this.criteria = criteriaOf(of.filters, query)
    this.hidesDeleted = of.kind.deletion === "soft" && !query.includeDeleted
    this.isIndexed = this.hidesDeleted || of.kind.deletion === "hard"
  }

  /** `owner` tells apart the lists of one table that hang below different records. */
  *page(owner = ""): Paced<Either.Either<Page<A>, InvalidInput>> {
    const { sort, cursor, limit = Infinity } = this.query
    if (sort === undefined) {
      if (cursor !== undefined) return invalid("cursor", "needs the `sort` with which it was given")
      return Either.right(yield* this.unsorted(limit))
    }
    const list = JSON.stringify([this.view.orgId, this.table.kind.name, owner, sort, this.filtersText()])
    const after = cursor === undefined ? Either.right(undefined) : positionIn(this.view, list, cursor)
    if (Either.isLeft(after)) return Either.left(after.left)

    const visible = yield* this.visible()
    const { matched, positions } = yield* this.matches(visible, orderOf(this.of.filters, sort), after.right, limit + 1)
    const found = [...Iterable.take(positions, Math.min(limit + 1, matched))]
    const last = found.length > limit ? found[limit - 1] : undefined
    return Either.right({
      items: found.slice(0, limit).flatMap(({ ordinal }) => this.table.at(ordinal) ?? []),
      total: visible.size,
      matched,
      ...(last && { next: cursorAt(this.view, list, last) })
    })
  }

  private *unsorted(limit: number): Paced<Page<A>> {
    const visible = yield* this.visible()
    const total = visible.size
    const records = Iterable.map(this.candidates(visible), ({ record }) => record)
    return this.criteria.length === 0
      ? { items: [...Iterable.take(records, Math.min(limit, total))], total, matched: total }
      : { ...(yield* selecting(records, this.criteria, { view: this.view, limit })), total }
  }

  private *matches(visible: Visible<A>, order: Order<A>, after: Position | undefined, wanted: number): Paced<Matches> {
    const { table, part, criteria } = this
    const { field, isReversed, positionOf } = order
    if (field === "created" && part === undefined && criteria.length === 0) {
      const isWanted = ({ ordinal, record }: Row<A>): boolean => ordinal !== after?.ordinal && this.isVisible(record)
      const rows = Iterable.filter(table.rowsFrom(after?.ordinal, isReversed), isWanted)
      return { matched: visible.size, positions: Iterable.map(rows, positionOf) }
    }
    const tests = criteria.map(([filter, value]) => filter.matcher(value, this.view))
    const has = (record: A): boolean => this.isVisible(record) && tests.every((test) => test(record))
    const candidates = (): Iterable<Row<A>> => this.candidates(visible)
    if ((part === undefined || part.name !== undefined) && criteria.every(([filter]) => filter.readsRecordOnly)) {
      const name = this.selectionName(field, this.filtersText())
      const selection = yield* table.selections.of(table, { name, has, positionOf, candidates })
      return { matched: selection.size, positions: following(selection, isReversed, after) }
    }

    const nearest = emptySelection()
    let [seen, matched] = [0, 0]
    for (const row of candidates()) {
      if (++seen % rowsPerStep === 0) yield
      if (!has(row.record)) continue
      matched++
      const position = positionOf(row)
      if (after !== undefined && comparePositions(position, after) * (isReversed ? -1 : 1) <= 0) continue
      nearest.set(position, undefined)
      if (nearest.size > wanted) nearest.delete((isReversed ? nearest.minKey() : nearest.maxKey()) ?? position)
    }
    return { matched, positions: following(nearest, isReversed, undefined) }
  }

  private isVisible(record: A): boolean {
    return (!this.hidesDeleted || record.deletedAt === null) && (this.part?.has(record) ?? true)
  }

  private *visible(): Paced<Visible<A>> {
    const { table, part } = this
    const has = (record: A): boolean => this.isVisible(record)
    const scan = (): Iterable<Row<A>> => Iterable.filter(table.rowsFrom(), ({ record }) => has(record))
    if (part === undefined) return { size: table.size - (this.hidesDeleted ? table.count(deletedKey) : 0), rows: scan }

    if (part.name === undefined) {
      const rows: Array<Row<A>> = []
      for (const row of table.rowsFrom()) {
        if (has(row.record)) rows.push(row)
        yield
      }
      return { size: rows.length, rows: () => rows }
    }
    const keys = this.isIndexed ? part.indexKeys : undefined
    const selection = yield* table.selections.of(table, {
      name: this.selectionName("created", this.filtersText([])),
      has,
      positionOf: ({ ordinal }) => ({ text: null, ordinal }),
      candidates: () => (keys ? concatenated(keys.map((key) => table.rowsUnder(key))) : table.rowsFrom())
    })
    return { size: selection.size, rows: () => table.rowsAt(Iterable.map(selection.keys(), ({ ordinal }) => ordinal)) }
  }

  /** Visible rows in order of creation, among which are all that pass the filters. */
  private candidates(visible: Visible<A>): Iterable<Row<A>> {
    const { table } = this
    const count = table.count.bind(table)
    const keys = this.isIndexed ? this.criteria.flatMap(([filter, value]) => filter.indexKey?.(value, count) ?? []) : []
    const [key] = keys.sort((a, b) => count(a) - count(b))
    return key === undefined || count(key) > visible.size
      ? visible.rows()
      : Iterable.filter(table.rowsUnder(key), ({ record }) => this.isVisible(record))
  }

  private filtersText(criteria = this.criteria): string {
    const values = criteria.map(([, value, name]) => JSON.stringify([name, value]))
    return `${this.hidesDeleted} ${values.sort().join()}`
  }

  private selectionName(field: string, filtersText: string): string {
    return JSON.stringify([this.part?.name, field, filtersText])
  }
}
