import { agentProtocol } from "./agent-protocol/handlers.js"
import { acceptances, analysis, assertions } from "./analysis/handlers.js"
import { apiKeys, serviceAccounts } from "./api-keys/handlers.js"
import { authority } from "./authority/handlers.js"
import { boundaries } from "./boundaries/handlers.js"
import { changes } from "./changes/handlers.js"
import { session } from "./console/session.js"
import { policyFiles } from "./policy-files/handlers.js"
import { clusterProtocol, containerClusters, containerWorkloads } from "./containers/handlers.js"
import { containerProfiles } from "./containers/profiles.js"
import { decisions } from "./decisions/handlers.js"
import { events, syslogDestinations } from "./events/handlers.js"
import { authenticationSettings, ldapConfigs, radiusConfigs, samlConfigs } from "./external-login/handlers.js"
import { firewallSettings } from "./firewall-settings/handlers.js"
import { health } from "./health/handlers.js"
import { ipLists } from "./ip-lists/handlers.js"
import { jobs } from "./jobs/handlers.js"
import { labelGroups } from "./label-groups/handlers.js"
import { labelDimensions, labels } from "./labels/handlers.js"
import { trafficMap } from "./map/handlers.js"
import { metrics } from "./metrics/handlers.js"
import type { Group } from "./operations/Group.js"
import { orgSettings } from "./org-settings/handlers.js"
import { pairingAuthorities } from "./pairing/authorities.js"
import { pairingProfiles } from "./pairing/handlers.js"
import { accessRestrictions, permissions, principals, roles } from "./permissions/handlers.js"
import { policyView } from "./policy-view/handlers.js"
import { provisioning } from "./provisioning/handlers.js"
import { quarantine } from "./quarantine/handlers.js"
import { appGroups } from "./ransomware/app-groups.js"
import { ransomware } from "./ransomware/handlers.js"
import { references } from "./references/handlers.js"
import { enforcement, pairingKeys, rollout } from "./rollout/handlers.js"
import { ruleSearch } from "./rule-search/handlers.js"
import { denyRules, ipTablesRules, rules, ruleSets } from "./rule-sets/handlers.js"
import { saml } from "./saml/handlers.js"
import { secureConnect, secureConnectGateways } from "./secure-connect/handlers.js"
import { securityPrincipals } from "./security-principals/handlers.js"
import { services } from "./services/handlers.js"
import { settings } from "./settings/handlers.js"
import { suggestions } from "./suggestions/handlers.js"
import { system } from "./system/handlers.js"
import { trafficCollector } from "./traffic/collector.js"
import { traffic } from "./traffic/handlers.js"
import { flowImports } from "./traffic/imports.js"
import { trafficQueries } from "./traffic/queries.handlers.js"
import { login, passwordPolicy, users } from "./users/handlers.js"
import { agents, vens } from "./vens/handlers.js"
import { discoveredVirtualServers, virtualServers } from "./virtual-servers/handlers.js"
import { serviceBindings, virtualServices } from "./virtual-services/handlers.js"
import { vulnerabilities, vulnerabilityReports } from "./vulnerabilities/handlers.js"
import { workloadSheets } from "./workload-sheets/handlers.js"
import { interfaces, workloads } from "./workloads/handlers.js"
import { managedWorkloads } from "./workloads/managed.js"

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
  secureConnectGateways,
  secureConnect,
  firewallSettings,
  references,
  provisioning,
  changes,
  policyFiles,
  decisions,
  policyView,
  ruleSearch,
  analysis,
  assertions,
  acceptances,
  trafficMap,
  suggestions,

  login,
  session,
  users,
  apiKeys,
  serviceAccounts,
  roles,
  principals,
  permissions,
  accessRestrictions,
  passwordPolicy,

  authenticationSettings,
  ldapConfigs,
  radiusConfigs,
  samlConfigs,
  saml,

  pairingProfiles,
  pairingAuthorities,
  agentProtocol,
  authority,
  vens,
  agents,
  managedWorkloads,
  quarantine,
  enforcement,
  pairingKeys,
  rollout,
  workloadSheets,

  containerClusters,
  containerProfiles,
  containerWorkloads,
  clusterProtocol,

  traffic,
  ...trafficQueries,
  flowImports,
  trafficCollector,
  jobs,

  events,
  syslogDestinations,
  metrics,

  orgSettings,
  ransomware,
  appGroups,
  vulnerabilities,
  vulnerabilityReports,

  settings,
  health,
  system
]
