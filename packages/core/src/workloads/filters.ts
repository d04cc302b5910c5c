import { Schema } from "effect"
import { type Agent, ContainerClusterId, VenType } from "../agents/model.js"
import { updateModeOf } from "../firewall-settings/scopes.js"
import {
  contains,
  describedFilters,
  equals,
  externalDataFilters,
  type Filter,
  labelled,
  named,
  where
} from "../resources/filters.js"
import { list, LongText, Timestamp } from "../schema/fields.js"
import { EnforcementMode, externalReferenceIndex, VisibilityLevel, type Workload, WorkloadId } from "./model.js"

const field = <V>(schema: Schema.Schema<V>, get: (workload: Workload) => V): Filter<Workload, V> => equals(schema, get)

/** A filter on the agent's state, which no unmanaged workload passes. */
const agentWhere = <V>(schema: Schema.Schema<V>, test: (agent: Agent, value: V) => boolean): Filter<Workload, V> =>
  where(schema, ({ agent }: Workload, value) => agent !== null && test(agent, value))

export const workloadFilters = {
  ...describedFilters,
  externalDataSet: externalDataFilters.externalDataSet,
  externalDataReference: {
    ...externalDataFilters.externalDataReference,
    indexKey: (reference: string) => (reference === "" ? undefined : externalReferenceIndex(reference))
  },
  hostname: named((workload: Workload) => workload.hostname),
  osId: contains((workload: Workload) => workload.osId),
  ipAddress: contains(({ interfaces, publicIp }: Workload) => [...interfaces.map(({ address }) => address), publicIp]),
  labels: labelled((workload: Workload) => [workload.labels]),
  managed: field(Schema.Boolean, ({ agent }) => agent !== null),
  online: field(Schema.Boolean, ({ online }) => online),
  softDeleted: field(Schema.Boolean, ({ deletedAt }) => deletedAt !== null),
  logTraffic: field(Schema.Boolean, ({ logTraffic }) => logTraffic),
  visibilityLevel: field(VisibilityLevel, ({ visibilityLevel }) => visibilityLevel),
  enforcementMode: field(EnforcementMode, ({ enforcementMode }) => enforcementMode),
  enforcementModes: where(list(EnforcementMode), ({ enforcementMode }: Workload, modes) =>
    modes.includes(enforcementMode)
  ),
  /** A workload and its agent share one id. */
  ven: where(WorkloadId, (workload: Workload, id) => workload.agent !== null && workload.id === id),
  venType: agentWhere(VenType, (agent, type) => agent.venType === type),
  activePceFqdn: agentWhere(LongText, (agent, fqdn) => agent.activePceFqdn === fqdn),
  containerClusters: agentWhere(list(ContainerClusterId), (agent, ids) =>
    ids.some((id) => id === agent.containerCluster)
  ),
  lastHeartbeatFrom: agentWhere(Timestamp, (agent, time) => Date.parse(agent.lastHeartbeatAt) >= Date.parse(time)),
  lastHeartbeatTo: agentWhere(Timestamp, (agent, time) => Date.parse(agent.lastHeartbeatAt) <= Date.parse(time)),
  policyHealth: agentWhere(
    Schema.Literal("active", "warning", "error", "suspended"),
    (agent, health) => (agent.status === "suspended" ? "suspended" : agent.health) === health
  ),
  syncState: agentWhere(Schema.Literal("syncing", "applied", "staged"), (agent, state) => agent.syncState === state),
  updateMode: where(
    Schema.Literal("static", "adaptive"),
    (workload: Workload, mode, view) => workload.agent !== null && updateModeOf(view, workload.labels) === mode
  )
}
