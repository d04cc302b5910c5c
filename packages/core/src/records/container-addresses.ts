import { type Address, formatAddress } from "../base/addresses/address.js"
import type { Kind } from "./catalog/Kind.js"
import type { View } from "./catalog/View.js"
import { type ContainerWorkload, containerWorkloadKind } from "./containers.js"
import { serviceBindingKind } from "./virtual-services.js"
import { heldSince, holderOf, isUnpaired } from "./workload-addresses.js"
import { addressIndex, type Workload, workloadKind } from "./workloads.js"

/**
 * The container workload at an address. An address belongs to whoever has held it longest, so a pod displaces neither
 * another pod nor `rival`, the workload that has the address too, unless that one is unpaired.
 */
export const containerAt = (
  view: View,
  address: Address | string,
  rival: Workload | undefined
): ContainerWorkload | undefined => {
  const pods = view.table(containerWorkloadKind)
  if (pods.size === 0) return undefined
  const text = typeof address === "string" ? address : formatAddress(address)
  const standing = rival && isUnpaired(rival) ? undefined : rival
  let holder: ContainerWorkload | undefined
  for (const pod of pods.find(addressIndex(text))) {
    if (heldSince(pod, text) < heldSince(holder ?? standing, text)) holder = pod
  }
  return holder
}

export type Occupant = Workload | ContainerWorkload

/** The kinds of record, beside the policy, that decide who is on each side of a rule. */
export const inventoryKinds: ReadonlyArray<Kind> = [workloadKind, containerWorkloadKind, serviceBindingKind]

export const isPod = (occupant: Occupant): occupant is ContainerWorkload => "namespace" in occupant

/** The workload or the pod that an address in canonical text stands for in every host's policy. */
export const occupantAt = (view: View, text: string): Occupant | undefined => {
  const workload = holderOf(view, text)
  return containerAt(view, text, workload) ?? workload
}

export const isContested = (view: View, text: string): boolean =>
  view.table(workloadKind).count(addressIndex(text)) + view.table(containerWorkloadKind).count(addressIndex(text)) > 1

/** The other record that holds one of a claimant's addresses. Peers take what comes from there to be that record's. */
export const rivalAt = (view: View, claimant: Occupant, text: string): Occupant | undefined => {
  if (!isContested(view, text) || heldSince(claimant, text) === Infinity) return undefined
  const holder = occupantAt(view, text)
  return holder?.id === claimant.id ? undefined : holder
}

/** A workload less the addresses that others hold. One that gets an agent claims those anew, and so displaces nobody. */
export const withHeldAddresses = (view: View, workload: Workload): Workload => ({
  ...workload,
  addresses: workload.addresses.filter(({ address }) => rivalAt(view, workload, address) === undefined)
})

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
