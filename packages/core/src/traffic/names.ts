// Finds the workloads that a flow gives by name.
import { derivedFromTables } from "../records/catalog/derived.js"
import type { View } from "../records/catalog/View.js"
import { workloadAt } from "../records/address-history.js"
import { holderOf } from "../records/workload-addresses.js"
import { type Workload, workloadKind } from "../records/workloads.js"
import { addressByName } from "./logs/hosts.js"

/** Of several addresses, those that the workload holds come first, since many hosts may share that of a bridge. */
const addressesOf = (view: View, { id, addresses }: Workload): Array<string> => {
  const all = addresses.map(({ address }) => address)
  const held = all.length > 1 ? all.filter((address) => holderOf(view, address)?.id === id) : []
  return held.length > 0 ? held : all
}

const namesIn = derivedFromTables([workloadKind], (view: View) =>
  addressByName(
    view
      .table(workloadKind)
      .allLive()
      .map((each) => ({ name: each.name, hostname: each.hostname, addresses: addressesOf(view, each) }))
  )
)

export const answersTo = (workload: Workload | null | undefined, given: string): boolean =>
  addressByName([{ name: workload?.name, hostname: workload?.hostname, addresses: [""] }])(given) !== undefined

/** The present address of the one workload with a name. It has none if another workload holds its address. */
export const addressOfName = (view: View, name: string): string | undefined => {
  const address = namesIn(view)(name)
  return address !== undefined && answersTo(workloadAt(view, address), name) ? address : undefined
}
