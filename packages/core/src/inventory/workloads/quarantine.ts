// Sets and lifts a workload's quarantine. Nothing else writes that field. Whoever calls these has checked the permission.
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { withHeldAddresses } from "../../records/container-addresses.js"
import { withAddresses } from "../../records/workload-addresses.js"
import type { View } from "../../records/catalog/View.js"
import { type Quarantine, type Workload, workloadKind } from "../../records/workloads.js"
import { changeOf } from "../../store/audit/events.js"
import type { EventType } from "../../store/audit/types.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { withEdit } from "../../store/resources/revise.js"

/** A quarantine as callers and events show it. Where the servers and their databases are is not theirs to know. */
export type ShownQuarantine = Omit<Quarantine, "spared">

export const shownQuarantine = ({ quarantine }: Workload): ShownQuarantine | undefined =>
  quarantine && { reason: quarantine.reason, since: quarantine.since, addresses: quarantine.addresses }

const store = (tx: Transaction, type: EventType, before: Workload, next: Workload): Workload => {
  const after = withEdit(tx, before, next)
  tx.put(workloadKind, after)
  const fields = { quarantine: { before: shownQuarantine(before) ?? null, after: shownQuarantine(after) ?? null } }
  tx.raise({ type, severity: "warning", changes: [{ ...changeOf(workloadKind.name, [after, after]), fields }] })
  return after
}

/** Routers often have one of the first link-local addresses, which a host must not be able to get blocked. */
const hostLinkLocal = AddressSet.ofBlocks(["fe80::/10"]).without(AddressSet.ofBlocks(["fe80::/112"]))

/** No rule knows a host by these, but its neighbours listen on theirs. */
const linkLocalsOf = ({ interfaces }: Workload): Array<string> => {
  const all = interfaces.flatMap(({ address }) => parseAddress(address ?? "") ?? [])
  return [...new Set(all.filter((address) => hostLinkLocal.has(address)))].map(formatAddress)
}

/** `view` says which addresses the workload holds. One view serves all that are quarantined together. */
export const startQuarantine = (
  tx: Transaction,
  workload: Workload,
  { reason, spared }: Pick<Quarantine, "reason" | "spared">,
  view: View = tx.view
): Workload => {
  const terms = { reason, since: tx.now, spared }
  const own = withAddresses({ ...workload, quarantine: { ...terms, addresses: [] } }, workload)
  const addresses = [...withHeldAddresses(view, own).addresses.map(({ address }) => address), ...linkLocalsOf(workload)]
  return store(tx, "workload.quarantine", workload, { ...own, quarantine: { ...terms, addresses } })
}

/** Addresses that the quarantine kept from the workload are claimed anew, so they displace nobody. */
export const endQuarantine = (tx: Transaction, workload: Workload): Workload => {
  const released = withAddresses({ ...workload, ...tx.updated(workload), quarantine: undefined }, workload)
  return store(tx, "workload.release", workload, released)
}
