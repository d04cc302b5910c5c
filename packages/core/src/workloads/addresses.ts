import { type Address, formatAddress, parseAddress } from "../addresses/address.js"
import { AddressSet } from "../addresses/AddressSet.js"
import type { View } from "../catalog/View.js"
import { addressIndex, type Workload, workloadKind } from "./model.js"

const loopback = AddressSet.ofBlocks(["127.0.0.0/8", "::1"])
const linkLocal = AddressSet.ofBlocks(["169.254.0.0/16", "fe80::/10"])

export const countsInPolicy = (address: Address): boolean => !loopback.has(address) && !linkLocal.has(address)

export const isLoopback = (text: string | null): boolean => {
  const address = parseAddress(text ?? "")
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
  const held = new Map(previous?.addresses.map((entry) => [entry.address, entry]))
  const addresses = [...new Set(canonical)].map(
    (address) => held.get(address) ?? { address, sinceRevision: workload.revision }
  )
  return { ...workload, addresses }
}

/** The live workload at an address. Of several, it is the one that has held it longest, so none can displace another. */
export const holderOf = (view: View, address: Address): Workload | undefined => {
  const text = formatAddress(address)
  let holder: Workload | undefined
  let earliest = Infinity
  for (const workload of view.table(workloadKind).find(addressIndex(text))) {
    const since = workload.addresses.find((entry) => entry.address === text)?.sinceRevision ?? Infinity
    if (since < earliest) [holder, earliest] = [workload, since]
  }
  return holder
}
