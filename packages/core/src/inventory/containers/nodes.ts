import { parseAddress } from "../../base/addresses/address.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import {
  type ClusterId,
  ClusterError,
  type ClusterNode,
  type ContainerCluster,
  containerClusterKind
} from "../../records/containers.js"
import { holderOf } from "../../records/workload-addresses.js"
import { Workload, workloadKind } from "../../records/workloads.js"
import { changeOf } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { hasAlready, ownedBy } from "./records.js"

const repeated = (values: ReadonlyArray<string | null>): Array<string> =>
  [...groupBy(values, (value) => value)]
    .flatMap(([value, all]) => (value !== null && all.length > 1 ? value : []))
    .sort()

/** The errors of a cluster with these nodes. One that is new, or that names other duplicates than before, raises an event. */
export const nodeErrors = (
  tx: Transaction,
  cluster: ContainerCluster,
  nodes: ReadonlyArray<ClusterNode>
): Array<ClusterError> => {
  const found: ReadonlyArray<Omit<ClusterError, "auditEvent">> = [
    { errorType: "duplicate_machine_id", duplicateIds: repeated(nodes.map(({ machineId }) => machineId)) },
    { errorType: "duplicate_node_name", duplicateIds: repeated(nodes.map(({ name }) => name)) }
  ]
  return found.flatMap((error) => {
    if (error.duplicateIds.length === 0) return []
    const known = cluster.errors.find((old) => hasAlready(old, error))
    if (known !== undefined) return known
    const id = ClusterError.fields.auditEvent.make(tx.uuid())
    tx.raise({
      id,
      type: "container_cluster.duplicate_nodes",
      severity: "warning",
      changes: [changeOf(containerClusterKind.name, [cluster, cluster])],
      notifications: [{ type: `container_cluster.${error.errorType}`, info: { duplicateIds: error.duplicateIds } }]
    })
    return { ...error, auditEvent: id }
  })
}

/** Marks the managed workloads at the nodes' addresses as the cluster's, unless another cluster has them, and no others. */
export function* linkHosts(tx: Transaction, cluster: ClusterId, nodes: ReadonlyArray<ClusterNode>): Paced<void> {
  const { view } = tx
  const hosts = new Set(
    nodes.flatMap((node) => {
      const address = parseAddress(node.address ?? "")
      return (address === undefined ? undefined : holderOf(view, address)) ?? []
    })
  )
  const link = (host: Workload, containerCluster: ClusterId | null): void => {
    if (host.agent) tx.put(workloadKind, { ...host, revision: tx.revision, agent: { ...host.agent, containerCluster } })
  }
  for (const host of hosts) if (host.agent?.containerCluster === null) yield link(host, cluster)
  for (const host of ownedBy(view, workloadKind, cluster)) if (!hosts.has(host)) yield link(host, null)
}
