import { type Address, formatAddress } from "../addresses/address.js"
import type { View } from "../catalog/View.js"
import { serviceBindingKind } from "../virtual-services/model.js"
import { addressIndex, type Workload } from "../workloads/model.js"
import { type ContainerWorkload, containerWorkloadKind } from "./model.js"

const heldSince = (holder: Pick<Workload, "addresses"> | undefined, text: string): number =>
  holder?.addresses.find(({ address }) => address === text)?.sinceRevision ?? Infinity

/**
 * The container workload at an address. An address belongs to whoever has held it longest, so a pod displaces neither
 * another pod nor `rival`, the workload that has the address too.
 */
export const containerAt = (
  view: View,
  address: Address,
  rival: Workload | undefined
): ContainerWorkload | undefined => {
  const pods = view.table(containerWorkloadKind)
  if (pods.size === 0) return undefined
  const text = formatAddress(address)
  let holder: ContainerWorkload | undefined
  for (const pod of pods.find(addressIndex(text))) {
    if (heldSince(pod, text) < heldSince(holder ?? rival, text)) holder = pod
  }
  return holder
}

/**
 * The container workloads that differ between two views, in themselves or in their bindings, in the forms that they
 * have in both. Only their addresses can stand for another peer than before.
 */
export const changedContainers = (before: View | undefined, after: View): Array<ContainerWorkload> => {
  const pods = after.table(containerWorkloadKind)
  if (before === undefined) return pods.allLive()
  const rebound = after.table(serviceBindingKind).differences(before.table(serviceBindingKind))
  return [
    ...pods.differences(before.table(containerWorkloadKind)),
    ...rebound.flatMap(({ containerWorkload }) => (containerWorkload && pods.get(containerWorkload)) ?? [])
  ]
}
