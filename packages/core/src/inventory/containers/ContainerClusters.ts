import { Effect, Either, type Schema } from "effect"
import type { Refusal, StorageError } from "../../base/errors.js"
import { atOnce } from "../../base/runtime/pacing.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { Presence } from "../../base/storage/Presence.js"
import { ContainerClusterId } from "../../records/agents.js"
import { claimKey } from "../../records/catalog/Kind.js"
import {
  type ClusterId,
  clusterTokenKind,
  ContainerCluster,
  ContainerClusterInput,
  containerClusterKind,
  containerProfileKind,
  containerWorkloadKind,
  type ServiceBackend,
  serviceBackendKind
} from "../../records/containers.js"
import { type VirtualService, virtualServiceKind } from "../../records/virtual-services.js"
import { changeOf } from "../../store/audit/events.js"
import { type Read, Store, type Write } from "../../store/catalog/Store.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { crud } from "../../store/resources/crud.js"
import { describedFilters } from "../../store/resources/filters.js"
import { type Limit, mapPage, type Page, pageOf, querySchema } from "../../store/resources/listing.js"
import { noDetails, type Patch, Resource, type Shown } from "../../store/resources/Resource.js"
import { type Conditions } from "../../store/resources/revise.js"
import { containerProfiles } from "./ContainerProfiles.js"
import { linkHosts } from "./nodes.js"
import { removePod } from "./pods.js"
import { ownedBy } from "./records.js"
import { reportSpace } from "./silence.js"
import { issueToken } from "./tokens.js"

const removeContents = (tx: Transaction, cluster: ClusterId): void => {
  for (const { id } of ownedBy(tx.view, containerWorkloadKind, cluster)) removePod(tx, id)
  for (const { id } of ownedBy(tx.view, serviceBackendKind, cluster)) tx.remove(serviceBackendKind, id)
  for (const { id } of ownedBy(tx.view, containerProfileKind, cluster)) tx.remove(containerProfileKind, id)
  tx.remove(clusterTokenKind, cluster)
  atOnce(linkHosts(tx, cluster, []))
}

export const containerClusters = new Resource({
  kind: containerClusterKind,
  capability: "containers",
  input: ContainerClusterInput,
  id: (tx) => ContainerClusterId.make(tx.uuid()),
  build: (fields, { stored, previous }) => Either.right(ContainerCluster.make({ ...previous, ...fields, ...stored })),
  filters: describedFilters,
  details: noDetails,
  onDelete: ({ id }, tx) => Either.right(removeContents(tx, id))
})

export type ShownCluster = Shown<ContainerCluster, object>
export type ClusterToken = { readonly containerClusterToken: string }

export interface ShownBackend extends ServiceBackend {
  /** The virtual service that is named `<backend>-<cluster>-<namespace>`, if an operator has made one. */
  readonly virtualService: Pick<VirtualService, "id" | "name"> | null
}

const asLastHeard = (cluster: ShownCluster, heard: ReadonlyMap<string, string>): ShownCluster => ({
  ...cluster,
  lastConnected: heard.get(cluster.id) ?? cluster.lastConnected
})

const parseBackendQuery = parse(querySchema({}, {}))

export interface ContainerClusterQuery extends Schema.Schema.Type<typeof containerClusters.query> {}
export interface CreatedCluster extends ShownCluster, ClusterToken {}

/** Kubernetes and OpenShift clusters. What is in one comes from its own reports. */
export class ContainerClusters extends Effect.Service<ContainerClusters>()("firebreak/ContainerClusters", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const presence = yield* Presence
    const stored = crud(store, containerClusters)

    const withLastReport = (cluster: ShownCluster): Effect.Effect<ShownCluster, StorageError> =>
      Effect.map(presence.read(reportSpace, [cluster.id]), (heard) => asLastHeard(cluster, heard))

    return {
      /** Lists the clusters that pass the query's filters. */
      list: (orgId: OrgId, query?: ContainerClusterQuery): Read<Page<ShownCluster>, Refusal> =>
        Effect.gen(function* () {
          const page = yield* stored.list(orgId, query)
          const ids = page.items.map(({ id }) => id)
          const heard = yield* presence.read(reportSpace, ids)
          return mapPage(page, (cluster) => asLastHeard(cluster, heard))
        }),

      /** Gives one cluster, with the time of its last report. */
      get: (orgId: OrgId, id: ClusterId): Read<ShownCluster, Refusal> =>
        Effect.flatMap(stored.get(orgId, id), withLastReport),

      /**
       * Creates a cluster with the token by which it reports. Only the token's hash is stored, so this is the one time
       * that the token is shown.
       */
      create: (orgId: OrgId, input: ContainerClusterInput): Write<CreatedCluster, Refusal> =>
        store.write(orgId, containerClusters.operation("create"), (tx) =>
          Either.gen(function* () {
            const cluster = yield* containerClusters.create(tx, input)
            yield* containerProfiles.create(tx, { cluster: cluster.id, name: "Default Profile" })
            return { ...containerClusters.show(tx, cluster), containerClusterToken: issueToken(tx, cluster.id) }
          })
        ),

      /** Changes the fields of a cluster that the patch gives. */
      update: (
        orgId: OrgId,
        id: ClusterId,
        patch: Patch<ContainerClusterInput>,
        conditions?: Conditions
      ): Write<ShownCluster, Refusal> =>
        // The change is stored by now, so a failed read must not pass for a failed write.
        Effect.flatMap(stored.update(orgId, id, patch, conditions), (cluster) =>
          Effect.orElseSucceed(withLastReport(cluster), () => cluster)
        ),

      /** Deletes a cluster. Its profiles, container workloads and service backends go with it. */
      delete: (orgId: OrgId, id: ClusterId, conditions?: Conditions): Write<void, Refusal> =>
        Effect.zipLeft(
          stored.delete(orgId, id, conditions),
          Effect.ignore(presence.write(reportSpace, new Map([[id, null]])))
        ),

      /** Makes a new token and voids the old one. */
      replaceToken: (orgId: OrgId, id: ClusterId): Write<ClusterToken, Refusal> =>
        store.write(orgId, containerClusters.operation("replace_token"), (tx) =>
          Either.map(containerClusters.findWritable(tx, id), (cluster) => {
            tx.audit(changeOf(containerClusterKind.name, [cluster, cluster]))
            return { containerClusterToken: issueToken(tx, id) }
          })
        ),

      /** Lists the Kubernetes services that a cluster has reported. */
      serviceBackends: (orgId: OrgId, id: ClusterId, input: Limit = {}): Read<Page<ShownBackend>, Refusal> =>
        Effect.flatMap(store.read(orgId, ["containers", "read"]), ({ view }) =>
          Either.zipWith(view.require(containerClusterKind, id), parseBackendQuery(input), (cluster, query) =>
            mapPage(pageOf(ownedBy(view, serviceBackendKind, id), {}, query, view), (backend) => {
              const name = `${backend.name}-${cluster.name}-${backend.namespace}`
              const service = view.table(virtualServiceKind).first(claimKey(["name", name]))
              return { ...backend, virtualService: service === undefined ? null : { id: service.id, name } }
            })
          )
        )
    }
  })
}) {}
