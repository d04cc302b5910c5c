import { type Effect, Layer } from "effect"
import { AccessRestrictions } from "../accounts/access-restrictions/AccessRestrictions.js"
import { ApiKeys } from "../accounts/api-keys/ApiKeys.js"
import { ServiceAccounts } from "../accounts/api-keys/ServiceAccounts.js"
import { AuthenticationSettings } from "../accounts/external-login/AuthenticationSettings.js"
import { LdapConfigs } from "../accounts/external-login/ldap/LdapConfigs.js"
import { RadiusConfigs } from "../accounts/external-login/radius/RadiusConfigs.js"
import { SamlConfigs } from "../accounts/external-login/saml/SamlConfigs.js"
import { SamlLogin } from "../accounts/external-login/saml/SamlLogin.js"
import { Permissions } from "../accounts/permissions/Permissions.js"
import { Principals } from "../accounts/permissions/Principals.js"
import { Activity } from "../accounts/users/Activity.js"
import { Authentication } from "../accounts/users/Authentication.js"
import { LoginAttempts } from "../accounts/users/LoginAttempts.js"
import { Logins } from "../accounts/users/Logins.js"
import { PasswordPolicies } from "../accounts/users/PasswordPolicies.js"
import { Passwords } from "../accounts/users/Passwords.js"
import { Users } from "../accounts/users/Users.js"
import { Assertions } from "../analysis/assertions/Assertions.js"
import { BlastRadius } from "../analysis/blast-radius/BlastRadius.js"
import { Changes } from "../analysis/changes/Changes.js"
import { Decisions } from "../analysis/decisions/Decisions.js"
import { Enforcement } from "../analysis/enforcement/Enforcement.js"
import { TrafficMap } from "../analysis/map/TrafficMap.js"
import { PolicyFiles } from "../analysis/policy-files/PolicyFiles.js"
import { PolicyViews } from "../analysis/policy-view/PolicyViews.js"
import { Acceptances } from "../analysis/preview/Acceptances.js"
import { Previews } from "../analysis/preview/Previews.js"
import { Ransomware } from "../analysis/ransomware/Ransomware.js"
import { Rollout } from "../analysis/rollout/Rollout.js"
import { RuleSearch } from "../analysis/rule-search/RuleSearch.js"
import { Suggestions } from "../analysis/suggest/Suggestions.js"
import { Vulnerabilities } from "../analysis/vulnerabilities/Vulnerabilities.js"
import { VulnerabilityReports } from "../analysis/vulnerabilities/VulnerabilityReports.js"
import { WorkloadSheets } from "../analysis/workload-sheets/WorkloadSheets.js"
import type { Storage } from "../base/storage/Storage.js"
import { AgentProtocol } from "../inventory/agents/AgentProtocol.js"
import { Agents } from "../inventory/agents/Agents.js"
import { ClusterProtocol } from "../inventory/containers/ClusterProtocol.js"
import { ContainerClusters } from "../inventory/containers/ContainerClusters.js"
import { ContainerProfiles } from "../inventory/containers/ContainerProfiles.js"
import { ContainerWorkloads } from "../inventory/containers/ContainerWorkloads.js"
import { LabelDimensions } from "../inventory/labels/LabelDimensions.js"
import { Labels } from "../inventory/labels/Labels.js"
import { OrgSettings } from "../inventory/org-settings/OrgSettings.js"
import { PairingAuthorities } from "../inventory/pairing/credentials/PairingAuthorities.js"
import { PairingKeys } from "../inventory/pairing/PairingKeys.js"
import { PairingProfiles } from "../inventory/pairing/PairingProfiles.js"
import { SecurityPrincipals } from "../inventory/security-principals/SecurityPrincipals.js"
import { Settings } from "../inventory/settings/Settings.js"
import { Vens } from "../inventory/vens/Vens.js"
import { Workloads } from "../inventory/workloads/Workloads.js"
import { Events } from "../operations/events/Events.js"
import { syslogDelivery } from "../operations/events/syslog/delivery.js"
import { SyslogDestinations } from "../operations/events/syslog/SyslogDestinations.js"
import { Health } from "../operations/health/Health.js"
import { Monitor } from "../operations/health/Monitor.js"
import { Quarantines } from "../operations/quarantine/Quarantines.js"
import { Boundaries } from "../policy/boundaries/Boundaries.js"
import { Firewall } from "../policy/firewall-settings/Firewall.js"
import { IpLists } from "../policy/ip-lists/IpLists.js"
import { LabelGroups } from "../policy/label-groups/LabelGroups.js"
import { Provisioning } from "../policy/provisioning/Provisioning.js"
import { References } from "../policy/references/References.js"
import { DenyRules, IpTablesRules, Rules } from "../policy/rule-sets/Rules.js"
import { RuleSets } from "../policy/rule-sets/RuleSets.js"
import { SecureConnectGateways } from "../policy/secure-connect-gateways/SecureConnectGateways.js"
import { Services } from "../policy/services/Services.js"
import { DiscoveredVirtualServers, VirtualServers } from "../policy/virtual-servers/VirtualServers.js"
import { ServiceBindings } from "../policy/virtual-services/ServiceBindings.js"
import { VirtualServices } from "../policy/virtual-services/VirtualServices.js"
import type { CurrentCaller } from "../store/access/Caller.js"
import { Refusals } from "../store/access/Refusals.js"
import { Store } from "../store/catalog/Store.js"
import { Jobs } from "../store/jobs/Jobs.js"
import { Secrets } from "../store/secrets/Secrets.js"
import { FlowFeed } from "../traffic/FlowFeed.js"
import { Flows } from "../traffic/Flows.js"
import { FlowImports } from "../traffic/imports/FlowImports.js"
import { TrafficCollector } from "../traffic/TrafficCollector.js"
import { TrafficQueries } from "../traffic/TrafficQueries.js"
import { isolated } from "./isolation.js"
import { Orgs } from "./orgs/Orgs.js"
import { storeLayer } from "./supplied.js"

type Operation = (...args: never) => Effect.Effect<unknown, unknown, CurrentCaller>

type OperationName<Service> = { [K in keyof Service]: Service[K] extends Operation ? K : never }[keyof Service]

const offering = <Tag extends new (_: never) => unknown, Name extends OperationName<InstanceType<Tag>>>(
  tag: Tag,
  ...operations: ReadonlyArray<Name>
): { readonly tag: Tag; readonly operations: ReadonlyArray<Name> } => ({ tag, operations })

const crud = ["list", "get", "create", "update", "delete"] as const

/**
 * Every service under its name in the Promise API, with its public operations. That API and its type are made from this
 * list, so a member that is not named here is for Firebreak's own packages.
 */
export const publicServices = {
  orgs: offering(Orgs, "create", "bootstrap", "resetOwner", "get", "networks"),
  settings: offering(Settings, "workloads", "updateWorkloads"),

  authentication: offering(Authentication, "authenticate"),
  logins: offering(Logins, "authenticate", "open", "current", "logout", "standing", "method"),
  users: offering(Users, ...crud, "memberships", "makeLocal", "makeExternal", "reinvite"),
  passwords: offering(Passwords, "changeOwn", "changeByName", "acceptInvitation"),
  passwordPolicy: offering(PasswordPolicies, "get", "update"),
  apiKeys: offering(ApiKeys, ...crud, "listInOrg", "deleteInOrg"),
  serviceAccounts: offering(ServiceAccounts, ...crud, "createKey", "deleteKey"),
  principals: offering(Principals, ...crud),
  permissions: offering(Permissions, ...crud, "roles"),
  accessRestrictions: offering(AccessRestrictions, ...crud),

  authenticationSettings: offering(AuthenticationSettings, "get", "revision", "update"),
  ldapConfigs: offering(LdapConfigs, ...crud, "verifyConnection"),
  radiusConfigs: offering(RadiusConfigs, ...crud, "verifyConnection"),
  samlConfigs: offering(SamlConfigs, "list", "get", "update", "renewSigningCertificate"),
  samlLogin: offering(SamlLogin, "metadata", "start", "finish", "logout", "receiveLogout"),
  secrets: offering(Secrets, "checkKey", "replaceKey"),

  pairingProfiles: offering(PairingProfiles, ...crud, "createKey", "revokeKeys"),
  pairingKeys: offering(PairingKeys, "create", "revoke"),
  pairingAuthorities: offering(PairingAuthorities, ...crud),
  agents: offering(Agents, "attach", "unpair", "policy", "stagedPolicy", "applyPolicy", "hastenFlowReports"),
  agentProtocol: offering(
    AgentProtocol,
    "pair",
    "authenticate",
    "heartbeat",
    "reportStatus",
    "policy",
    "reportTrust",
    "issueCertificate"
  ),
  vens: offering(Vens, "list", "get", "byAgentId", "autocomplete", "facets", "update", "updateMany", "upgrade"),
  quarantines: offering(
    Quarantines,
    "quarantine",
    "release",
    "status",
    "settings",
    "settingsRevision",
    "updateSettings"
  ),

  containerClusters: offering(ContainerClusters, ...crud, "replaceToken", "serviceBackends"),
  containerProfiles: offering(ContainerProfiles, ...crud, "updateMany"),
  containerWorkloads: offering(ContainerWorkloads, "list", "get"),
  clusterProtocol: offering(ClusterProtocol, "authenticate", "report"),

  flows: offering(Flows, "report", "upload", "uploadCsv", "stream", "search", "metrics"),
  flowImports: offering(FlowImports, "importLogs", "importFiles", "readLogs", "list", "get", "undo"),
  trafficCollector: offering(TrafficCollector, ...crud),
  trafficQueries: offering(TrafficQueries, "submit", "list", "get", "cancel", "delete", "download", "judgeDraft"),
  jobs: offering(Jobs, "list", "get", "download", "delete"),

  events: offering(Events, "list", "get", "next", "settings", "settingsRevision", "updateSettings"),
  syslogDestinations: offering(SyslogDestinations, ...crud),
  health: offering(Health, "report", "isAvailable", "serverSize", "thresholds", "updateThresholds", "setListenOnly"),

  orgSettings: offering(OrgSettings, "get", "revision", "update"),
  ransomware: offering(
    Ransomware,
    "summary",
    "percentByService",
    "timeSeries",
    "ofWorkloads",
    "details",
    "appGroups",
    "appGroup"
  ),
  vulnerabilities: offering(Vulnerabilities, "list", "get", "delete", "put", "putAll"),
  vulnerabilityReports: offering(VulnerabilityReports, "list", "get", "delete", "put", "ofWorkloads"),

  labels: offering(Labels, ...crud),
  labelDimensions: offering(LabelDimensions, ...crud),
  securityPrincipals: offering(SecurityPrincipals, ...crud, "bulkCreate"),
  workloads: offering(
    Workloads,
    ...crud,
    "bulkCreate",
    "bulkUpdate",
    "bulkDelete",
    "relabel",
    "addInterface",
    "removeInterface"
  ),
  workloadSheets: offering(WorkloadSheets, "import", "export"),

  services: offering(Services, ...crud),
  ipLists: offering(IpLists, ...crud),
  labelGroups: offering(LabelGroups, ...crud, "memberOf", "allLabels"),
  ruleSets: offering(RuleSets, ...crud),
  rules: offering(Rules, ...crud),
  denyRules: offering(DenyRules, ...crud),
  ipTablesRules: offering(IpTablesRules, ...crud),
  boundaries: offering(Boundaries, ...crud),
  secureConnectGateways: offering(SecureConnectGateways, ...crud, "authority"),
  virtualServices: offering(VirtualServices, ...crud, "bulkCreate", "bulkUpdate"),
  serviceBindings: offering(ServiceBindings, "list", "get", "create", "delete", "bulkCreate"),
  virtualServers: offering(VirtualServers, ...crud),
  discoveredVirtualServers: offering(DiscoveredVirtualServers, "list", "get", "create", "delete"),
  firewall: offering(Firewall, "get", "update"),
  provisioning: offering(
    Provisioning,
    "provision",
    "revert",
    "restore",
    "pending",
    "dependencies",
    "impact",
    "versions",
    "version",
    "modifiedObjects"
  ),
  references: offering(References, "names", "uses"),
  ruleSearch: offering(RuleSearch, "search", "coverage"),
  decisions: offering(Decisions, "explain", "matchingRules", "decider"),
  policyViews: offering(PolicyViews, "get"),

  changes: offering(Changes, "diff", "provision", "rollback"),
  policyFiles: offering(PolicyFiles, "export", "plan", "apply", "test"),
  previews: offering(Previews, "preview"),
  enforcement: offering(Enforcement, "enforce", "confirm", "status"),
  rollout: offering(Rollout, "report"),
  acceptances: offering(Acceptances, ...crud),
  assertions: offering(Assertions, ...crud, "check"),
  suggestions: offering(Suggestions, "suggest", "apply"),
  trafficMap: offering(TrafficMap, "draw", "flowsOfLink"),
  blastRadius: offering(BlastRadius, "from")
}

/** Any of the engine's services, or the read model and the monitor that they and the background work share. */
export type EngineServices = InstanceType<(typeof publicServices)[keyof typeof publicServices]["tag"]> | Store | Monitor

/** What several services use, and no caller does. */
const shared = Layer.merge(LoginAttempts.Default, syslogDelivery).pipe(
  Layer.provideMerge(Layer.mergeAll(Activity.Default, FlowFeed.Default, Monitor.Default, Refusals.Default)),
  Layer.provideMerge(storeLayer)
)

const tags = Object.values(publicServices).map(({ tag }) => tag)

const layers: ReadonlyArray<Layer.Layer<never, never, Layer.Layer.Success<typeof shared> | Storage>> = tags.map(
  (tag) => tag.Default
)

// Merging a list loses its outputs from the type, and `EngineServices` is derived from the same list.
const merged = Layer.provide(
  Layer.mergeAll(Layer.service(Store), Layer.service(Monitor), ...layers),
  shared
) as Layer.Layer<EngineServices, never, Storage>

/** All the services over one read model. Provide a storage layer, and call `Orgs.bootstrap` once before other work. */
export const engineLayer: Layer.Layer<EngineServices, never, Storage> = Layer.map(merged, (context) =>
  isolated(context, tags)
)
