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
import { mergedInTurn } from "./mergedInTurn.js"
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
  /** The tenants, each with its own workloads and policy. */
  orgs: offering(Orgs, "create", "bootstrap", "resetOwner", "get", "networks"),
  /** An org's settings that take effect at once. */
  settings: offering(Settings, "workloads", "updateWorkloads"),

  /** Finds out who is calling. */
  authentication: offering(Authentication, "authenticate"),
  /** The two steps of a login, and its end. */
  logins: offering(Logins, "authenticate", "open", "current", "logout", "standing", "method"),
  /** The accounts whose home is an org. */
  users: offering(Users, ...crud, "memberships", "makeLocal", "makeExternal", "reinvite"),
  /** Local users' passwords. */
  passwords: offering(Passwords, "changeOwn", "changeByName", "acceptInvitation"),
  /** The rules for local passwords and idle sessions. */
  passwordPolicy: offering(PasswordPolicies, "get", "update"),
  /** A user's keys act with the user's present roles. */
  apiKeys: offering(ApiKeys, ...crud, "listInOrg", "deleteInOrg"),
  /** Callers that are programs. */
  serviceAccounts: offering(ServiceAccounts, ...crud, "createKey", "deleteKey"),
  /** The usernames and groups to which an org gives roles. */
  principals: offering(Principals, ...crud),
  /** Each gives one principal one role in one scope. */
  permissions: offering(Permissions, ...crud, "roles"),
  /** The networks from which a user or a key may call. */
  accessRestrictions: offering(AccessRestrictions, ...crud),

  /** How people without a local account log in. */
  authenticationSettings: offering(AuthenticationSettings, "get", "revision", "update"),
  /** The directories that check passwords while the method is LDAP. */
  ldapConfigs: offering(LdapConfigs, ...crud, "verifyConnection"),
  /** The servers that check passwords while the method is RADIUS. */
  radiusConfigs: offering(RadiusConfigs, ...crud, "verifyConnection"),
  /** The server's one SAML configuration, which can be neither created nor deleted. */
  samlConfigs: offering(SamlConfigs, "list", "get", "update", "renewSigningCertificate"),
  /** The browser's side of SAML. */
  samlLogin: offering(SamlLogin, "metadata", "start", "finish", "logout", "receiveLogout"),
  /** The tie between a storage and its `SecretKey`. */
  secrets: offering(Secrets, "checkKey", "replaceKey"),

  /** The terms on which hosts may pair, and the keys with which they do. */
  pairingProfiles: offering(PairingProfiles, ...crud, "createKey", "revokeKeys"),
  /** Keys for one use and one day, which need no pairing profile. */
  pairingKeys: offering(PairingKeys, "create", "revoke"),
  /** The certificate authorities and Kerberos realms on whose word a host may pair. */
  pairingAuthorities: offering(PairingAuthorities, ...crud),
  /** The agents of managed workloads. */
  agents: offering(Agents, "attach", "unpair", "policy", "stagedPolicy", "applyPolicy", "hastenFlowReports"),
  /** What an agent can ask. */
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
  /** Agents as resources of their own. */
  vens: offering(Vens, "list", "get", "byAgentId", "autocomplete", "facets", "update", "updateMany", "upgrade"),
  /** Cuts hosts off from the network, and lets them back. */
  quarantines: offering(
    Quarantines,
    "quarantine",
    "release",
    "status",
    "settings",
    "settingsRevision",
    "updateSettings"
  ),

  /** Kubernetes and OpenShift clusters. */
  containerClusters: offering(ContainerClusters, ...crud, "replaceToken", "serviceBackends"),
  /** The labels and the mode that the pods of each namespace get. */
  containerProfiles: offering(ContainerProfiles, ...crud, "updateMany"),
  /** The pods that clusters have reported. */
  containerWorkloads: offering(ContainerWorkloads, "list", "get"),
  /** What a container cluster can ask, with its token. */
  clusterProtocol: offering(ClusterProtocol, "authenticate", "report"),

  /** Records traffic, and searches it while the caller waits. */
  flows: offering(Flows, "report", "upload", "uploadCsv", "stream", "search", "metrics"),
  /** Imports of flow logs. */
  flowImports: offering(FlowImports, "importLogs", "importFiles", "readLogs", "list", "get", "undo"),
  /** The filters that drop or aggregate flows as they arrive. */
  trafficCollector: offering(TrafficCollector, ...crud),
  /** Searches of traffic that run in the background. */
  trafficQueries: offering(TrafficQueries, "submit", "list", "get", "cancel", "delete", "download", "judgeDraft"),
  /** Large reads that run in the background. */
  jobs: offering(Jobs, "list", "get", "download", "delete"),

  /** The audit trail. */
  events: offering(Events, "list", "get", "next", "settings", "settingsRevision", "updateSettings"),
  /** Where an org's audit events, flows and health are sent. */
  syslogDestinations: offering(SyslogDestinations, ...crud),
  /** The state of the servers on this storage, and the operator's switches for them. */
  health: offering(Health, "report", "isAvailable", "serverSize", "thresholds", "updateThresholds", "setListenOnly"),

  /** The settings of an org as a whole. */
  orgSettings: offering(OrgSettings, "get", "revision", "update"),
  /** How well policy shuts the ports that ransomware spreads through. */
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
  /** The flaws that scanners know, each under the scanner's own id. */
  vulnerabilities: offering(Vulnerabilities, "list", "get", "delete", "put", "putAll"),
  /** What scanners found, on which workloads. */
  vulnerabilityReports: offering(VulnerabilityReports, "list", "get", "delete", "put", "ofWorkloads"),

  /** The key and value pairs by which policy selects workloads. */
  labels: offering(Labels, ...crud),
  /** The keys that labels may have. */
  labelDimensions: offering(LabelDimensions, ...crud),
  /** Directory users and groups that rules can name as consumers. */
  securityPrincipals: offering(SecurityPrincipals, ...crud, "bulkCreate"),
  /** The hosts that policy is about. */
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
  /** Reads workloads and their labels from spreadsheets, and writes them to one. */
  workloadSheets: offering(WorkloadSheets, "import", "export"),

  /** Named sets of protocols and ports. */
  services: offering(Services, ...crud),
  /** Named sets of addresses and domain names. */
  ipLists: offering(IpLists, ...crud),
  /** Named sets of the labels of one key. */
  labelGroups: offering(LabelGroups, ...crud, "memberOf", "allLabels"),
  /** Rules that share their scopes. */
  ruleSets: offering(RuleSets, ...crud),
  /** Rules that allow traffic from consumers to providers. */
  rules: offering(Rules, ...crud),
  /** Rules that block traffic, within the scopes of their ruleset. */
  denyRules: offering(DenyRules, ...crud),
  /** Custom iptables statements. */
  ipTablesRules: offering(IpTablesRules, ...crud),
  /** Enforcement boundaries: denies that have no scope. */
  boundaries: offering(Boundaries, ...crud),
  /** The IPsec gateways through which `secConnect` rules reach addresses that have no agent. */
  secureConnectGateways: offering(SecureConnectGateways, ...crud, "authority"),
  /** Services with labels of their own, which the workloads that they are bound to enforce. */
  virtualServices: offering(VirtualServices, ...crud, "bulkCreate", "bulkUpdate"),
  /** Which workloads and pods run which virtual services. */
  serviceBindings: offering(ServiceBindings, "list", "get", "create", "delete", "bulkCreate"),
  /** Labelled load-balancer addresses that rules can name as providers. */
  virtualServers: offering(VirtualServers, ...crud),
  /** The addresses and ports on which load balancers listen. */
  discoveredVirtualServers: offering(DiscoveredVirtualServers, "list", "get", "create", "delete"),
  /** The org's firewall settings, which are provisioned like any other policy object. */
  firewall: offering(Firewall, "get", "update"),
  /** Moves changes from the draft into the active policy, and keeps the history of its versions. */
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
  /** Follows the references between records, in both directions. */
  references: offering(References, "names", "uses"),
  /** Finds rules by what they say and by what they cover. */
  ruleSearch: offering(RuleSearch, "search", "coverage"),
  /** Answers whether connections are allowed, and why. */
  decisions: offering(Decisions, "explain", "matchingRules", "decider"),
  /** Shows people what one host's firewall holds. */
  policyViews: offering(PolicyViews, "get"),

  /** Shows changes of the policy by name and rule by rule, and makes them only after a preview. */
  changes: offering(Changes, "diff", "provision", "rollback"),
  /** Keeps policy in YAML files that refer to everything by name. */
  policyFiles: offering(PolicyFiles, "export", "plan", "apply", "test"),
  /** Says what a change would break before it is made. */
  previews: offering(Previews, "preview"),
  /** Changes hosts' modes under a guard, for good or on trial. */
  enforcement: offering(Enforcement, "enforce", "confirm", "status"),
  /** Says how far segmentation has come, and what to do next. */
  rollout: offering(Rollout, "report"),
  /** The flows that operators have agreed to lose. */
  acceptances: offering(Acceptances, ...crud),
  /** Statements about what can and cannot be reached. */
  assertions: offering(Assertions, ...crud, "check"),
  /** Rules for the traffic that no rule allows, and the narrowing of rules that nothing uses. */
  suggestions: offering(Suggestions, "suggest", "apply"),
  /** Who talks to whom, and what the active policy and the draft make of it. */
  trafficMap: offering(TrafficMap, "draw", "flowsOfLink"),
  /** How far an intruder on one workload could get, hop by hop, through what policy and modes let pass. */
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
  mergedInTurn([Layer.service(Store), Layer.service(Monitor), ...layers]),
  shared
) as Layer.Layer<EngineServices, never, Storage>

/** All the services over one read model. Provide a storage layer, and call `Orgs.bootstrap` once before other work. */
export const engineLayer: Layer.Layer<EngineServices, never, Storage> = Layer.map(merged, (context) =>
  isolated(context, tags)
)
