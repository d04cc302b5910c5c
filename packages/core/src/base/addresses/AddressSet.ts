import { Predicate } from "effect"
import { type Address, parseBlock, type Range } from "./address.js"

/** Adds a range to some that start no later. It gives whether the range stands apart from them. */
const append = (ranges: Array<Range>, range: Range): boolean => {
  const previous = ranges.at(-1)
  const isApart = previous === undefined || range.first > previous.last + 1n
  if (isApart) ranges.push(range)
  else if (range.last > previous.last) ranges[ranges.length - 1] = { first: previous.first, last: range.last }
  return isApart
}

/** A set of addresses, held as sorted ranges that neither overlap nor touch. */
export class AddressSet {
  static readonly empty = new AddressSet([])
  static readonly everywhere = AddressSet.ofBlocks(["0.0.0.0/0", "::/0"])

  private constructor(readonly ranges: ReadonlyArray<Range>) {}

  static of(ranges: ReadonlyArray<Range>): AddressSet {
    const merged: Array<Range> = []
    for (const range of ranges.toSorted((a, b) => (a.first < b.first ? -1 : a.first > b.first ? 1 : 0)))
      append(merged, range)
    return new AddressSet(merged)
  }

  static ofAddresses(addresses: Iterable<Address>): AddressSet {
    return AddressSet.of(Array.from(addresses, (address) => ({ first: address, last: address })))
  }

  /** A set that has nothing to add to is given back as it is, so that what is cached by it still applies. */
  static union(sets: Iterable<AddressSet>): AddressSet {
    const parts = [...new Set(sets)].filter(({ ranges }) => ranges.length > 0)
    const longest = parts.reduce((a, b) => (b.ranges.length > a.ranges.length ? b : a), AddressSet.empty)
    // `flatMap` takes several times as long.
    const others: Array<Range> = []
    for (const part of parts) if (part !== longest) for (const range of part.ranges) others.push(range)
    return others.length === 0 ? longest : longest.with(AddressSet.of(others))
  }

  /** The set of addresses and CIDR blocks that a schema has already checked. */
  static ofBlocks(blocks: ReadonlyArray<string>): AddressSet {
    return AddressSet.of(blocks.map(parseBlock).filter(Predicate.isNotUndefined))
  }

  /** The same for text that may also hold ranges, written `first-last`. */
  static ofSpans(spans: ReadonlyArray<string>): AddressSet {
    return AddressSet.of(
      spans.flatMap((text) => {
        const [first, last = first] = text.split("-").map(parseBlock)
        return first && last ? { first: first.first, last: last.last } : []
      })
    )
  }

  has(address: Address): boolean {
    const range = this.ranges[this.firstReaching(address)]
    return range !== undefined && range.first <= address
  }

  covers({ first, last }: Range): boolean {
    const range = this.ranges[this.firstReaching(first)]
    return range !== undefined && range.first <= first && last <= range.last
  }

  overlaps(other: AddressSet): boolean {
    if (other.ranges.length < this.ranges.length) return other.overlaps(this)
    return this.ranges.some(({ first, last }) => (other.ranges[other.firstReaching(first)]?.first ?? last + 1n) <= last)
  }

  /** The addresses that are in both. */
  within(other: AddressSet): AddressSet {
    return this.without(this.without(other))
  }

  without(other: AddressSet): AddressSet {
    const kept: Array<Range> = []
    for (let at = 0, range; (range = this.ranges[at]) !== undefined; at++) {
      const nextHole = other.ranges[other.firstReaching(range.first)]
      if (nextHole === undefined || nextHole.first > range.last) {
        const end = nextHole === undefined ? this.ranges.length : this.firstReaching(nextHole.first)
        this.copy(at, end, kept)
        at = end - 1
        continue
      }
      let first = range.first
      for (let index = other.firstReaching(first); ; index++) {
        const hole = other.ranges[index]
        if (hole === undefined || hole.first > range.last) break
        if (hole.first > first) kept.push({ first, last: hole.first - 1n })
        first = hole.last + 1n
      }
      if (first <= range.last) kept.push({ first, last: range.last })
    }
    return new AddressSet(kept)
  }

  /** Arithmetic on addresses is slow, so the ranges that lie between two of the other set's are only copied. */
  private with(other: AddressSet): AddressSet {
    const merged: Array<Range> = []
    let at = 0
    const takeUpTo = (end: number): void => {
      for (let range, isApart = false; !isApart && at < end && (range = this.ranges[at]); at++)
        isApart = append(merged, range)
      this.copy(at, end, merged)
      at = Math.max(at, end)
    }
    for (const range of other.ranges) {
      const next = this.firstReaching(range.first)
      takeUpTo((this.ranges[next]?.first ?? range.first) < range.first ? next + 1 : next)
      append(merged, range)
    }
    takeUpTo(this.ranges.length)
    return new AddressSet(merged)
  }

  private copy(start: number, end: number, to: Array<Range>): void {
    for (let at = start, range; at < end && (range = this.ranges[at]); at++) to.push(range)
  }

  /** The index of the first range that ends at or after the address. */
  private firstReaching(address: Address): number {
    let low = 0
    let high = this.ranges.length
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((this.ranges[middle]?.last ?? address) < address) low = middle + 1
      else high = middle
    }
    return low
  }
}
