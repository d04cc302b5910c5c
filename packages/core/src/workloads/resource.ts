import { Either } from "effect"
import { manage } from "../agents/lifecycle.js"
import { unreported } from "../agents/live.js"
import type { View } from "../catalog/View.js"
import { type ClusterId, containerClusterKind } from "../containers/model.js"
import { firewallSettingsKind } from "../firewall-settings/model.js"
import { coexistenceOf, isInScopes, updateModeOf } from "../firewall-settings/scopes.js"
import { labelGroupKind } from "../label-groups/model.js"
import { labelKind } from "../labels/model.js"
import { checkOnePerKey, labelsOf } from "../labels/rules.js"
import { networkKind } from "../orgs/model.js"
import { Resource } from "../resources/Resource.js"
import { invalid } from "../schema/parse.js"
import { exposureFilters } from "../vulnerabilities/filters.js"
import { withAddresses } from "./addresses.js"
import { workloadFilters } from "./filters.js"
import { hasOverlongPrefix, type Workload, WorkloadId, WorkloadInput, workloadKind } from "./model.js"

const clusterOf = (view: View, { agent }: Workload): { readonly id: ClusterId; readonly name: string } | null => {
  const cluster = agent?.containerCluster ? view.table(containerClusterKind).get(agent.containerCluster) : undefined
  return cluster ? { id: cluster.id, name: cluster.name } : null
}

export const workloads = new Resource({
  kind: workloadKind,
  capability: "workloads",
  input: WorkloadInput,
  id: (tx) => WorkloadId.make(tx.uuid()),
  hidden: ["addresses"],
  // Clients send back whole records that they fetched earlier, so what the agent reports is kept rather than refused.
  adjust: (patch, { agent, hostname, osId, osDetail, online }) =>
    agent === null ? patch : { ...patch, hostname, osId, osDetail, online },
  build: (fields, { tx, stored, previous }) => {
    if (!fields.name && !fields.hostname) return invalid([], "needs a `name` or a `hostname` that is not empty")
    const overlong = fields.interfaces.findIndex(hasOverlongPrefix)
    if (overlong >= 0) return invalid(["interfaces", overlong, "cidrBlock"], "must be at most 32 for an IPv4 address")
    return Either.map(checkOnePerKey(tx.view, fields.labels), () =>
      withAddresses({ agent: null, ...previous, ...fields, ...stored }, previous)
    )
  },
  within: (workload, reach) => reach.coversLabels(workload.labels),
  filters: { ...workloadFilters, ...exposureFilters },
  details: (workload, { view }) => ({
    containerCluster: clusterOf(view, workload),
    labelRecords: labelsOf(view, workload.labels),
    network: view.table(networkKind).last(),
    updateMode: updateModeOf(view, workload.labels),
    rejectsBlockedConnections: isInScopes(view, "blockedConnectionRejectScopes", workload.labels),
    containersInheritHostPolicy: isInScopes(view, "containersInheritHostPolicyScopes", workload.labels),
    firewallCoexistence: coexistenceOf(view, workload),
    ...unreported
  }),
  detailsFrom: [labelKind, networkKind, containerClusterKind, firewallSettingsKind.active, labelGroupKind.active],
  onDelete: (workload) => Either.map(manage(workload, "delete"), () => undefined)
})
