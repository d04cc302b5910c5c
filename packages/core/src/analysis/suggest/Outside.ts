/**
 * Chooses the IP lists for addresses outside the inventory.
 *
 * A list that holds a workload's address would open the rule to that workload whatever its labels, so none is ever used.
 * That rules out the list of every address too. An existing list is used if the addresses that were seen are a fair
 * sample of it. A new one holds just what was seen, but for a network of many clients and for the Internet.
 */
import { Schema } from "effect"
import { type Address, formatAddress, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { FqdnPattern } from "../../base/addresses/fqdn.js"
import { shortDigestOf } from "../../base/digests.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { anyIpList, type IpList, type IpListId, ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import type { Connection } from "../connections/Connection.js"
import { countDays } from "../connections/days.js"
import { internet, networkOf, sizeOf } from "../connections/shown.js"
import type { Estate } from "./Estate.js"
import type { Rhythm } from "../connections/Rhythm.js"

/** An IP list as a party to a rule. */
export interface AddressGroup {
  /** A digest of the addresses and the names. */
  readonly key: string
  readonly kind: "addresses"
  /** Null for a list that is still to be made. */
  readonly id: IpListId | null
  readonly name: string
  readonly addresses: AddressSet
  readonly fqdns: ReadonlyArray<string>
}

const least = { sampleOfLargeList: 10, clientsOfNetwork: 8, passingNetworks: 20, publicPeers: 250 }

export type OutsideEnd = "source" | "destination"

const keyOf = ({ ranges }: AddressSet, fqdns: ReadonlyArray<string>): string =>
  shortDigestOf([ranges.map(({ first, last }) => `${first}-${last}`), fqdns])

/** An address, a CIDR block, or two addresses with a dash between them. */
export const rangeTexts = ({ ranges }: AddressSet): Array<string> =>
  ranges.map(({ first, last }) => {
    if (first === last) return formatAddress(first)
    const size = last - first + 1n
    const isBlock = (size & (size - 1n)) === 0n && first % size === 0n
    const prefix = (formatAddress(first).includes(":") ? 128 : 32) - (size.toString(2).length - 1)
    return `${formatAddress(first)}${isBlock ? `/${prefix}` : `-${formatAddress(last)}`}`
  })

/** More than an IPv4 /8, or than an IPv6 /32. */
export const isVast = ({ ranges }: AddressSet): boolean =>
  ranges.some(({ first, last }) => last - first >= (last >> 32n === 0n ? 1n << 24n : 1n << 96n))

const isPattern = Schema.is(FqdnPattern)

/** Only an agent learns the addresses of a name, and what a host looked up must not become a pattern. */
const nameLookedUp = ({ traits: { fqdn, isUploaded } }: Connection): string | undefined =>
  fqdn !== undefined && !isUploaded && isPattern(fqdn) && !fqdn.includes("*") ? fqdn.toLowerCase() : undefined

type Connections = ReadonlyArray<Connection>
type Parted = Array<readonly [AddressGroup, Connections]>

export class Outside {
  private readonly groups = new Map<string, AddressGroup>()
  private readonly names: Set<string>
  /** The narrowest first. */
  private readonly reusable: ReadonlyArray<AddressGroup>
  #internet: AddressGroup | undefined

  private constructor(
    lists: ReadonlyArray<IpList>,
    private readonly inventory: AddressSet,
    private readonly rhythm: Rhythm
  ) {
    this.names = new Set(lists.map(({ name }) => name))
    for (const list of lists) {
      const [addresses, fqdns] = [addressesOf(list), list.fqdns.map(({ fqdn }) => fqdn.toLowerCase()).sort()]
      if (list.id === anyIpList || list.deletedAt !== null || addresses.overlaps(inventory)) continue
      const key = keyOf(addresses, fqdns)
      ensure(this.groups, key, (): AddressGroup => ({
        key,
        kind: "addresses",
        id: list.id,
        name: list.name,
        addresses,
        fqdns
      }))
    }
    this.reusable = [...this.groups.values()]
      .filter(({ fqdns }) => fqdns.length === 0)
      .sort((a, b) => sizeOf(a.addresses) - sizeOf(b.addresses))
  }

  static *of(view: View, estate: Estate, rhythm: Rhythm): Paced<Outside> {
    // Joining a few sorted sets at a time keeps each step short.
    const held: Array<AddressSet> = []
    for (const { members } of estate.groups) {
      const addresses = members.flatMap((host) => host.addresses.map(({ address }) => parseAddress(address) ?? 0n))
      yield void held.push(AddressSet.ofAddresses(addresses))
    }
    while (held.length > 1) yield void held.push(AddressSet.union(held.splice(0, 4)))
    return new Outside([...view.table(ipListKind).values()], AddressSet.union(held), rhythm)
  }

  /** Parts the connections between the outside and one group, on one port, by the list that stands for their outer end. */
  *part(connections: Connections, outer: OutsideEnd): Paced<Parted> {
    const addressOf = (connection: Connection): Address => connection[outer].end.address
    const parted: Parted = []
    let rest = connections
    const take = (group: AddressGroup): void => {
      const inside = rest.filter((each) => group.addresses.has(addressOf(each)))
      parted.push([group, inside])
      rest = rest.filter((each) => !group.addresses.has(addressOf(each)))
    }

    let seen = AddressSet.ofAddresses(rest.map(addressOf))
    for (const list of this.reusable) {
      if (!list.addresses.overlaps(seen) || !isFairSample(seen, list.addresses)) continue
      take(list)
      seen = seen.without(list.addresses)
      yield
    }

    const peerOf = (each: Connection): string => (outer === "destination" && nameLookedUp(each)) || each[outer].end.ip
    const inPublic = groupBy(
      rest.filter((each) => internet.has(addressOf(each))),
      peerOf
    )
    const passing = [...inPublic.values()].filter((same) => !this.recurs(same))
    const networks = new Set(passing.map(([first]) => networkOf(addressOf(first))))
    if (networks.size >= least.passingNetworks || inPublic.size > least.publicPeers) take(this.internet)
    yield

    const blocks = outer === "source" ? this.networksOfClients(rest.map(addressOf)) : []
    if (blocks.length > 0) take(this.listOf(AddressSet.ofBlocks(blocks), []))
    for (const peers of groupBy(groupBy(rest, peerOf).values(), (same) => this.recurs(same)).values()) {
      parted.push([this.exactly(peers.flat(), outer), peers.flat()])
    }
    return parted
  }

  /** The list of just these connections' outer ends. */
  exactly(connections: Connections, outer: OutsideEnd): AddressGroup {
    const [addresses, fqdns] = [new Array<Address>(), new Set<string>()]
    for (const each of connections) {
      const name = outer === "destination" ? nameLookedUp(each) : undefined
      if (name === undefined) addresses.push(each[outer].end.address)
      else fqdns.add(name)
    }
    return this.listOf(AddressSet.ofAddresses(addresses), [...fqdns].sort())
  }

  private get internet(): AddressGroup {
    return (this.#internet ??= this.listOf(internet.without(this.inventory), [], "Internet"))
  }

  private recurs(connections: Connections): boolean {
    const { hasHistory, regularDays } = this.rhythm
    if (!hasHistory) return connections.reduce((sum, { count }) => sum + count, 0) >= 5
    return countDays(connections.reduce((all, { days }) => all | days, 0n)) >= regularDays
  }

  /** Clients get their addresses from DHCP, so tomorrow's will be others of the same private network. */
  private networksOfClients(addresses: ReadonlyArray<Address>): Array<string> {
    const inside = [...new Set(addresses)].filter((address) => !internet.has(address))
    return [...groupBy(inside, networkOf)]
      .filter(([, clients]) => clients.length >= least.clientsOfNetwork)
      .map(([network]) => network)
      .filter((network) => !AddressSet.ofBlocks([network]).overlaps(this.inventory))
  }

  /** A new list's name follows from what it holds, so that it is the same whatever else is suggested. */
  private listOf(addresses: AddressSet, fqdns: ReadonlyArray<string>, called?: string): AddressGroup {
    const key = keyOf(addresses, fqdns)
    return ensure(this.groups, key, () => {
      const texts = [...fqdns, ...rangeTexts(addresses)]
      const plain = called ?? texts.join(" + ")
      const start = called ?? `${texts[0]?.slice(0, 200)}${texts.length > 1 ? ` and ${texts.length - 1} more` : ""}`
      const name = plain.length <= 50 && !this.names.has(plain) ? plain : `${start} (${key.slice(0, 6)})`
      return { key, kind: "addresses", id: null, name, addresses, fqdns }
    })
  }
}

/** One address of a long list of threats, or of a whole campus, is no reason to open the list. */
const isFairSample = (seen: AddressSet, list: AddressSet): boolean => {
  const inside = seen.without(seen.without(list))
  const count = sizeOf(inside)
  if (3 * count < list.ranges.length) return false
  const rangesHit = list.ranges.filter((range) => inside.overlaps(AddressSet.of([range]))).length
  return 3 * rangesHit >= list.ranges.length && (count >= least.sampleOfLargeList || sizeOf(list) <= 256 * count)
}
