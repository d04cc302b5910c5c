/**
 * What a quarantine does to connections. It is a state of workloads, so it is the same under every version of the policy.
 *
 * - The host itself keeps its server, its address (DHCP and neighbour discovery) and the responders, and blocks the rest.
 * - Every other managed host blocks its addresses, so that it is contained although its own agent is absent or has been
 *   subverted. A responder, the server's own host and a DHCP server each leave a way for the little that it keeps.
 */
import { type Address, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { isContested, withHeldAddresses } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { quarantineSettingsId, quarantineSettingsKind } from "../../records/quarantine-settings.js"
import { quarantinedIndex, type Workload, workloadKind } from "../../records/workloads.js"
import { can } from "./capabilities.js"
import { dhcpService, type EssentialTraffic } from "./essential.js"
import type { Basis } from "./precedence.js"
import { type Direction, type Entry, entryOf, fitsPacket, type Traffic } from "./traffic.js"

/** An org's quarantines, taken together. */
export interface Quarantines {
  readonly blocked: AddressSet
  /** A responder that is itself quarantined is none. */
  readonly responders: AddressSet
}

/** A subverted host can report any address, so a later one counts only while nobody else claims it. */
const blockedFor = (view: View, { quarantine, addresses }: Workload): Array<string> => [
  ...(quarantine?.addresses ?? []),
  ...addresses.flatMap(({ address }) => (isContested(view, address) ? [] : address))
]

const gather = derivedFromTables([workloadKind, containerWorkloadKind, quarantineSettingsKind], (view): Quarantines => {
  const hosts = [...view.table(workloadKind).find(quarantinedIndex)]
  const blocked = AddressSet.ofBlocks(hosts.flatMap((host) => blockedFor(view, host)))
  const listed = view.table(quarantineSettingsKind).get(quarantineSettingsId)?.responders ?? []
  return { blocked, responders: AddressSet.ofBlocks(listed).without(blocked) }
})

/** Null while no workload of the org is quarantined. */
export const quarantinesOf = (view: View): Quarantines | null =>
  view.table(workloadKind).count(quarantinedIndex) === 0 ? null : gather(view)

/** What a host is to the org's quarantines. */
export type QuarantineRole = "quarantined" | "responder" | "server" | "peer"

export const quarantineRoleOf = (
  view: View,
  { responders }: Quarantines,
  { toServers }: EssentialTraffic,
  workload: Workload
): QuarantineRole => {
  if (workload.quarantine !== undefined) return "quarantined"
  const held = withHeldAddresses(view, workload).addresses.flatMap(({ address }) => parseAddress(address) ?? [])
  if (held.some((address) => responders.has(address))) return "responder"
  return toServers.some(({ addresses }) => held.some((address) => addresses.has(address))) ? "server" : "peer"
}

/** Some traffic with some peers, and what settles it. */
export interface QuarantineLine {
  readonly basis: Extract<Basis, "essential" | "responder" | "quarantine">
  readonly addresses: AddressSet
  readonly entries: ReadonlyArray<Entry>
}

export const allTraffic: ReadonlyArray<Entry> = [entryOf({ proto: null, port: null, toPort: null })]

/**
 * What the quarantines add to a host's firewall, in order. A responder may call a quarantined host without a rule, but the
 * way back stays under its own policy, so that being listed does not open it to that host.
 */
export const quarantineLines = (
  { blocked, responders }: Quarantines,
  { toServers }: EssentialTraffic,
  role: QuarantineRole,
  direction: Direction
): Array<QuarantineLine> => {
  const line = (basis: QuarantineLine["basis"], addresses: AddressSet, entries = allTraffic): QuarantineLine => ({
    basis,
    addresses,
    entries
  })
  if (role === "quarantined") return [line("responder", responders)]
  if (role === "responder") return direction === "outbound" ? [line("responder", blocked)] : []
  const toServer = role === "server" && direction === "inbound" ? toServers : []
  return [...toServer.map(({ entries }) => line("essential", blocked, entries)), line("quarantine", blocked)]
}

/** What those lines make of one connection. A DHCP server goes on serving the host, if its agent knows of quarantine. */
export const basisAmong = (
  lines: ReadonlyArray<QuarantineLine>,
  { agent }: Workload,
  direction: Direction,
  peer: Address,
  traffic: Traffic
): Basis => {
  const fits = (entry: Entry): boolean => fitsPacket(entry, traffic)
  const basis = lines.find(({ addresses, entries }) => addresses.has(peer) && entries.some(fits))?.basis ?? "nothing"
  const isServed =
    basis === "quarantine" && agent !== null && can(agent, "quarantine") && dhcpService[direction].some(fits)
  return isServed ? "nothing" : basis
}
