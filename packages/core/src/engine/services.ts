import { Effect, Layer, type Scope } from "effect"
import { type CurrentCaller, onBehalfOf, systemCaller } from "../access/Caller.js"
import { Assertions } from "../assertions/Assertions.js"
import { watchAssertions } from "../assertions/watch.js"
import { BlastRadius } from "../blast-radius/BlastRadius.js"
import { Store } from "../catalog/Store.js"
import { Boundaries } from "../boundaries/Boundaries.js"
import { Decisions } from "../decisions/Decisions.js"
import { Firewall } from "../firewall-settings/Firewall.js"
import { IpLists } from "../ip-lists/IpLists.js"
import { LabelGroups } from "../label-groups/LabelGroups.js"
import { LabelDimensions } from "../labels/LabelDimensions.js"
import { Labels } from "../labels/Labels.js"
import { Orgs } from "../orgs/Orgs.js"
import { Previews } from "../preview/Previews.js"
import { Provisioning } from "../provisioning/Provisioning.js"
import { RuleSearch } from "../rule-search/RuleSearch.js"
import { DenyRules, IpTablesRules, Rules } from "../rule-sets/Rules.js"
import { RuleSets } from "../rule-sets/RuleSets.js"
import { SecurityPrincipals } from "../security-principals/SecurityPrincipals.js"
import { Services } from "../services/Services.js"
import { Settings } from "../settings/Settings.js"
import type { Storage } from "../storage/Storage.js"
import { accessBackground, accessServices } from "../wiring/access.services.js"
import { loginBackground, loginServices } from "../wiring/login.services.js"
import { agentsBackground, agentsServices } from "../wiring/agents.services.js"
import { containersBackground, containersServices } from "../wiring/containers.services.js"
import { trafficBackground, trafficServices } from "../wiring/traffic.services.js"
import { eventsBackground, eventsServices } from "../wiring/events.services.js"
import { reportsBackground, reportsServices } from "../wiring/reports.services.js"
import { DiscoveredVirtualServers, VirtualServers } from "../virtual-servers/VirtualServers.js"
import { ServiceBindings } from "../virtual-services/ServiceBindings.js"
import { VirtualServices } from "../virtual-services/VirtualServices.js"
import { Workloads } from "../workloads/Workloads.js"

/** Every service, under the name that it has in the Promise API. */
export const services = {
  orgs: Orgs,
  settings: Settings,

  ...accessServices,
  ...loginServices,
  ...agentsServices,
  ...containersServices,
  ...trafficServices,
  ...eventsServices,
  ...reportsServices,

  labels: Labels,
  labelDimensions: LabelDimensions,
  securityPrincipals: SecurityPrincipals,
  workloads: Workloads,

  services: Services,
  ipLists: IpLists,
  labelGroups: LabelGroups,
  ruleSets: RuleSets,
  rules: Rules,
  denyRules: DenyRules,
  ipTablesRules: IpTablesRules,
  boundaries: Boundaries,
  virtualServices: VirtualServices,
  serviceBindings: ServiceBindings,
  virtualServers: VirtualServers,
  discoveredVirtualServers: DiscoveredVirtualServers,
  firewall: Firewall,
  provisioning: Provisioning,
  ruleSearch: RuleSearch,
  decisions: Decisions,

  previews: Previews,
  assertions: Assertions,
  blastRadius: BlastRadius
}

export type ServiceMap = { readonly [K in keyof typeof services]: InstanceType<(typeof services)[K]> }

/** Any of the engine's services, or the read model that they and the background work share. */
export type EngineServices = ServiceMap[keyof ServiceMap] | Store

const layers: ReadonlyArray<Layer.Layer<never, never, Storage>> = Object.values(services).map(
  (service) => service.Default
)

/** All the services over one read model. Provide a storage layer, and call `Orgs.bootstrap` once before other work. */
// Merging a list loses its outputs from the type, and `EngineServices` is derived from the same list.
export const engineLayer = Layer.mergeAll(Store.Default, ...layers) as Layer.Layer<EngineServices, never, Storage>

const background: ReadonlyArray<Effect.Effect<void, never, EngineServices | Storage | CurrentCaller | Scope.Scope>> = [
  accessBackground,
  loginBackground,
  agentsBackground,
  containersBackground,
  trafficBackground,
  eventsBackground,
  reportsBackground,
  watchAssertions
]

/** The engine's timers and job runners. Each piece of work runs on one of the servers that share the storage. */
export const backgroundLayer: Layer.Layer<never, never, EngineServices | Storage> = Layer.scopedDiscard(
  onBehalfOf(systemCaller)(Effect.all(background))
)
