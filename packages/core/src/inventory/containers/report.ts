import { Either, Order } from "effect"
import type { InvalidInput, OrRefusal } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { invalid } from "../../base/schema/parse.js"
import { parseInSlices } from "../../base/schema/slices.js"
import {
  type ClusterId,
  clusterLimits,
  type ClusterNode,
  ClusterReport,
  type ContainerCluster,
  containerClusterKind,
  containerProfileKind,
  containerWorkloadKind,
  type ReportedBackend,
  serviceBackendKind
} from "../../records/containers.js"
import { changeOf, type Notification } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { patched } from "../../store/resources/Resource.js"
import { withEdit } from "../../store/resources/revise.js"
import { raiseWarning } from "../raiseWarning.js"
import { linkNamespaces } from "./namespaces.js"
import { linkHosts, nodeErrors } from "./nodes.js"
import { podKey, syncPods } from "./pods.js"
import { hasAlready, ownedBy } from "./records.js"
import { callingCluster } from "./tokens.js"

const backendKey = (backend: ReportedBackend): string => `${podKey(backend)}\0${backend.kind}`

const firstRepeat = (keys: ReadonlyArray<string>): number => {
  const seen = new Set<string>()
  return keys.findIndex((key) => seen.size === seen.add(key).size)
}

const decode = parseInSlices(ClusterReport)

/** Checks all that can be checked without the catalog. */
export function* parseReport(input: unknown): Paced<Either.Either<ClusterReport, InvalidInput>> {
  return Either.flatMap(yield* decode(input), (report) => {
    const { pods = [], serviceBackends = [] } = report
    const pod = firstRepeat(pods.map(podKey))
    if (pod >= 0) return invalid(["pods", pod], "has the `namespace` and `name` of an earlier pod")
    const withRepeatedKey = pods.findIndex(({ labels }) => firstRepeat(labels.map(({ key }) => key)) >= 0)
    if (withRepeatedKey >= 0)
      return invalid(["pods", withRepeatedKey, "labels"], "must hold at most one label of each key")
    const backend = firstRepeat(serviceBackends.map(backendKey))
    return backend < 0 ? Either.right(report) : invalid(["serviceBackends", backend], "repeats an earlier one")
  })
}

/** A pod or a backend keeps its namespace in being, whether or not the report lists it. */
const namespacesAfter = ({ view }: Transaction, cluster: ClusterId, report: ClusterReport): Set<string> => {
  const listed =
    report.namespaces?.map(({ name }) => name) ??
    ownedBy(view, containerProfileKind, cluster).flatMap(({ linked, namespace }) => (linked && namespace) || [])
  const contents = [
    ...(report.pods ?? ownedBy(view, containerWorkloadKind, cluster)),
    ...(report.serviceBackends ?? ownedBy(view, serviceBackendKind, cluster))
  ]
  return new Set([...listed, ...contents.map(({ namespace }) => namespace)])
}

function* syncBackends(tx: Transaction, cluster: ClusterId, backends: ReadonlyArray<ReportedBackend>): Paced<void> {
  const left = new Map(ownedBy(tx.view, serviceBackendKind, cluster).map((backend) => [backendKey(backend), backend]))
  for (const backend of backends) {
    if (!left.delete(backendKey(backend))) tx.put(serviceBackendKind, { ...backend, cluster, ...tx.created(tx.uuid()) })
    yield
  }
  for (const { id } of left.values()) yield tx.remove(serviceBackendKind, id)
}

/** The most addresses that one event lists. */
const listedConflicts = 100

/** Stores the report's namespaces, pods and backends, and says what the cluster's event should note of them. */
function* syncContents(
  tx: Transaction,
  cluster: ContainerCluster,
  report: ClusterReport
): Paced<OrRefusal<ReadonlyArray<Notification>>> {
  if ((report.namespaces ?? report.pods ?? report.serviceBackends) === undefined) return Either.right([])
  const namespaces = namespacesAfter(tx, cluster.id, report)
  if (namespaces.size > clusterLimits.namespaces) {
    return invalid("namespaces", `must number at most ${clusterLimits.namespaces}, with those of pods and backends`)
  }
  const profiles = yield* linkNamespaces(tx, cluster.id, namespaces)
  if (report.serviceBackends !== undefined) yield* syncBackends(tx, cluster.id, report.serviceBackends)
  if (report.pods === undefined) return Either.right([])
  const { counts, conflicts } = yield* syncPods(tx, cluster.id, report.pods, profiles)
  if (conflicts.length > 0) {
    const info = { count: conflicts.length, addresses: conflicts.slice(0, listedConflicts) }
    raiseWarning(tx, "container_cluster.address_conflict", info, [
      changeOf(containerClusterKind.name, [cluster, cluster])
    ])
  }
  const isSame = Object.values(counts).every((count) => count === 0)
  return Either.right(isSame ? [] : [{ type: "container_cluster.pods_changed", info: counts }])
}

const nodeOrder = Order.mapInput(Order.string, (node: ClusterNode) =>
  [node.name, node.machineId, node.address, node.podSubnet].join("\0")
)

/** Takes in the calling cluster's report. One that holds nothing new, in whatever order, leaves the transaction empty. */
export function* applyReport(tx: Transaction, report: ClusterReport, pceFqdn: string): Paced<OrRefusal<void>> {
  const calling = callingCluster(tx.view, tx.circumstances.caller)
  if (Either.isLeft(calling)) return Either.left(calling.left)
  const synced = yield* syncContents(tx, calling.right, report)
  if (Either.isLeft(synced)) return Either.left(synced.left)
  const [cluster, notifications] = [calling.right, synced.right]
  const nodes = report.nodes?.toSorted(nodeOrder) ?? cluster.nodes
  yield* linkHosts(tx, cluster.id, nodes)
  const { managerType, networkType, containerRuntime, kubelinkVersion } = report
  const fields: Partial<ContainerCluster> = patched(
    { nodes, errors: nodeErrors(tx, cluster, nodes), online: true },
    { managerType, networkType, containerRuntime, kubelinkVersion }
  )
  const isSame = hasAlready(cluster, fields)
  if (isSame && notifications.length === 0) return Either.void
  const next = isSame ? cluster : withEdit(tx, cluster, { ...cluster, ...fields, pceFqdn, lastConnected: tx.now })
  if (!isSame) tx.put(containerClusterKind, next)
  tx.raise({
    type: cluster.online ? "container_cluster.update" : "container_cluster.online",
    changes: [changeOf(containerClusterKind.name, [cluster, next], { hidden: ["nodes", "lastConnected"] })],
    notifications
  })
  return Either.void
}
