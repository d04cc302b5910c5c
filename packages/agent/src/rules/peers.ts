// The sets that hold the other end of each entry. A set is named for the first entry that uses it, and not for its
// addresses, so a change of peers changes elements and no rule.
//
// nft reads every set of ranges before it changes an element of any set. So a long list keeps its single addresses, and
// those of its short ranges, in a hash set, and only the rest in a set of ranges.
import ipaddr from "ipaddr.js"
import { families, type Family, familyOf } from "../addresses.js"
import { type NameSets, nameSetsFor } from "../name-sets.js"
import { type Direction, directions } from "../outcomes.js"
import type { Entry, Policy } from "../protocol.js"
import { longListItems, revisionOf } from "../revisions.js"
import type { TableSet } from "../table.js"
import { ip } from "./words.js"

/** The most addresses in a range that is still written out. */
const shortRange = 32n

const numberOf = (address: string): bigint =>
  BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString("hex")}`)

const addressOf = (number: bigint, family: Family): string =>
  ipaddr.fromByteArray([...Buffer.from(number.toString(16).padStart(family === 4 ? 8 : 32, "0"), "hex")]).toString()

const isSingle = (span: string): boolean => !span.includes("/") && !span.includes("-")

export const boundsOf = (span: string): readonly [first: bigint, last: bigint] => {
  const [start = "", end = start] = span.split(/[/-]/)
  if (!span.includes("/")) return [numberOf(start), numberOf(end)]
  const hostBits = (1n << BigInt((familyOf(start) === 4 ? 32 : 128) - Number(end))) - 1n
  return [numberOf(start) & ~hostBits, numberOf(start) | hostBits]
}

const isShort = (span: string): boolean => {
  if (isSingle(span)) return true
  const [first, last] = boundsOf(span)
  return last - first < shortRange
}

const addressesIn = (span: string): Array<string> => {
  if (isSingle(span)) return [span]
  const [first, last] = boundsOf(span)
  return Array.from({ length: Number(last - first) + 1 }, (_, index) =>
    addressOf(first + BigInt(index), familyOf(span))
  )
}

/** One of the sets among which a list's items are shared out. */
interface Share {
  readonly suffix: string
  readonly family: Family
  readonly hasRanges: boolean
  readonly takes: (span: string) => boolean
}

const share = (family: Family, suffix: string, hasRanges: boolean, fits: (span: string) => boolean): Share => ({
  suffix: `${suffix}_v${family}`,
  family,
  hasRanges,
  takes: (span) => familyOf(span) === family && fits(span)
})

const sharesOfShortList = families.map((family) => share(family, "", true, () => true))
const sharesOfLongList = families.flatMap((family) => [
  share(family, "_hosts", false, isShort),
  share(family, "_ranges", true, (span) => !isShort(span))
])

const sharesOfOrigins = new WeakMap<ReadonlyArray<string>, ReadonlyArray<Share>>()

const sharesOf = (spans: ReadonlyArray<string>): ReadonlyArray<Share> => {
  if (spans.length < longListItems) return sharesOfShortList.filter(({ takes }) => spans.some(takes))
  const { origin, added } = revisionOf(spans)
  const used = sharesOfOrigins.get(origin) ?? sharesOfLongList.filter(({ takes }) => origin.some(takes))
  sharesOfOrigins.set(origin, used)
  return sharesOfLongList.filter((each) => used.includes(each) || added.some(each.takes))
}

const setOf = (name: string, items: ReadonlyArray<string>, { suffix, family, hasRanges, takes }: Share): TableSet => ({
  name: name + suffix,
  settings: [`type ipv${family}_addr`, ...(hasRanges ? ["flags interval"] : [])],
  content: { items, hasRanges, elementsOf: (span) => (!takes(span) ? [] : hasRanges ? [span] : addressesIn(span)) }
})

const setsOfNames = ({ live, open }: NameSets): Array<TableSet> =>
  families.flatMap((family) => [
    { name: live[family], settings: [`type ipv${family}_addr`, "flags timeout"] },
    { name: open[family], settings: [`type ipv${family}_addr`] }
  ])

/** The kind and the number of an entry's rule. Nothing else of its href is used, since that is the server's text. */
export const sourceOf = ({ rule }: Entry): string | undefined =>
  /\/((?:sec_rules|deny_rules|enforcement_boundaries)\/\d{1,16})$/.exec(rule?.href ?? "")?.[1]

export interface PeerMatch {
  readonly family: Family
  readonly match: string
}

export class Peers {
  readonly sets: Array<TableSet> = []
  readonly nameSets: ReadonlyArray<NameSets>
  private readonly byId = new Map<string, ReadonlyArray<{ readonly family: Family; readonly name: string }>>()
  private readonly namesOf = new Map<Entry, NameSets>()

  constructor(policy: Pick<Policy, Direction | "addressSets">) {
    const lists = new Map(policy.addressSets.map(({ id, addresses }) => [id, addresses]))
    const uses = new Map<string, number>()
    for (const entry of directions.flatMap((direction) => policy[direction])) {
      if (entry.fqdns.length > 0) this.namesOf.set(entry, nameSetsFor(entry))
      if (this.byId.has(entry.addressSet)) continue
      const stem = `peers_${entry.action}_${sourceOf(entry)?.split("/")[1] ?? 0}`
      uses.set(stem, (uses.get(stem) ?? 0) + 1)
      const [name, spans] = [`${stem}_${uses.get(stem)}`, lists.get(entry.addressSet) ?? []]
      const shares = sharesOf(spans)
      this.sets.push(...shares.map((each) => setOf(name, spans, each)))
      this.byId.set(
        entry.addressSet,
        shares.map(({ family, suffix }) => ({ family, name: name + suffix }))
      )
    }
    this.nameSets = [...new Map([...this.namesOf.values()].map((sets) => [sets.live[4], sets])).values()]
    this.sets.push(...this.nameSets.flatMap(setsOfNames))
  }

  /** Matches of which a packet meets one when its address in `field`, such as `saddr`, is a peer of the entry. */
  matches(entry: Entry, field: string, { prefix = "", names = "live" }: MatchOptions = {}): Array<PeerMatch> {
    const learned = this.namesOf.get(entry)?.[names]
    return (this.byId.get(entry.addressSet) ?? []).map(({ family, name }) => ({
      family,
      match: [...(learned ? [learned[family]] : []), name]
        .map((set) => `${prefix}${ip[family]} ${field} @${set}`)
        .join(" ")
    }))
  }
}

interface MatchOptions {
  readonly prefix?: string
  /** Which of its names' sets the address must be in, for an entry that has names. */
  readonly names?: "live" | "open"
}
