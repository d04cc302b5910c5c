import { Either } from "effect"
import { familyOf, formatAddress, parseAddress, parseBlock, type Range } from "../addresses/address.js"
import { AddressSet } from "../addresses/AddressSet.js"
import type { InvalidInput } from "../errors.js"
import { ensure } from "../runtime/ensure.js"
import { invalid } from "../schema/parse.js"
import type { IpList, IpRange } from "./model.js"

const rangesOf = ({ fromIp, toIp }: IpRange): Array<Range> => {
  const block = parseBlock(fromIp)
  return block === undefined ? [] : [{ first: block.first, last: parseAddress(toIp ?? "") ?? block.last }]
}

const setOf = (items: ReadonlyArray<IpRange>, exclusion: boolean): AddressSet =>
  AddressSet.of(items.filter((item) => item.exclusion === exclusion).flatMap(rangesOf))

const sets = new WeakMap<IpList, AddressSet>()

/** The addresses of a list after its exclusions. Every rule that names the list shares this one set. */
export const addressesOf = (list: IpList): AddressSet =>
  ensure(sets, list, () => setOf(list.ipRanges, false).without(setOf(list.ipRanges, true)))

/** Clients throw on reading host bits, a full-length prefix or a range of one address, so none of these is stored. */
const normalise = (item: IpRange, index: number): Either.Either<IpRange, InvalidInput> => {
  const [host = ""] = item.fromIp.split("/")
  const block = parseBlock(item.fromIp)
  if (block === undefined) return invalid(["ipRanges", index, "fromIp"], "must be an address or a CIDR block")
  if (item.toIp === null) {
    const network = block.first === parseAddress(host) ? host : formatAddress(block.first)
    return Either.right({ ...item, fromIp: block.first === block.last ? host : `${network}/${block.prefix}` })
  }
  const last = parseAddress(item.toIp)
  const path = ["ipRanges", index, "toIp"]
  if (block.first !== block.last) return invalid(path, "needs a single address in `fromIp`, not a block")
  if (last === undefined || familyOf(last) !== familyOf(block.first))
    return invalid(path, "must be of the family of `fromIp`")
  if (last < block.first) return invalid(path, "must not be below `fromIp`")
  return Either.right({ ...item, fromIp: host, toIp: last === block.first ? null : item.toIp })
}

/** Normalises the ranges and drops exact repeats. Ranges that merely overlap stay apart. */
export const checkRanges = (given: ReadonlyArray<IpRange>): Either.Either<ReadonlyArray<IpRange>, InvalidInput> =>
  Either.flatMap(Either.all(given.map(normalise)), (items) => {
    const included = setOf(items, false)
    const stray = items.findIndex((item) => item.exclusion && !rangesOf(item).every((range) => included.covers(range)))
    if (stray >= 0) return invalid(["ipRanges", stray], "is an exclusion, so it must lie inside the included ranges")
    const keyOf = ({ fromIp, toIp, exclusion, description }: IpRange): string =>
      JSON.stringify([fromIp, toIp, exclusion, description])
    return Either.right([...new Map(items.map((item) => [keyOf(item), item])).values()])
  })
