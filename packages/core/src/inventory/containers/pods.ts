import { Order } from "effect"
import { formatAddress, parseAddress } from "../../base/addresses/address.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import {
  type ClusterId,
  type ContainerProfile,
  containerProfileKind,
  ContainerWorkloadId,
  containerWorkloadKind,
  type ReportedPod
} from "../../records/containers.js"
import { countsInPolicy } from "../../records/workload-addresses.js"
import { addressIndex, workloadKind } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { removeDependents } from "../../store/resources/integrity.js"
import { hasAlready, ownedBy } from "./records.js"
import { podSettingsFrom } from "./terms.js"

/** Names a pod within its cluster. */
export const podKey = ({ namespace, name }: Pick<ReportedPod, "namespace" | "name">): string => `${namespace}\0${name}`

const addressesOf = ({ addresses, hostNetwork }: ReportedPod): Array<string> => {
  const own = hostNetwork ? [] : addresses.flatMap((text) => parseAddress(text) ?? [])
  return [...new Set(own.filter(countsInPolicy).map(formatAddress))].toSorted()
}

const byKey = Order.struct({ key: Order.string })

/** A pod's service bindings go with it. */
export const removePod = (tx: Transaction, id: ContainerWorkloadId): void => {
  tx.remove(containerWorkloadKind, id)
  removeDependents(tx, { kind: containerWorkloadKind.name, id })
}

interface PodChanges {
  readonly counts: { readonly added: number; readonly changed: number; readonly removed: number }
  /** The newly reported addresses that something else has too. */
  readonly conflicts: ReadonlyArray<string>
}

/** Makes the cluster's container workloads the reported pods. `profiles` has the profile of each pod's namespace. */
export function* syncPods(
  tx: Transaction,
  cluster: ClusterId,
  pods: ReadonlyArray<ReportedPod>,
  profiles: ReadonlyMap<string, ContainerProfile>
): Paced<PodChanges> {
  const { view } = tx
  const unreported = new Map(ownedBy(view, containerWorkloadKind, cluster).map((pod) => [podKey(pod), pod]))
  const sources = new Map<string, readonly [ContainerProfile["id"], ReturnType<typeof podSettingsFrom>]>()
  for (const [name, profile] of profiles) yield void sources.set(name, [profile.id, podSettingsFrom(view, profile)])
  const counts = { added: 0, changed: 0, removed: 0 }
  const taken = new Set<string>()
  for (const pod of pods) {
    yield
    const { namespace, name, node } = pod
    const [profile, settingsFor] = sources.get(namespace) ?? []
    if (profile === undefined || settingsFor === undefined) throw new Error(`The namespace ${namespace} has no profile`)
    const before = unreported.get(podKey(pod))
    unreported.delete(podKey(pod))
    const addresses = addressesOf(pod).map((address) => {
      const held = before?.addresses.find((entry) => entry.address === address)
      if (held === undefined) taken.add(address)
      return held ?? { address, sinceRevision: tx.revision }
    })
    const askedLabels = pod.labels.toSorted(byKey)
    const fields = { cluster, profile, namespace, name, node, askedLabels, addresses, ...settingsFor(askedLabels) }
    if (before !== undefined && hasAlready(before, fields)) continue
    const stored = before === undefined ? tx.created(ContainerWorkloadId.make(tx.uuid())) : tx.updated(before)
    tx.put(containerWorkloadKind, { ...fields, ...stored })
    counts[before === undefined ? "added" : "changed"]++
  }
  for (const { id } of unreported.values()) yield removePod(tx, id)
  tx.conclude("service_binding.delete")
  const holders = [tx.view.table(containerWorkloadKind), tx.view.table(workloadKind)]
  const isShared = (address: string): boolean =>
    holders.reduce((sum, table) => sum + table.count(addressIndex(address)), 0) > 1
  const conflicts: Array<string> = []
  for (const address of taken) yield void (isShared(address) && conflicts.push(address))
  return { counts: { ...counts, removed: unreported.size }, conflicts }
}

/** Passes a profile's change on to its pods. */
export const followProfile = (tx: Transaction, profile: ContainerProfile): void => {
  const { view } = tx
  const settingsFor = podSettingsFrom(view, profile)
  const key = referenceKey({ kind: containerProfileKind.name, id: profile.id })
  for (const pod of view.table(containerWorkloadKind).find(key)) {
    const fields = settingsFor(pod.askedLabels)
    if (!hasAlready(pod, fields)) tx.put(containerWorkloadKind, { ...pod, ...fields, ...tx.updated(pod) })
  }
}
