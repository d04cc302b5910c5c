import { hasPorts } from "../../records/services.js"
import type { Entry, Traffic } from "../meaning/traffic.js"
import { firstAtLeast, holds, type Sorted } from "./sorted.js"

interface Item {
  readonly entry: Entry
  /** A number that the peer must hold for the item to matter. With null, it may matter to any peer. */
  readonly guard: number | null
}

const portCount = 65_536
const unguarded = -1

/** Protocols and ports lie on one line, so that an entry is one stretch of it. */
export const stretchOf = ({ proto, ports }: Entry): readonly [first: number, last: number] =>
  proto === null
    ? [0, 256 * portCount]
    : [proto * portCount + (ports?.first ?? 0), proto * portCount + (ports?.last ?? portCount - 1)]

export const pointOf = ({ proto, port = 0 }: Traffic): number => proto * portCount + (hasPorts(proto) ? port : 0)

const width = 3

/**
 * Things that each open one entry, found by protocol and port. In a large estate a decision mostly waits for memory, so
 * the search reads one flat list of numbers, and touches only the items that it finds.
 */
export class PortIndex<A extends Item> {
  static readonly #empty = new PortIndex<never>([])

  /** The items for ranges come first, and then those for single ports in order. */
  readonly all: ReadonlyArray<A>
  /** The first point, last point and guard of each item. */
  private readonly rows: ReadonlyArray<number>
  private readonly rangeCount: number

  private constructor(items: ReadonlyArray<A>) {
    const placed = items.map((item) => ({ item, stretch: stretchOf(item.entry) }))
    const ranges = placed.filter(({ stretch }) => stretch[0] !== stretch[1])
    const singles = placed.filter(({ stretch }) => stretch[0] === stretch[1])
    const ordered = ranges.concat(singles.sort((a, b) => a.stretch[0] - b.stretch[0]))
    const rows: Array<number> = []
    for (const { item, stretch } of ordered) rows.push(stretch[0], stretch[1], item.guard ?? unguarded)
    this.all = ordered.map(({ item }) => item)
    // A list that grew by pushing has spare room, and its copy has none.
    this.rows = rows.slice()
    this.rangeCount = ranges.length
  }

  static of<A extends Item>(items: ReadonlyArray<A>): PortIndex<A> {
    return items.length === 0 ? PortIndex.#empty : new PortIndex(items)
  }

  /** At least all the items that fit the traffic and matter to a peer that holds these numbers. Null is any of either. */
  candidates(traffic: Traffic | null, held: Sorted | null): ReadonlyArray<A> {
    if (traffic === null) return this.all
    const { rows, rangeCount } = this
    const point = pointOf(traffic)
    let found: Array<A> | undefined
    for (let row = 0; row < rangeCount * width; row += width) {
      if ((rows[row] ?? 0) <= point && point <= (rows[row + 1] ?? 0)) found = this.collect(row, held, found)
    }
    for (
      let row = firstAtLeast(rows, point, rangeCount, width);
      row < rows.length && rows[row] === point;
      row += width
    ) {
      found = this.collect(row, held, found)
    }
    return found ?? PortIndex.#empty.all
  }

  private collect(row: number, held: Sorted | null, found: Array<A> | undefined): Array<A> | undefined {
    const guard = this.rows[row + 2] ?? unguarded
    const item = guard === unguarded || held === null || holds(held, guard) ? this.all[row / width] : undefined
    if (item === undefined) return found
    found?.push(item)
    return found ?? [item]
  }
}
