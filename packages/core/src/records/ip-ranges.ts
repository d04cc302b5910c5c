import { Either } from "effect"
import { familyOf, formatAddress, parseAddress, parseBlock, parseRange, type Range } from "../base/addresses/address.js"
import { AddressSet } from "../base/addresses/AddressSet.js"
import type { InvalidInput } from "../base/errors.js"
import { derived } from "../base/runtime/derived.js"
import type { Paced } from "../base/runtime/pacing.js"
import { invalid } from "../base/schema/parse.js"
import type { IpList, IpRange } from "./ip-lists.js"

const rangesOf = ({ fromIp, toIp }: IpRange): Array<Range> => {
  const range = toIp === null ? parseBlock(fromIp) : parseRange(fromIp, toIp)
  return range === undefined ? [] : [{ first: range.first, last: range.last }]
}

const setOf = (items: ReadonlyArray<IpRange>, exclusion: boolean): AddressSet =>
  AddressSet.of(items.filter((item) => item.exclusion === exclusion).flatMap(rangesOf))

/** The addresses of a list after its exclusions. Every rule that names the list shares this one set. */
export const addressesOf = derived((list: IpList): AddressSet =>
  setOf(list.ipRanges, false).without(setOf(list.ipRanges, true))
)

/** Clients throw on reading host bits, a full-length prefix or a range of one address, so none of these is stored. */
const normalise = (item: IpRange, index: number): Either.Either<IpRange, InvalidInput> => {
  const [host = ""] = item.fromIp.split("/")
  const block = parseBlock(item.fromIp)
  if (block === undefined) return invalid(["ipRanges", index, "fromIp"], "must be an address or a CIDR block")
  if (item.toIp === null) {
    const address = parseAddress(host) ?? block.first
    // `::ffff:10.0.0.0/24` would be the IPv6 block `::/24`, which holds none of the addresses that were meant.
    if (familyOf(address) === 4 && familyOf(block.first) === 6 && block.prefix < 96)
      return invalid(["ipRanges", index, "fromIp"], "is an IPv4-mapped block, so its prefix must be 96 or longer")
    const tidy = block.first === address ? item.fromIp : `${formatAddress(block.first)}/${block.prefix}`
    return Either.right({ ...item, fromIp: block.first === block.last ? host : tidy })
  }
  const range = parseRange(host, item.toIp)
  const path = ["ipRanges", index, "toIp"]
  if (block.first !== block.last) return invalid(path, "needs a single address in `fromIp`, not a block")
  if (range === undefined) return invalid(path, "must be of the family of `fromIp`")
  if (range.last < range.first) return invalid(path, "must not be below `fromIp`")
  return Either.right({ ...item, fromIp: host, toIp: range.last === range.first ? null : item.toIp })
}

const boundsOf = ({ fromIp, toIp, exclusion }: IpRange): string => `${fromIp} ${toIp} ${exclusion}`

/** The exclusions that do not lie inside the included ranges. */
function* straysAmong(items: ReadonlyArray<IpRange>): Paced<Array<IpRange>> {
  const exclusions = items.filter(({ exclusion }) => exclusion)
  if (exclusions.length === 0) return []
  const ranges: Array<Range> = []
  for (const item of items) {
    if (!item.exclusion) ranges.push(...rangesOf(item))
    yield
  }
  const included = AddressSet.of(ranges)
  const strays: Array<IpRange> = []
  for (const item of exclusions) {
    if (!rangesOf(item).every((range) => included.covers(range))) strays.push(item)
    yield
  }
  return strays
}

function* boundsAmong(items: ReadonlyArray<IpRange>): Paced<Set<string>> {
  const bounds = new Set<string>()
  for (const item of items) yield void bounds.add(boundsOf(item))
  return bounds
}

/**
 * Normalises the ranges and drops exact repeats. Ranges that merely overlap stay apart.
 *
 * Stored format 1 took IPv4-mapped addresses for IPv6, so a stored list may have a fault. An edit is refused only for
 * the faults that it adds.
 */
export function* checkRanges(
  given: ReadonlyArray<IpRange>,
  stored: ReadonlyArray<IpRange> = []
): Paced<Either.Either<ReadonlyArray<IpRange>, InvalidInput>> {
  const kept = yield* boundsAmong(stored)
  const items: Array<IpRange> = []
  const distinct = new Map<string, IpRange>()
  for (const [index, range] of given.entries()) {
    const item = kept.has(boundsOf(range)) ? Either.right(range) : normalise(range, index)
    if (Either.isLeft(item)) return Either.left(item.left)
    items.push(item.right)
    yield void distinct.set(JSON.stringify([boundsOf(item.right), item.right.description]), item.right)
  }
  const strays = yield* straysAmong(items)
  const keptStrays = yield* boundsAmong(strays.length === 0 ? [] : yield* straysAmong(stored))
  const stray = strays.find((item) => !keptStrays.has(boundsOf(item)))
  return stray === undefined
    ? Either.right([...distinct.values()])
    : invalid(["ipRanges", items.indexOf(stray)], "is an exclusion, so it must lie inside the included ranges")
}
