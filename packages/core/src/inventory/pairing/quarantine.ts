// A quarantined host that has a pairing key must not come back as another workload, which nobody has quarantined.
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import { quarantinesOf } from "../../evaluator/meaning/quarantine.js"
import type { View } from "../../records/catalog/View.js"
import {
  addressIndex,
  type Quarantine,
  quarantinedIndex,
  type Workload,
  workloadKind
} from "../../records/workloads.js"

interface Arrival {
  /** The workload that the host has become. */
  readonly host: Workload
  /** The workload of the credentials that it showed, even if that was unpaired. */
  readonly former: Workload | undefined
  readonly sourceIp: string | null | undefined
}

/** An address that running hosts have too, as they have that of Docker's bridge, does not tell which host this is. */
const isCommon = (view: View, address: string): boolean =>
  [...view.table(workloadKind).find(addressIndex(address))].some(
    ({ agent, quarantine }) => agent !== null && quarantine === undefined
  )

/** The quarantine that a pairing host brings with it. The view is the one from before the pairing. */
export const quarantineBroughtBy = (view: View, { host, former, sourceIp }: Arrival): Quarantine | undefined => {
  if (host.quarantine !== undefined || former?.id === host.id) return undefined
  if (former?.quarantine !== undefined) return former.quarantine
  const blocked = quarantinesOf(view)?.blocked
  if (blocked === undefined) return undefined
  const reported = host.addresses.map(({ address }) => address).filter((address) => !isCommon(view, address))
  const found = [sourceIp ?? "", ...reported]
    .flatMap((text) => parseAddress(text) ?? [])
    .find((own) => blocked.has(own))
  if (found === undefined) return undefined
  const text = formatAddress(found)
  return [...view.table(workloadKind).find(quarantinedIndex)].find(
    ({ quarantine, addresses }) =>
      quarantine?.addresses.includes(text) || addresses.some(({ address }) => address === text)
  )?.quarantine
}
