export { anonymousCaller, type Caller, CurrentCaller, type Grant, onBehalfOf, systemCaller } from "./access/Caller.js"
export type { Role } from "./access/roles.js"
export { withLastKnownRevision, withOneRevision } from "./catalog/Store.js"
export { createEngine, type Engine, type EngineOptions } from "./engine/createEngine.js"
export { backgroundLayer } from "./engine/background.js"
export { engineLayer, type EngineServices } from "./engine/services.js"
export * from "./errors.js"
export type { AuditEvent } from "./events/model.js"
export { limits } from "./limits.js"
export { firstOrg, type Org } from "./orgs/model.js"
export { type CreatedOrg, Orgs } from "./orgs/Orgs.js"
export type { BulkResult } from "./resources/bulk.js"
export type { Page } from "./resources/listing.js"
export { ServerIdentity } from "./runtime/ServerIdentity.js"
export { OrgId } from "./schema/ids.js"
export { Settings } from "./settings/Settings.js"
export { memoryStorage } from "./storage/memory.js"

export { hostCaller, type HostIdentity } from "./access/host.js"
export { Throttled } from "./access/Throttle.js"
export { ApiKeys, type ListedKey } from "./api-keys/ApiKeys.js"
export type { NewKey, ShownKey } from "./api-keys/keys.js"
export { ApiKeyId, ServiceAccountId } from "./api-keys/model.js"
export { ServiceAccounts, type ShownServiceAccount } from "./api-keys/ServiceAccounts.js"
export { PermissionId, PrincipalId } from "./permissions/model.js"
export { Permissions } from "./permissions/Permissions.js"
export { Principals } from "./permissions/Principals.js"
export type { ShownEntry, ShownGrant } from "./permissions/scopes.js"
export { Authentication } from "./users/Authentication.js"
export { type Login, Logins } from "./users/Logins.js"
export { UserId } from "./users/model.js"
export { PasswordPolicies } from "./users/PasswordPolicies.js"
export { Passwords } from "./users/Passwords.js"
export type { Membership, ShownUser } from "./users/shown.js"
export { type InvitedUser, Users } from "./users/Users.js"

export { AuthenticationSettings } from "./external-login/AuthenticationSettings.js"
export { LdapConfigs } from "./external-login/ldap/LdapConfigs.js"
export { type LdapConfig, LdapConfigId } from "./external-login/ldap/model.js"
export { type RadiusConfig, RadiusConfigId } from "./external-login/radius/model.js"
export { RadiusConfigs } from "./external-login/radius/RadiusConfigs.js"
export { PublicOrigin, type SamlConfig, SamlConfigId } from "./external-login/saml/model.js"
export { SamlConfigs } from "./external-login/saml/SamlConfigs.js"
export { SamlLogin } from "./external-login/saml/SamlLogin.js"
export type { ConnectionReport } from "./external-login/servers.js"
export { SecretKey } from "./secrets/SecretKey.js"
export { Secrets } from "./secrets/Secrets.js"

export { AgentProtocol, type PolicyAnswer } from "./agents/AgentProtocol.js"
export { Agents } from "./agents/Agents.js"
export { type PairingProfile, PairingProfileId } from "./pairing/model.js"
export { PairingProfiles } from "./pairing/PairingProfiles.js"
export { type ShownVen, Vens } from "./vens/Vens.js"

export { ContainerClusterId } from "./agents/model.js"
export { ClusterProtocol } from "./containers/ClusterProtocol.js"
export { ContainerClusters } from "./containers/ContainerClusters.js"
export { ContainerProfiles, type ShownContainerProfile } from "./containers/ContainerProfiles.js"
export { ContainerWorkloads, type ShownContainerWorkload } from "./containers/ContainerWorkloads.js"
export { ContainerProfileId, ContainerWorkloadId } from "./containers/model.js"

export { type ExportJob, Jobs } from "./jobs/Jobs.js"
export { JobId, type JobStatus } from "./jobs/model.js"
export { TrafficQueries, type TrafficQuery, TrafficQueryId } from "./traffic/TrafficQueries.js"
export { type CollectorFilter, CollectorFilterId } from "./traffic/collector.js"
export { TrafficCollector } from "./traffic/TrafficCollector.js"
export { type FlowBatch, type FlowRows, Flows } from "./traffic/Flows.js"
export { trafficLimits } from "./traffic/model.js"
export type { Receipt } from "./traffic/report.js"
export type { FlowRow, ShownEnd } from "./traffic/rows.js"

export { Events } from "./events/Events.js"
export type { ResourceChange } from "./events/model.js"
export type { ShownEvent } from "./events/shown.js"
export { type SyslogDestination, SyslogDestinationId } from "./events/syslog/model.js"
export { OutboundNetworks } from "./events/syslog/outbound.js"
export { SyslogDestinations } from "./events/syslog/SyslogDestinations.js"
export type { Census } from "./health/census.js"
export { Health } from "./health/Health.js"
export type { HealthReport, NodeHealth } from "./health/model.js"
export type { Thresholds, ThresholdsPatch } from "./health/thresholds.js"

export { OrgSettings } from "./org-settings/OrgSettings.js"
export { Ransomware } from "./ransomware/Ransomware.js"
export type { WorkloadVulnerabilities } from "./vulnerabilities/exposure.js"
export { VulnerabilityId, VulnerabilityReportId } from "./vulnerabilities/model.js"
export { Vulnerabilities } from "./vulnerabilities/Vulnerabilities.js"
export { VulnerabilityReports } from "./vulnerabilities/VulnerabilityReports.js"

export { LabelDimensions } from "./labels/LabelDimensions.js"
export { Labels } from "./labels/Labels.js"
export { type Label, type LabelDimension, LabelDimensionId, LabelId } from "./labels/model.js"
export { type SecurityPrincipal, SecurityPrincipalId } from "./security-principals/model.js"
export { SecurityPrincipals } from "./security-principals/SecurityPrincipals.js"
export { type EnforcementMode, type Workload, WorkloadId } from "./workloads/model.js"
export { Workloads } from "./workloads/Workloads.js"

export { Boundaries } from "./boundaries/Boundaries.js"
export { type Boundary, BoundaryId } from "./boundaries/model.js"
export { Firewall } from "./firewall-settings/Firewall.js"
export { IpLists } from "./ip-lists/IpLists.js"
export { anyIpList, type IpList, IpListId } from "./ip-lists/model.js"
export { LabelGroups } from "./label-groups/LabelGroups.js"
export { type LabelGroup, LabelGroupId } from "./label-groups/model.js"
export type { Version } from "./provisioning/history.js"
export type { PolicyVersion } from "./provisioning/model.js"
export { Provisioning } from "./provisioning/Provisioning.js"
export type { Actor, Scope } from "./rule-sets/actors.js"
export {
  type DenyRule,
  DenyRuleId,
  IpTablesRuleId,
  type Rule,
  RuleId,
  type RuleSet,
  RuleSetId
} from "./rule-sets/model.js"
export { DenyRules, IpTablesRules, Rules } from "./rule-sets/Rules.js"
export { RuleSets } from "./rule-sets/RuleSets.js"
export { allServices, type Service, ServiceId } from "./services/model.js"
export { Services } from "./services/Services.js"
export {
  type DiscoveredVirtualServer,
  DiscoveredVirtualServerId,
  type VirtualServer,
  VirtualServerId
} from "./virtual-servers/model.js"
export { DiscoveredVirtualServers, VirtualServers } from "./virtual-servers/VirtualServers.js"
export {
  type ServiceBinding,
  ServiceBindingId,
  type VirtualService,
  VirtualServiceId
} from "./virtual-services/model.js"
export { ServiceBindings } from "./virtual-services/ServiceBindings.js"
export { VirtualServices } from "./virtual-services/VirtualServices.js"

export { type Decide, Decisions, type Explanation } from "./decisions/Decisions.js"
export type { Decision } from "./decisions/Evaluator.js"
export type { Traffic } from "./decisions/ports.js"
export type { Question } from "./decisions/questions.js"
export type { Verdict } from "./decisions/verdicts.js"
export { RuleSearch } from "./rule-search/RuleSearch.js"

export { type AssertionResult, Assertions } from "./assertions/Assertions.js"
export { type Assertion, AssertionId } from "./assertions/model.js"
export { type Blast, BlastRadius } from "./blast-radius/BlastRadius.js"
export { type Preview, Previews } from "./preview/Previews.js"
