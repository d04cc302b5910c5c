// What the other packages of this project need of core, and users do not. It may change in any release.

// The fields and helpers from which `http` derives its wire forms.
export { IpAddress, IpBlock } from "./base/addresses/address.js"
export { Author } from "./records/catalog/Kind.js"
export { LabelExpression } from "./store/resources/filters.js"
export { explained, inputSideOf } from "./base/schema/descriptions.js"
export { externalData, list, LongText, OptionalText, patchOf, Timestamp } from "./base/schema/fields.js"
export { type Id, kindOfId } from "./base/schema/ids.js"
export { checkOptions } from "./base/schema/options.js"
export { parse } from "./base/schema/parse.js"

// Orgs and their settings.

export { WorkloadSettingsInput } from "./inventory/settings/model.js"

// Users, keys and permissions.
export { checkedCaller } from "./store/access/host.js"
export { Role as RoleName } from "./store/access/roles.js"
export { sourceFinder } from "./store/access/source.js"
export { Throttle } from "./store/access/Throttle.js"
export { AccessRestrictionQuery } from "./accounts/access-restrictions/AccessRestrictions.js"
export { AccessRestrictionInput } from "./accounts/access-restrictions/model.js"
export { OrgKeyQuery } from "./accounts/api-keys/ApiKeys.js"
export { AccountKeyInput, ApiKeyInput, maxAccountPermissions, ServiceAccountInput } from "./accounts/api-keys/model.js"
export { NewServiceAccount, ServiceAccountQuery } from "./accounts/api-keys/ServiceAccounts.js"
export { PrincipalInput } from "./accounts/permissions/model.js"
export { GrantEntry } from "./store/access/grants.js"
export { PrincipalQuery } from "./accounts/permissions/Principals.js"
export { UserInput, UserPatch } from "./accounts/users/model.js"
export { PasswordPolicy } from "./accounts/users/password-policy.js"
export { Acceptance, Password, PasswordHolder } from "./accounts/users/Passwords.js"
export { UserQuery } from "./accounts/users/Users.js"

// External login.
export { LdapConfigInput } from "./accounts/external-login/ldap/model.js"
export { AuthenticationSettingsInput, TrialLogin } from "./accounts/external-login/model.js"
export { RadiusConfigInput } from "./accounts/external-login/radius/model.js"
export { SamlConfigInput } from "./accounts/external-login/saml/model.js"

// Agents and pairing. The Linux agent imports only types.
export { HeldSets, StatusReport, WaitSeconds } from "./inventory/agents/AgentProtocol.js"
export { AgentOrders, Heartbeat } from "./inventory/agents/heartbeat.js"
export { isError } from "./inventory/agents/lifecycle.js"
export { capabilitiesOf, type linuxAgentCapabilities } from "./evaluator/meaning/capabilities.js"
export { agentLimits, Capability, Fault, FirewallRestore, ForwardedTraffic, OpenPort } from "./records/agents.js"
export {
  AddressSetChange,
  HostEntry,
  HostIpTablesRule,
  HostPolicy,
  type SourceRule,
  WithheldRule
} from "./evaluator/host-policy/model.js"
export { readName } from "./base/distinguished-names.js"
export { Issuer, PairingAuthorityInput, ServiceKey } from "./inventory/pairing/credentials/model.js"
export { orgOfActivationCode } from "./inventory/pairing/keys.js"
export { PairingKeyInput, PairingProfileInput } from "./inventory/pairing/model.js"
export { PairingRequest } from "./inventory/pairing/pair.js"
export { Upgrade, VenPatch } from "./inventory/vens/model.js"
export { FacetQuery, VenQuery, VenSearch } from "./inventory/vens/Vens.js"

// Container clusters.
export {
  ClusterError,
  clusterFacts,
  ClusterNode,
  ClusterReport,
  ContainerClusterInput,
  ContainerProfileInput,
  LabelTermInput
} from "./records/containers.js"

// Traffic and jobs.
export { JobQuery } from "./store/jobs/Jobs.js"
export { RowRange } from "./traffic/TrafficQueries.js"
export { CollectorFilterInput } from "./traffic/collector.js"
export { FlowQuery } from "./traffic/query.js"
export { type GapReport, GapReports } from "./traffic/gaps.js"
export { type Batch, pastRetention, type Spool } from "./traffic/imports/Batches.js"
export { largerLogsAdvice, logFileLimits, LogFileOptions } from "./traffic/imports/files.js"
export type { Hash } from "./traffic/imports/fingerprint.js"
export { inUtf8 } from "./traffic/imports/in-memory.js"
export { LogColumn } from "./traffic/logs/column-map.js"
export {
  BatchNumber,
  EarlierImports,
  FlowImportInput,
  HandoverPage,
  HostNames,
  importLimits,
  NamedAddress,
  origins,
  Skipped
} from "./traffic/imports/model.js"
export { spellingsOfZone, timeZoneIn } from "./traffic/logs/LocalZone.js"
export type { Log, Progress } from "./traffic/imports/plan.js"
export type { ReadLogs } from "./traffic/imports/read-logs.js"
export { importLogs, type ImportServer, overlapText, type RunOptions, tryLogs } from "./traffic/imports/run.js"
export {
  type FlowLogOptions,
  FlowLogReader,
  type FlowLogSummary,
  type SkippedLines
} from "./traffic/logs/FlowLogReader.js"
export { addressByName } from "./traffic/logs/hosts.js"
export { type FlowLogFormat, flowLogFormats } from "./traffic/logs/record.js"
export type { LoggedReport } from "./traffic/logs/reports.js"
export { BatchId, FlowReport } from "./traffic/report.js"
export { remember } from "./traffic/remember.js"
export { currentSeconds, formatSeconds } from "./traffic/time.js"

// Events and syslog.
export { EventId, EventQuery } from "./operations/events/Events.js"
export { EventSettings } from "./store/audit/settings.js"
export { auditedShape } from "./engine/audited-shapes.js"
export { RemoteSyslog, SyslogDestinationInput } from "./operations/events/syslog/model.js"

// Spreadsheets.
export { withFormulaGuards } from "./base/sheets/cell-text.js"
export { NoteCause, ProblemCause, SheetExportQuery, SheetImportOptions } from "./inventory/sheets/model.js"

// Rollout.
export {
  ConfirmRequest,
  EnforcementQuery,
  EnforceOutcome,
  EnforceRequest,
  longestTrialSeconds,
  ObjectionCause,
  shortestTrialSeconds
} from "./analysis/enforcement/model.js"
export { mostReportRows, RolloutQuery, Stage } from "./analysis/rollout/model.js"
export { shellWord } from "./base/shellWord.js"
export { OneTimeKeyRequest } from "./inventory/pairing/model.js"
export { RevokeKeysRequest } from "./inventory/pairing/PairingKeys.js"

// Quarantine.
export { QuarantineQuery, QuarantineRequest, QuarantineState, ReleaseRequest } from "./operations/quarantine/model.js"
export { QuarantineSettingsPatch } from "./operations/quarantine/Quarantines.js"
export { QuarantineSettingsFields } from "./records/quarantine-settings.js"

// Ransomware and vulnerabilities.
export {
  AppGroupFigures,
  AppGroupPort,
  EstateCounts,
  ExposureCounts,
  type Figures,
  maxSeries,
  PortRisk,
  RansomwareSummary,
  RiskyService,
  SeriesResolution as Resolution,
  SeriesProperty,
  WorkloadRansomware
} from "./analysis/ransomware/model.js"
export { RansomwareRisk } from "./records/services.js"
export { VulnerabilitySummary, WideExposure } from "./analysis/vulnerabilities/exposure.js"
export { OrgSettingsFields, OrgSettingsInput } from "./inventory/org-settings/model.js"
export {
  ReportFields,
  VulnerabilityFields,
  VulnerabilityInput,
  VulnerabilityReportInput
} from "./records/vulnerabilities.js"

// The inventory.
export { LabelDimensionInput, LabelInput } from "./records/labels.js"
export { UnsupportedLabelKey } from "./inventory/labels/rules.js"
export { SecurityPrincipalInput } from "./records/security-principals.js"
export { isLoopback } from "./records/workload-addresses.js"
export { EnforcementMode, VisibilityLevel, WorkloadInput, WorkloadInterface } from "./records/workloads.js"

// Policy objects and provisioning.
export { CertificateRequest, HostCertificate } from "./inventory/secure-connect/authority.js"
export { SecureConnectGatewayInput } from "./records/secure-connect.js"
export { BoundaryInput } from "./records/boundaries.js"
export { FirewallSettingsId, FirewallSettingsInput } from "./records/firewall-settings.js"
export { IpListInput } from "./records/ip-lists.js"
export { LabelGroupInput } from "./records/label-groups.js"
export {
  ChangeSubset,
  type ObjectChange,
  Override,
  PolicyVersionId,
  Provision,
  Revert
} from "./records/policy-versions.js"
export { Version } from "./store/versions/history.js"
export { UpdateType } from "./records/pending.js"
export { Actor } from "./records/actors.js"
export { DenyRuleInput, IpTablesRuleInput, RuleInput, ruleSetFields } from "./records/rule-sets.js"
export { hasPorts, isIcmp, protocolName, protocols, ServiceInput, WindowsService } from "./records/services.js"
export { parsePorts, type WrittenPorts } from "./records/service-notation.js"
export { DiscoveredVirtualServerInput, VirtualServerInput } from "./records/virtual-servers.js"
export { ServiceBindingInput, VirtualServiceInput } from "./records/virtual-services.js"

// Decisions and rule search.
export type { FoundRule } from "./analysis/decisions/matched-rules.js"
export type { RuleReference } from "./evaluator/decisions/compile.js"
export { NameRequest, UsedObjectFields } from "./policy/references/model.js"
export { CoverageRequest, CoverageService, RuleQuery, SearchedType } from "./analysis/rule-search/model.js"
export { Question } from "./evaluator/decisions/questions.js"
export { BoundaryDecision, Verdict } from "./evaluator/meaning/precedence.js"

// Analysis.
export { AcceptanceInput } from "./analysis/preview/acceptance.js"
export { AssertionInput, AssertionStatus } from "./analysis/assertions/model.js"
export type { ShownHost } from "./analysis/connections/shown.js"
export { LinkRequest, MapRequest } from "./analysis/map/model.js"
export { NodeKind } from "./analysis/map/nodes.js"
export { ApartCause, ApplyRequest, ReviewCause, SuggestionKind, SuggestRequest } from "./analysis/suggest/model.js"
export { BlastQuery } from "./analysis/blast-radius/BlastRadius.js"
export { DiffQuery, Obstacle, ReviewOptions, ReviewOutcome, RollbackRequest } from "./analysis/changes/model.js"
export { assertionNotation } from "./analysis/policy-files/assertions.js"
export { holdsOnlyTests, wasExported } from "./analysis/policy-files/export.js"
export {
  ApplyFilesRequest,
  ExportQuery,
  FilesRequest,
  NoteCause as PlanNoteCause,
  PlanRequest,
  PolicyFile,
  Problem,
  TestReport
} from "./analysis/policy-files/model.js"
export { mistake } from "./records/notation/mistakes.js"
export { byName, Flag, listOf, maybe, oneOrMore, type RuleSpec, type Selector, Text } from "./records/notation/model.js"
export { type Names, Register } from "./records/notation/Names.js"
export {
  AssertionSpec,
  LabelSet,
  LabelsSpec,
  PolicySpec,
  type RuleSetSpec,
  type ServiceSpec,
  VirtualServiceSpec
} from "./records/notation/object-specs.js"
export {
  firewallSettingsNotation,
  ipListNotation,
  labelGroupNotation,
  labelsCarriedBy,
  readListener,
  ruleSetNotation,
  secureConnectGatewayNotation,
  serviceNotation,
  virtualServerNotation,
  virtualServiceNotation
} from "./records/notation/objects.js"
export { boundaryNotation } from "./records/notation/rules.js"
export { readLabelSet, readPacket, readPortRange, readPorts } from "./records/notation/terms.js"
export { PreviewRequest } from "./analysis/preview/model.js"
export type { NamedRule, NamedWorkload } from "./analysis/decisions/names.js"

// Serving requests.
export { certificatesIn as pemCertificatesIn } from "./accounts/external-login/model.js"
export { hostNamesOf, otherIssuer, pairedHosts, strandedAmong, TrustReport } from "./inventory/authority/agents.js"
export {
  type AuthorityRecord,
  type PublicCertificate,
  readAuthority,
  selfSignedInUse
} from "./inventory/authority/record.js"
export { enrolServer, replaceAuthority, retireSelfSigned } from "./inventory/authority/servers.js"
export { CertificateProbe } from "./operations/health/CertificateProbe.js"
export { withLastKnownRevision } from "./store/catalog/Store.js"
export { queries } from "./engine/queries.js"
export { mapPage } from "./store/resources/listing.js"
export { closedTest, engineClosed } from "./engine/closed.js"
export { withoutIsolation } from "./engine/isolation.js"
export { ensure } from "./base/runtime/ensure.js"
export { decompressed } from "./base/runtime/decompressed.js"
export { onFirstCall } from "./base/runtime/onFirstCall.js"
export { derived } from "./base/runtime/derived.js"
export { freshRun } from "./base/runtime/freshRun.js"
export { Recent } from "./base/runtime/Recent.js"
export { sameData } from "./base/runtime/sameData.js"

// What the test double needs to seed, step and fork an engine.
export { shareReadModel } from "./engine/handover.js"
export { randomHex, randomUuid } from "./base/runtime/Entropy.js"
export { SimulatedTime } from "./base/runtime/SimulatedTime.js"
export { byKind, dayOf, type FlowKind, merged, newestFirst, type Sightings } from "./base/storage/buckets.js"
export { FlowHistory, isWithin, type Tally, tallyOf } from "./base/storage/FlowHistory.js"
export { makeMemoryStore, type MemoryStore } from "./base/storage/memory.js"

export { isLarge, leftAfter } from "./base/runtime/isLarge.js"
export { type JsonLimits, outlineOf, valueOf } from "./base/runtime/json.js"
export { groupBy } from "./base/runtime/groupBy.js"
export { writeCsv } from "./base/sheets/csv.js"
export { atOnce, inOneStep, noteConnection, type Paced, paced, yieldInTurn } from "./base/runtime/pacing.js"
export { maxItemsOf, parseInSlices } from "./base/schema/slices.js"
export { Budget, type Hold, holdMemory, MemoryBudget, type WhenFull } from "./store/access/MemoryBudget.js"
export type { Permission } from "./store/access/roles.js"
export { requirePermission } from "./store/catalog/permitted.js"
export { Abilities, RuleSetScopes } from "./accounts/users/standing.js"
export { RegionError } from "./base/errors.js"
export { inRealTime } from "./base/runtime/realTime.js"
export { regionNameOf, regionStorage } from "./engine/region.js"
export { RegionOffer } from "./inventory/agents/AgentProtocol.js"
export { joinSupercluster, regionNames, removeRegion } from "./operations/supercluster/membership.js"
export { promoteRegion } from "./operations/supercluster/promotion.js"
export { startRegion } from "./operations/supercluster/start.js"
export type { RegionLink } from "./store/regions/Exchange.js"
export { CurrentRegion, type OwnRegion } from "./store/regions/OwnRegion.js"
export { keyFor } from "./store/secrets/SecretKey.js"
