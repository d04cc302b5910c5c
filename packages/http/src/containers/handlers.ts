import { ClusterProtocol, ContainerClusters, ContainerWorkloads, type ShownContainerWorkload } from "@firebreak/core"
import { mapPage } from "@firebreak/core/internal"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { clusterProtocolApi, containerClustersApi, type ContainerWorkloadRecord, containerWorkloadsApi } from "./api.js"

type ShownCluster = Effect.Effect.Success<ReturnType<ContainerClusters["get"]>>

const presentCluster = (cluster: ShownCluster) => ({
  ...presented(cluster),
  errors: cluster.errors.map((error) => ({ ...error, auditEvent: { href: error.auditEvent } }))
})

export const containerClusters = implement("container_clusters", containerClustersApi, {
  ...resourceHandlers(ContainerClusters, presentCluster),
  replaceToken: ({ orgId, params }) =>
    Effect.flatMap(ContainerClusters, ({ replaceToken }) => replaceToken(orgId, params.id)),
  serviceBackends: ({ orgId, params, query }) =>
    Effect.flatMap(ContainerClusters, ({ serviceBackends }) => serviceBackends(orgId, params.id, query)).pipe(
      Effect.map((page) =>
        mapPage(page, (backend) => {
          const service = backend.virtualService && { ...backend.virtualService, href: backend.virtualService.id }
          return { ...backend, virtualService: service, virtualServices: service }
        })
      )
    )
})

const presentPod = (pod: ShownContainerWorkload): typeof ContainerWorkloadRecord.Type => ({
  ...pod,
  href: pod.id,
  containerCluster: { href: pod.cluster, name: pod.clusterName },
  containerWorkloadProfile: { href: { kind: "container_workload_profile", id: pod.profile, parent: pod.cluster } },
  labels: pod.labelRecords,
  interfaces: pod.addresses.map(({ address }) => ({ name: "eth0", address }))
})

export const containerWorkloads = implement("container_workloads", containerWorkloadsApi, {
  list: ({ orgId, query }) =>
    Effect.flatMap(ContainerWorkloads, ({ list }) => list(orgId, query)).pipe(
      Effect.map((page) => mapPage(page, presentPod))
    ),
  get: ({ orgId, params }) =>
    Effect.flatMap(ContainerWorkloads, ({ get }) => get(orgId, params.id)).pipe(Effect.map(presentPod))
})

export const clusterProtocol = implement("cluster_protocol", clusterProtocolApi, {
  report: ({ body }) => Effect.flatMap(ClusterProtocol, ({ report }) => report(body))
})
