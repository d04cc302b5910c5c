// The engine, for those who use it. Each service comes with its ids, its records and its inputs. Ids are values too,
// so that `LabelId.make(3)` makes one.

// Starting an engine, with promises or as Effect layers.
export { backgroundLayer } from "./engine/background.js"
export { createEngine, type Engine, type EngineOptions } from "./engine/createEngine.js"
export type { EventFollower, FollowOptions, Operations } from "./engine/operations.js"
export { engineLayer, type EngineServices } from "./engine/services.js"
export { memoryStorage } from "./base/storage/memory.js"

// Settings that a host may provide in the place of the defaults.
export { OutboundNetworks } from "./base/addresses/outbound.js"
export { PublicOrigin } from "./accounts/external-login/saml/model.js"
export type { SamlMessage } from "./accounts/external-login/adapters.js"
export type { AuthenticationSettingsInput, TrialLogin } from "./accounts/external-login/model.js"
export { ServerIdentity } from "./base/runtime/ServerIdentity.js"
export { SecretKey } from "./store/secrets/SecretKey.js"

// Who is calling.
export {
  anonymousCaller,
  type Caller,
  CurrentCaller,
  type Grant,
  onBehalfOf,
  systemCaller
} from "./store/access/Caller.js"
export { hostCaller, type HostIdentity } from "./store/access/host.js"
export type { Role } from "./store/access/roles.js"

// What all the services have in common.
export type { Author } from "./records/catalog/Kind.js"
export { withOneRevision } from "./store/catalog/Store.js"
export { limits } from "./base/limits.js"
export type { BulkResult } from "./store/resources/bulk.js"
export type { GetOptions } from "./store/resources/crud.js"
export type { Limit, Page } from "./store/resources/listing.js"
export { pagesOf } from "./store/resources/pages.js"
export type { Patch, Permitted, Shown } from "./store/resources/Resource.js"
export type { Conditions } from "./store/resources/revise.js"

// The ways in which a call can fail.
export { Throttled } from "./store/access/Throttle.js"
export {
  AlreadyDeleted,
  Busy,
  Conflict,
  Duplicate,
  type EngineError,
  Forbidden,
  IllegalState,
  Immutable,
  InUse,
  InvalidInput,
  LeaseLost,
  MissingDependencies,
  NotFound,
  type Reference,
  type Refusal,
  RevisionMismatch,
  StorageError,
  Unauthenticated,
  Unavailable,
  UnknownReference
} from "./base/errors.js"

// Orgs and their settings.
export type { OrgSettingsInput } from "./inventory/org-settings/model.js"
export { OrgSettings, type ShownOrgSettings } from "./inventory/org-settings/OrgSettings.js"
export { type Network, NetworkId, type Org } from "./records/orgs.js"
export { firstOrg } from "./base/schema/ids.js"
export { type CreatedOrg, type OrgInput, Orgs, type OwnerReset } from "./engine/orgs/Orgs.js"
export { OrgId } from "./base/schema/ids.js"
export type { WorkloadSettings, WorkloadSettingsInput } from "./inventory/settings/model.js"
export { Settings, type ShownWorkloadSettings } from "./inventory/settings/Settings.js"
export type { OwnerCredentials } from "./accounts/users/owners.js"

// The inventory.
export {
  type LabelDimensionQuery,
  LabelDimensions,
  type ShownLabelDimension
} from "./inventory/labels/LabelDimensions.js"
export { type LabelQuery, Labels, type ShownLabel } from "./inventory/labels/Labels.js"
export {
  type Label,
  type LabelDimension,
  LabelDimensionId,
  type LabelDimensionInput,
  LabelId,
  type LabelInput
} from "./records/labels.js"
export {
  type SecurityPrincipal,
  SecurityPrincipalId,
  type SecurityPrincipalInput
} from "./records/security-principals.js"
export {
  type SecurityPrincipalQuery,
  SecurityPrincipals,
  type ShownSecurityPrincipal
} from "./inventory/security-principals/SecurityPrincipals.js"
export type { CertificateInput, HostCertificate } from "./inventory/secure-connect/authority.js"
export type { Relabelling, WorkloadKey, WorkloadPatch } from "./inventory/workloads/edits.js"
export { type EnforcementMode, type Workload, WorkloadId, type WorkloadInput } from "./records/workloads.js"
export {
  type InterfaceInput,
  type ShownWorkload,
  type WorkloadQuery,
  Workloads,
  type WorkloadUpdate
} from "./inventory/workloads/Workloads.js"

// Policy objects, which are written to the draft.
export {
  type SecureConnectAuthority,
  type SecureConnectGatewayQuery,
  SecureConnectGateways,
  type ShownSecureConnectGateway
} from "./policy/secure-connect-gateways/SecureConnectGateways.js"
export {
  type SecureConnectGateway,
  SecureConnectGatewayId,
  type SecureConnectGatewayInput
} from "./records/secure-connect.js"
export { Boundaries, type BoundaryQuery, type ShownBoundary } from "./policy/boundaries/Boundaries.js"
export { type Boundary, BoundaryId, type BoundaryInput } from "./records/boundaries.js"
export { Firewall, type ShownFirewallSettings } from "./policy/firewall-settings/Firewall.js"
export type { FirewallSettings, FirewallSettingsId, FirewallSettingsInput } from "./records/firewall-settings.js"
export { type IpListQuery, IpLists, type ShownIpList } from "./policy/ip-lists/IpLists.js"
export { anyIpList, type IpList, IpListId, type IpListInput } from "./records/ip-lists.js"
export { type LabelGroupQuery, LabelGroups, type ShownLabelGroup } from "./policy/label-groups/LabelGroups.js"
export { type LabelGroup, LabelGroupId, type LabelGroupInput } from "./records/label-groups.js"
export type { Actor, Scope } from "./records/actors.js"
export {
  type DenyRule,
  DenyRuleId,
  type DenyRuleInput,
  type IpTablesRule,
  IpTablesRuleId,
  type IpTablesRuleInput,
  type Rule,
  RuleId,
  type RuleInput,
  type RuleSet,
  RuleSetId,
  type RuleSetInput
} from "./records/rule-sets.js"
export type { ShownRule } from "./policy/rule-sets/rule-edits.js"
export {
  type AllowRuleQuery,
  type DenyRuleQuery,
  DenyRules,
  type IpTablesRuleQuery,
  IpTablesRules,
  Rules
} from "./policy/rule-sets/Rules.js"
export { type RuleSetQuery, RuleSets, type ShownRuleSet } from "./policy/rule-sets/RuleSets.js"
export { allServices, type Service, ServiceId, type ServiceInput } from "./records/services.js"
export { type ServiceQuery, Services, type ShownService } from "./policy/services/Services.js"
export {
  type DiscoveredVirtualServer,
  DiscoveredVirtualServerId,
  type DiscoveredVirtualServerInput,
  type VirtualServer,
  VirtualServerId,
  type VirtualServerInput
} from "./records/virtual-servers.js"
export {
  type DiscoveredVirtualServerQuery,
  DiscoveredVirtualServers,
  type ShownDiscoveredVirtualServer,
  type ShownVirtualServer,
  type VirtualServerQuery,
  VirtualServers
} from "./policy/virtual-servers/VirtualServers.js"
export {
  type ServiceBinding,
  ServiceBindingId,
  type ServiceBindingInput,
  type VirtualService,
  VirtualServiceId,
  type VirtualServiceInput
} from "./records/virtual-services.js"
export {
  type ServiceBindingQuery,
  ServiceBindings,
  type ShownServiceBinding
} from "./policy/virtual-services/ServiceBindings.js"
export {
  type ShownVirtualService,
  type VirtualServiceQuery,
  VirtualServices,
  type VirtualServiceUpdate
} from "./policy/virtual-services/VirtualServices.js"
export type { NamedRecord, NameRequest, UsedObject, Uses } from "./policy/references/model.js"
export { References } from "./policy/references/References.js"

// Provisioning the draft, and reading other versions.
export type { Pending, PolicyGetOptions } from "./store/versions/drafts.js"
export type { AtVersion, Version } from "./store/versions/history.js"
export type {
  ChangeSubset,
  ObjectChange,
  Override,
  PolicyVersion,
  Provision,
  Revert,
  Selection
} from "./records/policy-versions.js"
export {
  type Dependency,
  type DependencyRequest,
  type ImpactSummary,
  type PendingChange,
  Provisioning
} from "./policy/provisioning/Provisioning.js"

// What the policy decides, and by which rules.
export { Decisions, type Explanation } from "./analysis/decisions/Decisions.js"
export type { PolicyView } from "./inventory/host-policy/disclosure.js"
export { PolicyViews } from "./analysis/policy-view/PolicyViews.js"
export type { Decide } from "./analysis/decisions/decider.js"
export type { Decision } from "./evaluator/decisions/Evaluator.js"
export type { MatchedRules } from "./analysis/decisions/matched-rules.js"
export type { Traffic } from "./evaluator/meaning/traffic.js"
export type { Question } from "./evaluator/decisions/questions.js"
export type { BoundaryDecision, Verdict } from "./evaluator/meaning/precedence.js"
export type { Coverage, CoverageRequest, FoundRules, RuleQuery } from "./analysis/rule-search/model.js"
export { RuleSearch } from "./analysis/rule-search/RuleSearch.js"

// What a change would break, what must always hold, and how far an intruder could get.
export {
  type AssertionQuery,
  type AssertionResult,
  Assertions,
  type ShownAssertion
} from "./analysis/assertions/Assertions.js"
export { type Assertion, AssertionId, type AssertionInput } from "./analysis/assertions/model.js"
export { type Blast, type BlastQuery, BlastRadius } from "./analysis/blast-radius/BlastRadius.js"
export type { Drawing, LinkFlows, LinkRequest, MapRequest } from "./analysis/map/model.js"
export { TrafficMap } from "./analysis/map/TrafficMap.js"
export type {
  AppliedSuggestions,
  ApplyRequest,
  Suggestion,
  SuggestionReport,
  SuggestRequest
} from "./analysis/suggest/model.js"
export { Suggestions } from "./analysis/suggest/Suggestions.js"
export { type Acceptance, AcceptanceId, type AcceptanceInput } from "./analysis/preview/acceptance.js"
export { type AcceptanceQuery, Acceptances, type ShownAcceptance } from "./analysis/preview/Acceptances.js"
export { Changes } from "./analysis/changes/Changes.js"
export type {
  Diff,
  DiffQuery,
  ObjectDiff,
  ProvisionRequest,
  Review,
  RollbackRequest
} from "./analysis/changes/model.js"
export {
  type ApplyFilesRequest,
  type ExportQuery,
  type FilesRequest,
  type PlanRequest,
  type PolicyExport,
  policyFileLimits,
  type PolicyPlan,
  type TestReport
} from "./analysis/policy-files/model.js"
export { PolicyFiles } from "./analysis/policy-files/PolicyFiles.js"
export type { PreviewRequest } from "./analysis/preview/model.js"
export { type Preview, Previews } from "./analysis/preview/Previews.js"

// Workloads in spreadsheets.
export { type SheetImport, WorkloadSheets } from "./analysis/workload-sheets/WorkloadSheets.js"
export { sheetLimits } from "./base/sheets/Sheet.js"
export type { SheetExportQuery, SheetImportRequest } from "./inventory/sheets/model.js"

// Rollout.
export { Enforcement } from "./analysis/enforcement/Enforcement.js"
export type {
  ConfirmRequest,
  ConfirmResult,
  EnforcementQuery,
  EnforcementStatus,
  EnforceRequest,
  EnforceResult
} from "./analysis/enforcement/model.js"
export type { RolloutQuery, RolloutReport } from "./analysis/rollout/model.js"
export { Rollout } from "./analysis/rollout/Rollout.js"
export type { OneTimeKeyRequest } from "./inventory/pairing/model.js"
export type { OneTimeKey } from "./inventory/pairing/one-time.js"
export { PairingAuthorityId, type PairingAuthorityInput } from "./inventory/pairing/credentials/model.js"
export {
  PairingAuthorities,
  type PairingAuthorityQuery,
  type ShownPairingAuthority
} from "./inventory/pairing/credentials/PairingAuthorities.js"
export { type KeyRevocation, PairingKeys, type RevokedKeys } from "./inventory/pairing/PairingKeys.js"
export { PairingTarget } from "./inventory/pairing/PairingTarget.js"

// Quarantine.
export type {
  QuarantineChange,
  QuarantineQuery,
  QuarantineRequest,
  QuarantineState,
  QuarantineStatus,
  ReleaseRequest
} from "./operations/quarantine/model.js"
export {
  Quarantines,
  type QuarantineSettings,
  type QuarantineSettingsPatch
} from "./operations/quarantine/Quarantines.js"

// Exposure to ransomware and to vulnerabilities.
export {
  type AppGroup,
  AppGroupId,
  type RansomwareSummary,
  type SeriesRequestInput,
  type WorkloadRansomware
} from "./analysis/ransomware/model.js"
export {
  type AppGroupDetails,
  type Dated,
  Ransomware,
  type RansomwareDetails,
  type RansomwareReport,
  type Series
} from "./analysis/ransomware/Ransomware.js"
export type { WorkloadVulnerabilities } from "./analysis/vulnerabilities/exposure.js"
export {
  type Vulnerability,
  VulnerabilityId,
  type VulnerabilityInput,
  type VulnerabilityReport,
  VulnerabilityReportId,
  type VulnerabilityReportInput
} from "./records/vulnerabilities.js"
export {
  type ShownVulnerability,
  type Upserted,
  Vulnerabilities,
  type VulnerabilityQuery
} from "./analysis/vulnerabilities/Vulnerabilities.js"
export {
  type ShownVulnerabilityReport,
  type VulnerabilityReportQuery,
  VulnerabilityReports
} from "./analysis/vulnerabilities/VulnerabilityReports.js"

// Agents: what an operator does with them, and what they ask of the engine.
export {
  AgentProtocol,
  type HeartbeatInput,
  type PairingInput,
  type PolicyAnswer,
  type PolicyRequestInput,
  type StatusInput
} from "./inventory/agents/AgentProtocol.js"
export type { AuthorityCertificates, TrustInput } from "./inventory/authority/agents.js"
export { Agents, type AttachRequest, type UnpairRequest } from "./inventory/agents/Agents.js"
export type { AgentOrders } from "./inventory/agents/heartbeat.js"
export type { AgentCredentials } from "./inventory/agents/identity.js"
export { AgentId } from "./records/agents.js"
export type { HostEntry, HostPolicy } from "./evaluator/host-policy/model.js"
export {
  type PairingKeyInput,
  type PairingProfile,
  PairingProfileId,
  type PairingProfileInput
} from "./inventory/pairing/model.js"
export type { Pairing } from "./inventory/pairing/pair.js"
export {
  type NewPairingKey,
  type PairingProfilePatch,
  type PairingProfileQuery,
  PairingProfiles,
  type ShownPairingProfile
} from "./inventory/pairing/PairingProfiles.js"
export {
  type ShownVen,
  type UpgradeRequest,
  type VenFacetQuery,
  type VenListQuery,
  Vens,
  type VenSearchQuery
} from "./inventory/vens/Vens.js"
export type { VenPatch } from "./inventory/vens/model.js"

// Container clusters.
export { ContainerClusterId } from "./records/agents.js"
export { ClusterProtocol, type ClusterReportInput } from "./inventory/containers/ClusterProtocol.js"
export {
  type ClusterToken,
  type ContainerClusterQuery,
  ContainerClusters,
  type CreatedCluster,
  type ShownBackend,
  type ShownCluster
} from "./inventory/containers/ContainerClusters.js"
export {
  type ContainerProfilePatch,
  type ContainerProfileQuery,
  ContainerProfiles,
  type ShownContainerProfile
} from "./inventory/containers/ContainerProfiles.js"
export {
  type ContainerWorkloadQuery,
  ContainerWorkloads,
  type ShownContainerWorkload
} from "./inventory/containers/ContainerWorkloads.js"
export {
  type ClusterId,
  type ContainerCluster,
  type ContainerClusterInput,
  ContainerProfileId,
  type ContainerProfileInput,
  ContainerWorkloadId
} from "./records/containers.js"

// Recorded traffic, and the jobs that query and export.
export { type ExportJob, type JobDownload, type JobQuery, Jobs } from "./store/jobs/Jobs.js"
export { JobId, type JobStatus } from "./store/jobs/model.js"
export { type CollectorFilter, CollectorFilterId, type CollectorFilterInput } from "./traffic/collector.js"
export type { UploadReceipt } from "./traffic/logs/upload.js"
export { type FlowBatch, type FlowRows, Flows } from "./traffic/Flows.js"
export type { LogFiles, LogFilesReport } from "./traffic/imports/files.js"
export { FlowImports, type FlowLogs, type LogContents } from "./traffic/imports/FlowImports.js"
export { type FlowImport, FlowImportId } from "./traffic/imports/model.js"
export type { ImportOutcome } from "./traffic/imports/run.js"
export { trafficLimits } from "./traffic/model.js"
export type { FlowQuery } from "./traffic/query.js"
export type { FlowReport, Receipt } from "./traffic/report.js"
export type { Unanswered } from "./traffic/regions.js"
export type { FlowMetrics } from "./traffic/retention.js"
export type { FlowRow, ShownEnd } from "./traffic/rows.js"
export { type CollectorFilterQuery, type ShownCollectorFilter, TrafficCollector } from "./traffic/TrafficCollector.js"
export {
  type RowRange,
  type TrafficDownload,
  TrafficQueries,
  type TrafficQuery,
  TrafficQueryId
} from "./traffic/TrafficQueries.js"

// Users, keys and what they may do.
export {
  type AccessRestrictionQuery,
  AccessRestrictions,
  type ShownAccessRestriction
} from "./accounts/access-restrictions/AccessRestrictions.js"
export { AccessRestrictionId, type AccessRestrictionInput } from "./accounts/access-restrictions/model.js"
export { type ApiKeyQuery, ApiKeys, type ListedKey } from "./accounts/api-keys/ApiKeys.js"
export type { NewKey, ShownKey } from "./accounts/api-keys/keys.js"
export {
  type AccountKeyInput,
  ApiKeyId,
  type ApiKeyInput,
  ServiceAccountId,
  type ServiceAccountInput
} from "./accounts/api-keys/model.js"
export {
  type CreatedServiceAccount,
  type NewServiceAccountInput,
  type ServiceAccountQuery,
  ServiceAccounts,
  type ShownServiceAccount
} from "./accounts/api-keys/ServiceAccounts.js"
export {
  PermissionId,
  type PermissionInput,
  type Principal,
  PrincipalId,
  type PrincipalInput
} from "./accounts/permissions/model.js"
export { type PermissionQuery, Permissions, type ShownPermission } from "./accounts/permissions/Permissions.js"
export { type PrincipalQuery, Principals, type ShownPrincipal } from "./accounts/permissions/Principals.js"
export type { ShownEntry, ShownGrant } from "./accounts/permissions/scopes.js"
export { Authentication } from "./accounts/users/Authentication.js"
export { type Login, Logins, type PasswordLogin } from "./accounts/users/Logins.js"
export type { Standing } from "./accounts/users/standing.js"
export { UserId, type UserInput, type UserPatch } from "./accounts/users/model.js"
export type { PasswordPolicy } from "./accounts/users/password-policy.js"
export { PasswordPolicies, type ShownPasswordPolicy } from "./accounts/users/PasswordPolicies.js"
export {
  type InvitationAcceptance,
  type NamedPasswordChange,
  type OwnPasswordChange,
  Passwords
} from "./accounts/users/Passwords.js"
export type { Membership, ShownUser } from "./accounts/users/shown.js"
export { type InvitedUser, type UserQuery, Users } from "./accounts/users/Users.js"

// Login through LDAP, RADIUS and SAML, and the secrets that are kept for them.
export { AuthenticationSettings } from "./accounts/external-login/AuthenticationSettings.js"
export { LdapConfigs, type ShownLdapConfig } from "./accounts/external-login/ldap/LdapConfigs.js"
export { type LdapConfig, LdapConfigId, type LdapConfigInput } from "./accounts/external-login/ldap/model.js"
export { type RadiusConfig, RadiusConfigId, type RadiusConfigInput } from "./accounts/external-login/radius/model.js"
export { RadiusConfigs, type ShownRadiusConfig } from "./accounts/external-login/radius/RadiusConfigs.js"
export { type SamlConfig, SamlConfigId, type SamlConfigInput } from "./accounts/external-login/saml/model.js"
export { SamlConfigs, type ShownSamlConfig } from "./accounts/external-login/saml/SamlConfigs.js"
export { SamlLogin } from "./accounts/external-login/saml/SamlLogin.js"
export type { ConnectionReport, ServerQuery } from "./accounts/external-login/servers.js"
export { Secrets } from "./store/secrets/Secrets.js"

// The audit trail, syslog and health.
export { type EventQuery, Events, type Resumption } from "./operations/events/Events.js"
export type { AuditEvent, ResourceChange } from "./store/audit/events.js"
export { type EventType, eventTypes } from "./store/audit/types.js"
export type { EventSettings } from "./store/audit/settings.js"
export type { ShownEvent } from "./operations/events/shown.js"
export {
  type SyslogDestination,
  SyslogDestinationId,
  type SyslogDestinationInput
} from "./operations/events/syslog/model.js"
export {
  type ShownSyslogDestination,
  type SyslogDestinationQuery,
  SyslogDestinations
} from "./operations/events/syslog/SyslogDestinations.js"
export type { ServerSize } from "./operations/health/server-size.js"
export { Health } from "./operations/health/Health.js"
export type { HealthNotice, HealthReport, HealthStatus, NodeHealth } from "./operations/health/model.js"
export type { Thresholds, ThresholdsPatch } from "./operations/health/thresholds.js"
