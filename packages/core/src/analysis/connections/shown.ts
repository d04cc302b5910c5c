import { type Address, familyOf, formatAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { isPod, type Occupant } from "../../records/container-addresses.js"
import { workloadName } from "../../records/notation/Names.js"
import type { WorkloadId } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Connection, Endpoint } from "./Connection.js"

/** A host at one end of a connection. All three fields are null for one outside the caller's scope. */
export interface ShownHost {
  /** Null for a pod and for an address outside the inventory. */
  readonly workload: WorkloadId | null
  readonly name: string | null
  readonly address: string | null
}

export const maySee = ({ access }: Reading, { labels }: Pick<Occupant, "labels">): boolean =>
  access.reach(["workloads", "read"])?.coversLabels(labels) ?? false

export const occupantName = (occupant: Occupant): string =>
  isPod(occupant) ? `${occupant.namespace}/${occupant.name}` : workloadName(occupant)

export const showHost = (reading: Reading, { host: { occupant }, end }: Endpoint): ShownHost => {
  if (occupant === null) return { workload: null, name: null, address: end.ip }
  if (!maySee(reading, occupant)) return { workload: null, name: null, address: null }
  return { workload: isPod(occupant) ? null : occupant.id, name: occupantName(occupant), address: end.ip }
}

/** Private, shared, local and multicast addresses. */
const notRouted = AddressSet.ofBlocks([
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "224.0.0.0/3"
])

export const internet = AddressSet.ofBlocks(["0.0.0.0/0", "2000::/3"]).without(notRouted)

/** The IPv4 /24 or the IPv6 /64 that holds an address. */
export const networkOf = (address: Address): string =>
  familyOf(address) === 4
    ? `${formatAddress((address >> 8n) << 8n)}/24`
    : `${formatAddress((address >> 64n) << 64n)}/64`

export const sizeOf = ({ ranges }: AddressSet): number =>
  Number(ranges.reduce((sum, { first, last }) => sum + last - first + 1n, 0n))

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0)

/** Ties are settled by address, so that an answer does not depend on the order in which a store reads. */
export const busiestFirst = (a: Connection, b: Connection): number =>
  b.count - a.count ||
  compareText(a.source.end.ip, b.source.end.ip) ||
  compareText(a.destination.end.ip, b.destination.end.ip) ||
  a.service - b.service
