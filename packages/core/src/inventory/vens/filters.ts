import { Schema } from "effect"
import { list, Name, Timestamp } from "../../base/schema/fields.js"
import { ActivationType, ContainerClusterId, VenStatus, VenType } from "../../records/agents.js"
import type { View } from "../../records/catalog/View.js"
import { containsAddress } from "../../store/resources/address-filter.js"
import { contains, equals, type Filter, FilterText, labelled, named, where } from "../../store/resources/filters.js"
import { policyHealthOf } from "../agents/lifecycle.js"
import { ownHeartbeatMillisOf } from "../agents/live.js"
import { conditionsOf, isUpgrading, type Ven } from "./model.js"

/** A VEN at the moment of a query. */
export interface VenAt extends Ven {
  readonly nowMillis: number
}

/** The fields that can be searched for a part of their text, and whose values can be listed. */
export const facetFields = {
  name: ({ agent }: Ven) => agent.name,
  hostname: ({ workload }: Ven) => workload.hostname,
  description: ({ agent }: Ven) => agent.description,
  ip_address: ({ workload }: Ven) => [...workload.interfaces.map(({ address }) => address), workload.publicIp],
  os_id: ({ workload }: Ven) => workload.osId,
  status: ({ status }: Ven) => status,
  version: ({ agent }: Ven) => agent.version,
  container_cluster_id: ({ agent }: Ven) => agent.containerCluster
}

const numbersIn = (version: string): Array<number> => version.match(/\d+/g)?.map(Number) ?? []

/** Compares only as many numbers as the bound has, so that `23.5` is both a lower and an upper bound of `23.5.2-10`. */
const against = (version: string, bound: string): number => {
  const own = numbersIn(version)
  return (
    numbersIn(bound)
      .map((number, index) => (own[index] ?? 0) - number)
      .find((difference) => difference !== 0) ?? 0
  )
}

const VersionBound = Name.pipe(Schema.pattern(/^\d/, { description: "a version, such as 23.5.0" }))

type Moment = (ven: Ven, view: View) => number

const heartbeat: Moment = ({ agent }, view) => ownHeartbeatMillisOf(view, agent)
const goodbye: Moment = ({ agent }) => Date.parse(agent.lastGoodbyeAt ?? "")

const from = (moment: Moment): Filter<Ven, string> =>
  where(Timestamp, (ven: Ven, time, view) => moment(ven, view) >= Date.parse(time))
const to = (moment: Moment): Filter<Ven, string> =>
  where(Timestamp, (ven: Ven, time, view) => moment(ven, view) <= Date.parse(time))

const healths = {
  healthy: ["active", "suspended"],
  unhealthy: ["warning", "error"],
  warning: ["warning"],
  error: ["error"]
}

/** Clients tell two kinds of certificate apart. Only one that an authority has signed can pair. */
const AskedActivationType = Schema.Literal(
  ...ActivationType.literals,
  "ca_signed_certificate",
  "self_signed_certificate"
)

export const venFilters = {
  name: named(facetFields.name),
  hostname: named(facetFields.hostname),
  description: contains(facetFields.description),
  ipAddress: containsAddress(facetFields.ip_address),
  osId: contains(facetFields.os_id),
  os: contains(({ workload }: Ven) => [workload.osId, workload.osDetail]),
  version: contains(facetFields.version),
  versionFrom: where(VersionBound, ({ agent }: Ven, bound) => against(agent.version, bound) >= 0),
  versionTo: where(VersionBound, ({ agent }: Ven, bound) => against(agent.version, bound) <= 0),
  /** Uninstalled VENs are listed only when this or `includeDeleted` asks for them. */
  status: equals(VenStatus, facetFields.status),
  activationType: where(
    AskedActivationType,
    ({ agent }: Ven, asked) => agent.activationType === (asked === "ca_signed_certificate" ? "certificate" : asked)
  ),
  venType: equals(VenType, ({ agent }: Ven) => agent.venType),
  activePceFqdn: equals(FilterText, ({ agent }: Ven) => agent.activePceFqdn),
  targetPceFqdn: equals(FilterText, ({ agent }: Ven) => agent.targetPceFqdn),
  labels: labelled(({ workload }: Ven) => [workload.labels]),
  containerClusters: where(list(ContainerClusterId), ({ agent }: Ven, ids) =>
    ids.some((id) => id === agent.containerCluster)
  ),
  containerClusterId: equals(FilterText, facetFields.container_cluster_id),
  health: where(Schema.Literal("healthy", "unhealthy", "error", "warning"), ({ agent }: Ven, health) =>
    healths[health].includes(policyHealthOf(agent))
  ),
  condition: where(Name, (ven: VenAt, wanted) => conditionsOf(ven, ven.nowMillis).some(({ type }) => type === wanted)),
  /** An agent that has lost its credentials pairs again, so none is ever in recovery. */
  authenticationRecovery: equals<Ven, boolean>(Schema.Boolean, () => false),
  upgradePending: equals(Schema.Boolean, ({ agent, nowMillis }: VenAt) => isUpgrading(agent, nowMillis)),
  lastHeartbeatFrom: from(heartbeat),
  lastHeartbeatTo: to(heartbeat),
  lastGoodbyeFrom: from(goodbye),
  lastGoodbyeTo: to(goodbye),
  disconnectedBefore: where(
    Timestamp,
    (ven: Ven, time, view) =>
      (ven.agent.absence !== null || !ven.workload.online) && heartbeat(ven, view) < Date.parse(time)
  )
}
