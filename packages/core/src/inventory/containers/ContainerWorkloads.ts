import { Effect, Either, Schema } from "effect"
import type { Refusal } from "../../base/errors.js"
import { list } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { ContainerClusterId } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import {
  containerClusterKind,
  ContainerProfileId,
  type ContainerWorkload,
  type ContainerWorkloadId,
  containerWorkloadKind
} from "../../records/containers.js"
import { type Label, labelsOf } from "../../records/labels.js"
import { EnforcementMode, VisibilityLevel } from "../../records/workloads.js"
import { forbidden } from "../../store/access/Access.js"
import type { Reach } from "../../store/access/Reach.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import { containsAddress } from "../../store/resources/address-filter.js"
import { equals, labelled, named, refersTo, where } from "../../store/resources/filters.js"
import { mapPage, type Page, pageOf, querySchema } from "../../store/resources/listing.js"

type Pod = ContainerWorkload

export interface ShownContainerWorkload extends ContainerWorkload {
  readonly labelRecords: ReadonlyArray<Label>
  readonly clusterName: string
  /** Whether its cluster still reports. Policy takes no notice of this. */
  readonly online: boolean
}

const isOnline = (pod: Pod, view: View): boolean => view.table(containerClusterKind).get(pod.cluster)?.online ?? false

const filters = {
  name: named((pod: Pod) => pod.name),
  namespace: named((pod: Pod) => pod.namespace),
  node: named((pod: Pod) => pod.node),
  ipAddress: containsAddress((pod: Pod) => pod.addresses.map(({ address }) => address)),
  labels: labelled((pod: Pod) => [pod.labels]),
  containerClusters: where(list(ContainerClusterId, { max: 1000 }), (pod: Pod, ids) => ids.includes(pod.cluster)),
  containerWorkloadProfile: refersTo(ContainerProfileId, (pod: Pod) => [pod.profile]),
  managed: equals(Schema.Boolean, (pod: Pod) => pod.managed),
  online: equals(Schema.Boolean, isOnline),
  enforcementMode: equals(EnforcementMode, (pod: Pod) => pod.enforcementMode),
  visibilityLevel: equals(VisibilityLevel, (pod: Pod) => pod.visibilityLevel)
}

export const containerWorkloadQuery = querySchema(filters, {})
const parseQuery = parse(containerWorkloadQuery)

const show = (view: View, pod: Pod): ShownContainerWorkload => ({
  ...pod,
  labelRecords: labelsOf(view, pod.labels),
  clusterName: view.table(containerClusterKind).get(pod.cluster)?.name ?? "",
  online: isOnline(pod, view)
})

const permission = ["workloads", "read"] as const

export interface ContainerWorkloadQuery extends Schema.Schema.Type<typeof containerWorkloadQuery> {}

/** The pods that clusters have reported. A caller sees them as it sees workloads, by their labels. */
export class ContainerWorkloads extends Effect.Service<ContainerWorkloads>()("firebreak/ContainerWorkloads", {
  effect: Effect.map(Store, (store) => {
    const read = (orgId: OrgId): Read<{ readonly view: View; readonly reach: Reach }> =>
      Effect.flatMap(store.read(orgId, permission), ({ view, access }) =>
        Either.map(access.require(permission), (reach) => ({ view, reach }))
      )

    return {
      /** Lists the pods that pass the query's filters. */
      list: (orgId: OrgId, input: ContainerWorkloadQuery = {}): Read<Page<ShownContainerWorkload>, Refusal> =>
        Effect.zipWith(read(orgId), parseQuery(input), ({ view, reach }, query) => {
          const pods = view.table(containerWorkloadKind).allLive()
          const visible = pods.filter(({ labels }) => reach.coversLabels(labels))
          return mapPage(pageOf(visible, filters, query, view), (pod) => show(view, pod))
        }),

      /** Gives one pod that a cluster has reported. */
      get: (orgId: OrgId, id: ContainerWorkloadId): Read<ShownContainerWorkload> =>
        Effect.flatMap(read(orgId), ({ view, reach }) =>
          Either.flatMap(view.require(containerWorkloadKind, id), (pod) =>
            reach.coversLabels(pod.labels) ? Either.right(show(view, pod)) : forbidden(permission)
          )
        )
    }
  })
}) {}
