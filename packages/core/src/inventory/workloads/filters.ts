import { Context, Schema } from "effect"
import { list, Timestamp } from "../../base/schema/fields.js"
import { updateModeOf } from "../../evaluator/firewall-scopes.js"
import { type Agent, ContainerClusterId, PolicyHealth, SyncState, VenType } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { Exposure } from "../../records/services.js"
import {
  EnforcementMode,
  externalReferenceIndex,
  managedIndex,
  quarantinedIndex,
  VisibilityLevel,
  type Workload,
  WorkloadId
} from "../../records/workloads.js"
import { containsAddress } from "../../store/resources/address-filter.js"
import {
  contains,
  describedFilters,
  externalDataFilters,
  fieldEquals,
  type Filter,
  FilterText,
  labelled,
  named,
  rarestLabelKey,
  where
} from "../../store/resources/filters.js"
import { policyHealthOf } from "../agents/lifecycle.js"
import { ownHeartbeatMillisOf, syncStateOf } from "../agents/live.js"
import { isManaged } from "../agents/transitions.js"

const field = <V>(schema: Schema.Schema<V>, get: (workload: Workload) => V): Filter<Workload, V> =>
  fieldEquals(schema, get)

/** A filter on the agent's state, which no unmanaged workload passes. */
const agentWhere = <V>(
  schema: Schema.Schema<V>,
  test: (agent: Agent, value: V, view: View) => boolean
): Filter<Workload, V> => ({
  ...where(schema, ({ agent }: Workload, value, view) => agent !== null && test(agent, value, view)),
  indexKey: () => managedIndex
})

export const workloadFilters = {
  ...describedFilters,
  externalDataSet: externalDataFilters.externalDataSet,
  externalDataReference: {
    ...externalDataFilters.externalDataReference,
    indexKey: externalReferenceIndex
  },
  hostname: named((workload: Workload) => workload.hostname),
  osId: contains((workload: Workload) => workload.osId),
  ipAddress: containsAddress(({ interfaces, publicIp }: Workload) => [
    ...interfaces.map(({ address }) => address),
    publicIp
  ]),
  labels: { ...labelled((workload: Workload) => [workload.labels]), indexKey: rarestLabelKey },
  managed: {
    ...field(Schema.Boolean, ({ agent }) => agent !== null),
    indexKey: (isAsked: boolean) => (isAsked ? managedIndex : undefined)
  },
  quarantined: {
    ...field(Schema.Boolean, ({ quarantine }) => quarantine !== undefined),
    indexKey: (isAsked: boolean) => (isAsked ? quarantinedIndex : undefined)
  },
  online: field(Schema.Boolean, ({ online }) => online),
  softDeleted: field(Schema.Boolean, ({ deletedAt }) => deletedAt !== null),
  logTraffic: field(Schema.Boolean, ({ logTraffic }) => logTraffic),
  visibilityLevel: field(VisibilityLevel, ({ visibilityLevel }) => visibilityLevel),
  enforcementMode: field(EnforcementMode, ({ enforcementMode }) => enforcementMode),
  enforcementModes: {
    ...where(list(EnforcementMode), ({ enforcementMode }: Workload, modes) => modes.includes(enforcementMode)),
    readsRecordOnly: true as const
  },
  /** A workload and its agent share one id. */
  ven: where(WorkloadId, (workload: Workload, id) => workload.agent !== null && workload.id === id),
  venType: agentWhere(VenType, (agent, type) => agent.venType === type),
  activePceFqdn: agentWhere(FilterText, (agent, fqdn) => agent.activePceFqdn === fqdn),
  containerClusters: agentWhere(list(ContainerClusterId), (agent, ids) =>
    ids.some((id) => id === agent.containerCluster)
  ),
  lastHeartbeatFrom: agentWhere(
    Timestamp,
    (agent, time, view) => ownHeartbeatMillisOf(view, agent) >= Date.parse(time)
  ),
  lastHeartbeatTo: agentWhere(Timestamp, (agent, time, view) => ownHeartbeatMillisOf(view, agent) <= Date.parse(time)),
  policyHealth: agentWhere(PolicyHealth, (agent, health) => policyHealthOf(agent) === health),
  syncState: where(
    SyncState,
    (workload: Workload, state, view) => isManaged(workload) && syncStateOf(view, workload) === state
  ),
  updateMode: where(
    Schema.Literal("static", "adaptive"),
    (workload: Workload, mode, view) => workload.agent !== null && updateModeOf(view, workload.labels) === mode
  )
}

/** The filters on a workload's risk. The engine supplies them, because scores are worked out in analysis. */
export class RiskFilters extends Context.Tag("firebreak/RiskFilters")<
  RiskFilters,
  Readonly<
    Record<"minExposureScore" | "maxExposureScore", Filter<Workload, number>> &
      Record<"exposureSeverity", Filter<Workload, Exposure>>
  >
>() {}
