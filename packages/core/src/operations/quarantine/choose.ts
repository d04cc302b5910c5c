import { Either } from "effect"
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import type { OrRefusal } from "../../base/errors.js"
import { invalid } from "../../base/schema/parse.js"
import { workloads } from "../../inventory/workloads/resource.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { isPod, occupantAt } from "../../records/container-addresses.js"
import { type LabelId, labelKind } from "../../records/labels.js"
import { quarantinedIndex, type Workload, type WorkloadId, workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { checkReferences } from "../../store/resources/integrity.js"
import { type Hosts, mostHosts } from "./model.js"

type Chosen = OrRefusal<ReadonlyArray<Workload>>

export const byIds = (reading: Reading, ids: ReadonlyArray<WorkloadId>): Chosen => {
  const references = ids.map((id) => ({ kind: workloadKind.name, id }))
  return Either.flatMap(checkReferences(reading.view, references), () =>
    Either.all([...new Set(ids)].map((id) => workloads.find(reading, id)))
  )
}

const byLabels = (view: View, labels: ReadonlyArray<LabelId>): Chosen => {
  const references = labels.map((id) => ({ kind: labelKind.name, id }))
  return Either.flatMap(checkReferences(view, references), () => {
    const table = view.table(workloadKind)
    const [rarest = ""] = references.map(referenceKey).sort((a, b) => table.count(a) - table.count(b))
    const found = [...table.find(rarest)].filter((workload) => labels.every((id) => workload.labels.includes(id)))
    return found.length > 0 ? Either.right(found) : invalid("labels", "are carried by no workload")
  })
}

const canonical = (address: string): string => formatAddress(parseAddress(address) ?? 0n)

const holderAt = (view: View, address: string): Chosen => {
  const holder = occupantAt(view, canonical(address))
  if (holder === undefined) return invalid("address", "is no workload's. Create an unmanaged workload that has it")
  return isPod(holder)
    ? invalid("address", "is a container workload's, which cannot be quarantined. Its node can")
    : Either.right([holder])
}

const bounded = (chosen: Chosen): Chosen =>
  Either.flatMap(chosen, ({ length }) =>
    length > mostHosts ? invalid([], `chooses ${length} workloads, and one call takes at most ${mostHosts}`) : chosen
  )

export const chooseToQuarantine = (reading: Reading, { workloads: ids, labels, address }: Hosts): Chosen => {
  const { view } = reading
  if (ids !== undefined) return byIds(reading, ids)
  if (address !== undefined) return holderAt(view, address)
  if (labels !== undefined) return bounded(byLabels(view, labels))
  const all = view.table(workloadKind).allLive()
  return all.length > 0 ? bounded(Either.right(all)) : invalid("all", "chooses no workload")
}

/** Labels and `all` choose only among the quarantined, so they may choose none. */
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
