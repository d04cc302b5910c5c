import { Schema } from "effect"
import { assertions } from "../analysis/assertions/Assertions.js"
import { containerClusters } from "../inventory/containers/ContainerClusters.js"
import { containerProfiles } from "../inventory/containers/ContainerProfiles.js"
import { containerWorkloadQuery } from "../inventory/containers/ContainerWorkloads.js"
import { labelDimensions } from "../inventory/labels/LabelDimensions.js"
import { labels } from "../inventory/labels/Labels.js"
import { pairingAuthorities } from "../inventory/pairing/credentials/PairingAuthorities.js"
import { pairingProfiles } from "../inventory/pairing/PairingProfiles.js"
import { securityPrincipals } from "../inventory/security-principals/SecurityPrincipals.js"
import { workloadsWith } from "../inventory/workloads/resource.js"
import { boundaries } from "../policy/boundaries/Boundaries.js"
import { ipLists } from "../policy/ip-lists/IpLists.js"
import { labelGroups } from "../policy/label-groups/LabelGroups.js"
import { allowRules, denyRules, ipTablesRules } from "../policy/rule-sets/rule-types.js"
import { ruleSets } from "../policy/rule-sets/RuleSets.js"
import { secureConnectGateways } from "../policy/secure-connect-gateways/SecureConnectGateways.js"
import { services } from "../policy/services/Services.js"
import { discoveredVirtualServers, virtualServers } from "../policy/virtual-servers/VirtualServers.js"
import { serviceBindings } from "../policy/virtual-services/ServiceBindings.js"
import { virtualServices } from "../policy/virtual-services/VirtualServices.js"
import { type Query, querySchema } from "../store/resources/listing.js"
import { type Paging, pagingFields } from "../store/resources/sorting.js"
import { riskFilters } from "./supplied.js"

/** What each list can be asked. */
export const queries = {
  labels: labels.query,
  labelDimensions: labelDimensions.query,
  securityPrincipals: securityPrincipals.query,
  workloads: workloadsWith(riskFilters).query,

  pairingProfiles: pairingProfiles.query,
  pairingAuthorities: pairingAuthorities.query,
  containerClusters: containerClusters.query,
  containerProfiles: containerProfiles.query,
  containerWorkloads: containerWorkloadQuery,

  services: services.query,
  ipLists: ipLists.query,
  labelGroups: labelGroups.query,
  ruleSets: ruleSets.query,
  rules: querySchema(allowRules.filters, {}),
  denyRules: querySchema(denyRules.filters, {}),
  ipTablesRules: querySchema(ipTablesRules.filters, {}),
  boundaries: boundaries.query,
  secureConnectGateways: secureConnectGateways.query,
  virtualServices: virtualServices.query,
  serviceBindings: serviceBindings.query,
  virtualServers: virtualServers.query,
  discoveredVirtualServers: discoveredVirtualServers.query,
  assertions: assertions.query,
  unfiltered: querySchema({}, {}),
  /** The list of a resource that has no filters. */
  paged: Schema.make<Query<unknown> & Paging>(querySchema({}, pagingFields({})).ast)
}
