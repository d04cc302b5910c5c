/**
 * Parts of a table in an order, such as "the workloads of this scope, by name", for lists that are read page by page.
 *
 * A selection is made when it is first asked for, so one that nobody uses costs nothing. It is a B-tree, whose size is
 * the list's count and in which any page is found at once. All the revisions of a table share one `Selections`. A reader
 * of another revision brings the selection up to its own from the difference between the two tables, so a write does no
 * work for it and no reader sees an outdated one.
 */
import { Shared } from "../../base/runtime/derived.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Stored } from "./Kind.js"
import type { Row, Table } from "./Table.js"
import { BTree } from "./trees.js"

/** A record's place in an order. Records with the same text are in order of creation, and those with none come last. */
export interface Position {
  readonly text: string | null
  readonly ordinal: number
}

export const comparePositions = (a: Position, b: Position): number =>
  a.text === b.text ? a.ordinal - b.ordinal : b.text === null || (a.text !== null && a.text < b.text) ? -1 : 1

export type Selection = BTree<Position, undefined>

export const emptySelection = (): Selection => new BTree<Position, undefined>(undefined, comparePositions)

export interface Selector {
  /** Selectors of one name must judge and place every record alike, at every revision. */
  readonly name: string
  has(record: Stored): boolean
  positionOf(row: Row<Stored>): Position
  /** Rows among which are all that it has, in any order and perhaps more than once. */
  candidates(): Iterable<Row<Stored>>
}

interface Kept {
  readonly table: Table
  steps(): Paced<Selection>
  size: number
}

/** At most this many selections are kept, and together they hold at most this many times their table's records. */
const [mostKept, mostTimesTable] = [256, 4]

/** A selection holds on to the table that it was made from, so it goes when that is this many edits old. */
const mostEditsBehind = 20_000

/** How many records are looked at between two chances to pause. */
export const rowsPerStep = 256

function* build(selector: Selector): Paced<Selection> {
  const selection = emptySelection()
  let seen = 0
  for (const row of selector.candidates()) {
    if (selector.has(row.record)) selection.set(selector.positionOf(row), undefined)
    if (++seen % rowsPerStep === 0) yield
  }
  return selection
}

function* catchUp(known: Kept, table: Table, selector: Selector): Paced<Selection> {
  const selection = (yield* known.steps()).clone()
  let seen = 0
  for (const [ordinal, before, after] of known.table.changesTo(table)) {
    if (before !== undefined) selection.delete(selector.positionOf({ ordinal, record: before }))
    if (after !== undefined && selector.has(after))
      selection.set(selector.positionOf({ ordinal, record: after }), undefined)
    if (++seen % rowsPerStep === 0) yield
  }
  return selection
}

/** Without the work, which holds the revision of the request that began it. */
const finished = (table: Table, selection: Selection): Kept => ({
  table,
  size: selection.size,
  *steps() {
    yield
    return selection
  }
})

export class Selections {
  /** The one that was used last comes last. */
  private readonly kept = new Map<string, Kept>();

  *of(table: Table, selector: Selector): Paced<Selection> {
    const { name } = selector
    const known = this.kept.get(name)
    const shared = new Shared<Selection>()
    const start = (): Paced<Selection> => (known === undefined ? build(selector) : catchUp(known, table, selector))
    const current = known?.table === table ? known : { table, size: known?.size ?? 0, steps: () => shared.steps(start) }
    this.kept.delete(name)
    this.kept.set(name, current)
    const selection = yield* current.steps()
    if (this.kept.get(name) === current) this.kept.set(name, finished(table, selection))
    this.trim(table)
    return selection
  }

  /** Lets go of the selections that are far behind this table. */
  expire({ edits }: Table): void {
    for (const [name, { table }] of this.kept) if (edits - table.edits > mostEditsBehind) this.kept.delete(name)
  }

  private trim(table: Table): void {
    let size = 0
    for (const kept of this.kept.values()) size += kept.size
    for (const [name, kept] of this.kept) {
      if (this.kept.size <= mostKept && size <= mostTimesTable * table.size) return
      this.kept.delete(name)
      size -= kept.size
    }
  }
}
