import { assertions } from "../assertions/Assertions.js"
import { boundaries } from "../boundaries/Boundaries.js"
import { containerClusters } from "../containers/ContainerClusters.js"
import { containerProfiles } from "../containers/ContainerProfiles.js"
import { containerWorkloadQuery } from "../containers/ContainerWorkloads.js"
import { ipLists } from "../ip-lists/IpLists.js"
import { labelGroups } from "../label-groups/LabelGroups.js"
import { labelDimensions } from "../labels/LabelDimensions.js"
import { labels } from "../labels/Labels.js"
import { pairingProfiles } from "../pairing/PairingProfiles.js"
import { querySchema } from "../resources/listing.js"
import { allowRules, denyRules, ipTablesRules } from "../rule-sets/rule-types.js"
import { ruleSets } from "../rule-sets/RuleSets.js"
import { securityPrincipals } from "../security-principals/SecurityPrincipals.js"
import { services } from "../services/Services.js"
import { discoveredVirtualServers, virtualServers } from "../virtual-servers/VirtualServers.js"
import { serviceBindings } from "../virtual-services/ServiceBindings.js"
import { virtualServices } from "../virtual-services/VirtualServices.js"
import { workloads } from "../workloads/resource.js"

/** What each list can be asked. */
export const queries = {
  labels: labels.query,
  labelDimensions: labelDimensions.query,
  securityPrincipals: securityPrincipals.query,
  workloads: workloads.query,

  pairingProfiles: pairingProfiles.query,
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
  virtualServices: virtualServices.query,
  serviceBindings: serviceBindings.query,
  virtualServers: virtualServers.query,
  discoveredVirtualServers: discoveredVirtualServers.query,
  assertions: assertions.query,
  unfiltered: querySchema({}, {})
}
