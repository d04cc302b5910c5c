import { Either } from "effect"
import {
  bounded,
  byIds,
  byLabels,
  canonical,
  type Chosen,
  holderAt,
  type Hosts
} from "../../inventory/workloads/choose.js"
import { occupantAt } from "../../records/container-addresses.js"
import { quarantinedIndex, workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"

/** Labels and `all` choose only among the quarantined, so they may choose none. An address chooses those that were quarantined with it. */
export const chooseToRelease = (reading: Reading, { workloads: ids, labels, address }: Hosts): Chosen => {
  const { view } = reading
  if (ids !== undefined) return byIds(reading, ids)
  if (labels !== undefined) {
    return bounded(Either.map(byLabels(view, labels), (found) => found.filter(({ quarantine }) => quarantine)))
  }
  const all = [...view.table(workloadKind).find(quarantinedIndex)]
  if (address === undefined) return bounded(Either.right(all))
  // A host that has paired as another workload has left its address to both, and peers block it until both are released.
  const text = canonical(address)
  const holder = occupantAt(view, text)
  const found = all.filter(({ id, quarantine }) => id === holder?.id || quarantine?.addresses.includes(text))
  return found.length > 0 ? Either.right(found) : holderAt(view, address)
}
