import { type Address, familyOf, formatAddress, parseAddress, parseBlock } from "../base/addresses/address.js"
import { AddressSet } from "../base/addresses/AddressSet.js"
import { ensure } from "../base/runtime/ensure.js"
import { derivedFromTables } from "./catalog/derived.js"
import type { View } from "./catalog/View.js"
import { addressIndex, type Workload, workloadKind } from "./workloads.js"

const loopback = AddressSet.ofBlocks(["127.0.0.0/8", "::1"])
const linkLocal = AddressSet.ofBlocks(["169.254.0.0/16", "fe80::/10"])

export const countsInPolicy = (address: Address): boolean => !loopback.has(address) && !linkLocal.has(address)

export const isLoopback = (text: string | null): boolean => {
  // Every list of workloads asks this of each address, and most show at a glance that they are not.
  const address = text !== null && /^(?:127\.|[0:])/.test(text) ? parseAddress(text) : undefined
  return address !== undefined && loopback.has(address)
}

/**
 * Works out which addresses count in policy. A managed host's public address is that of some NAT in front of it, which
 * others share, so it counts only for unmanaged workloads.
 */
export const withAddresses = (workload: Omit<Workload, "addresses">, previous: Workload | undefined): Workload => {
  const ignored = new Set(workload.ignoredInterfaceNames)
  const texts = workload.interfaces.filter(({ name }) => !ignored.has(name)).map(({ address }) => address)
  const canonical = [...texts, workload.agent === null ? workload.publicIp : null]
    .flatMap((text) => parseAddress(text ?? "") ?? [])
    .filter(countsInPolicy)
    .map(formatAddress)
    .filter((address) => !workload.quarantine?.spared?.includes(address))
  const held = new Map(previous?.addresses.map((entry) => [entry.address, entry]))
  const addresses = [...new Set(canonical)].map(
    (address) => held.get(address) ?? { address, sinceRevision: workload.revision }
  )
  return { ...workload, addresses }
}

/** A host reports its own prefixes, so one that claims the whole network as its subnet must not open a rule to it. */
const shortestSubnetPrefix = { 4: 16, 6: 48 }

/** The subnets of the addresses that count in policy, as CIDR blocks. */
export const subnetsOf = ({ interfaces, ignoredInterfaceNames }: Workload): Array<string> =>
  interfaces.flatMap(({ name, address, cidrBlock }) => {
    const block = ignoredInterfaceNames.includes(name) ? undefined : parseBlock(`${address}/${cidrBlock}`)
    const counts = block && countsInPolicy(block.first) && block.prefix >= shortestSubnetPrefix[familyOf(block.first)]
    return counts ? `${formatAddress(block.first)}/${block.prefix}` : []
  })

export const heldSince = (claimant: Pick<Workload, "addresses"> | undefined, text: string): number =>
  claimant?.addresses.find(({ address }) => address === text)?.sinceRevision ?? Infinity

export const isUnpaired = ({ agent, formerAgent }: Workload): boolean => agent === null && formerAgent !== undefined

/** The revision until which a workload has had an agent. It is -1 for one that never had any. */
const pairedUntil = ({ agent, formerAgent }: Workload): number =>
  agent === null ? (formerAgent?.unpairedRevision ?? -1) : Infinity

const holderAmong = (claimants: ReadonlyArray<Workload>, text: string): Workload | undefined => {
  const latest = claimants.reduce((most, workload) => Math.max(most, pairedUntil(workload)), -1)
  let holder: Workload | undefined
  for (const workload of claimants) {
    if (isUnpaired(workload) && pairedUntil(workload) < latest) continue
    if (heldSince(workload, text) < heldSince(holder, text)) holder = workload
  }
  return holder
}

/** Thousands of hosts may share an address, such as that of Docker's bridge, and each of them asks whose it is. */
const sharedAddresses = derivedFromTables([workloadKind], () => new Map<string, Workload | undefined>())

/**
 * The live workload at an address, which is given as a number or in canonical text. Of several, it is the one that has
 * held it longest, so none can displace another. But nobody vouches for an unpaired record's address, so that one gives
 * way to any workload that has had an agent since.
 */
export const holderOf = (view: View, address: Address | string): Workload | undefined => {
  const text = typeof address === "string" ? address : formatAddress(address)
  const [table, key] = [view.table(workloadKind), addressIndex(text)]
  if (table.count(key) < 2) return table.first(key)
  return ensure(sharedAddresses(view), text, () => holderAmong([...table.find(key)], text))
}
