import { Either } from "effect"
import { Forbidden } from "../../base/errors.js"
import { sameData } from "../../base/runtime/sameData.js"
import { invalid } from "../../base/schema/parse.js"
import { coexistenceOf, isInScopes, updateModeOf } from "../../evaluator/firewall-scopes.js"
import type { View } from "../../records/catalog/View.js"
import { type ClusterId, containerClusterKind } from "../../records/containers.js"
import { firewallSettingsKind } from "../../records/firewall-settings.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { labelKind, labelsOf } from "../../records/labels.js"
import { networkKind } from "../../records/orgs.js"
import { withAddresses } from "../../records/workload-addresses.js"
import {
  hasOverlongPrefix,
  withTrialEnded,
  type Workload,
  WorkloadId,
  WorkloadInput,
  workloadKind
} from "../../records/workloads.js"
import { forbidden } from "../../store/access/Access.js"
import { Resource } from "../../store/resources/Resource.js"
import { manage, refusal } from "../agents/lifecycle.js"
import { unreported } from "../agents/live.js"
import { checkOnePerKey } from "../labels/rules.js"
import { RiskFilters, workloadFilters } from "./filters.js"
import { shownQuarantine } from "./quarantine.js"

const clusterOf = (view: View, { agent }: Workload): { readonly id: ClusterId; readonly name: string } | null => {
  const cluster = agent?.containerCluster ? view.table(containerClusterKind).get(agent.containerCluster) : undefined
  return cluster ? { id: cluster.id, name: cluster.name } : null
}

const toQuarantine = ["quarantine", "write"] as const
const toPair = ["pairing", "write"] as const

const credentialNames = ["distinguishedName", "servicePrincipalName"] as const

/** Such a name lets a host in as the workload. It could be any host's, so no scope is enough to give one. */
const namesAnotherHost = (next: Workload, previous: Workload | undefined): boolean =>
  credentialNames.some((name) => next[name] && next[name] !== previous?.[name])

export const workloads = new Resource({
  kind: workloadKind,
  capability: "workloads",
  input: WorkloadInput,
  id: (tx) => WorkloadId.make(tx.uuid()),
  hidden: ["addresses", "quarantine", "pendingRevert"],
  // Clients send back whole records that they fetched earlier, so what the agent reports is kept rather than refused.
  adjust: (patch, { agent, hostname, osId, osDetail, online }) =>
    agent === null ? patch : { ...patch, hostname, osId, osDetail, online },
  build: (fields, { tx, stored, previous }) => {
    if (!fields.name && !fields.hostname) return invalid([], "needs a `name` or a `hostname` that is not empty")
    const overlong = fields.interfaces.findIndex(hasOverlongPrefix)
    if (overlong >= 0) return invalid(["interfaces", overlong, "cidrBlock"], "must be at most 32 for an IPv4 address")
    const next = withAddresses({ agent: null, ...previous, ...fields, ...stored }, previous)
    // Every host of the org blocks a quarantined workload's addresses, so a change of them reaches beyond any scope.
    const movesQuarantine = previous?.quarantine !== undefined && !sameData(previous.addresses, next.addresses)
    if (movesQuarantine && tx.access.reach(toQuarantine) === null) return forbidden(toQuarantine)
    if (namesAnotherHost(next, previous) && !tx.access.reach(toPair)?.unlimited)
      return Either.left(new Forbidden({ permission: "pairing.write for the whole org" }))
    return Either.map(checkOnePerKey(tx.view, fields.labels), () => withTrialEnded(next, previous))
  },
  scopedBy: (workload) => workload.labels,
  filters: workloadFilters,
  details: (workload, { view }) => ({
    containerCluster: clusterOf(view, workload),
    labelRecords: labelsOf(view, workload.labels),
    network: view.table(networkKind).last(),
    updateMode: updateModeOf(view, workload.labels),
    rejectsBlockedConnections: isInScopes(view, "blockedConnectionRejectScopes", workload.labels),
    containersInheritHostPolicy: isInScopes(view, "containersInheritHostPolicyScopes", workload.labels),
    firewallCoexistence: coexistenceOf(view, workload),
    quarantine: shownQuarantine(workload),
    ...unreported
  }),
  detailsFrom: [labelKind, networkKind, containerClusterKind, firewallSettingsKind.active, labelGroupKind.active],
  onDelete: (workload) =>
    workload.quarantine === undefined
      ? Either.map(manage(workload, "delete"), () => undefined)
      : Either.left(refusal(workload, "workload_quarantined"))
})

/** The same resource with all the filters that its list takes. */
export const workloadsWith = (riskFilters: RiskFilters["Type"]) =>
  new Resource({ ...workloads.definition, filters: { ...workloadFilters, ...riskFilters } })
