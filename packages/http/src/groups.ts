import { analysis, assertions } from "./analysis/handlers.js"
import { boundaries } from "./boundaries/handlers.js"
import { decisions } from "./decisions/handlers.js"
import { firewallSettings } from "./firewall-settings/handlers.js"
import { health } from "./health/handlers.js"
import { ipLists } from "./ip-lists/handlers.js"
import { labelGroups } from "./label-groups/handlers.js"
import { labelDimensions, labels } from "./labels/handlers.js"
import type { Group } from "./operations/Group.js"
import { provisioning } from "./provisioning/handlers.js"
import { ruleSearch } from "./rule-search/handlers.js"
import { denyRules, ipTablesRules, rules, ruleSets } from "./rule-sets/handlers.js"
import { securityPrincipals } from "./security-principals/handlers.js"
import { services } from "./services/handlers.js"
import { settings } from "./settings/handlers.js"
import { system } from "./system/handlers.js"
import { discoveredVirtualServers, virtualServers } from "./virtual-servers/handlers.js"
import { serviceBindings, virtualServices } from "./virtual-services/handlers.js"
import { accessGroups } from "./wiring/access.js"
import { loginGroups } from "./wiring/login.js"
import { agentsGroups } from "./wiring/agents.js"
import { containersGroups } from "./wiring/containers.js"
import { trafficGroups } from "./wiring/traffic.js"
import { eventsGroups } from "./wiring/events.js"
import { reportsGroups } from "./wiring/reports.js"
import { interfaces, workloads } from "./workloads/handlers.js"

/** Every route, in the order of the OpenAPI document. */
export const groups: ReadonlyArray<Group> = [
  labels,
  labelDimensions,
  workloads,
  interfaces,
  securityPrincipals,

  services,
  ipLists,
  labelGroups,
  ruleSets,
  rules,
  denyRules,
  ipTablesRules,
  boundaries,
  virtualServices,
  serviceBindings,
  virtualServers,
  discoveredVirtualServers,
  firewallSettings,
  provisioning,
  decisions,
  ruleSearch,
  analysis,
  assertions,

  ...accessGroups,
  ...loginGroups,
  ...agentsGroups,
  ...containersGroups,
  ...trafficGroups,
  ...eventsGroups,
  ...reportsGroups,

  settings,
  health,
  system
]
