export { type Caller, CurrentCaller, type Grant, onBehalfOf, systemCaller } from "./access/Caller.js"
export type { Role } from "./access/roles.js"
export { withOneRevision } from "./catalog/Store.js"
export { createEngine, type Engine, type EngineOptions } from "./engine/createEngine.js"
export { backgroundLayer, engineLayer, type EngineServices } from "./engine/services.js"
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

export * from "./wiring/access.exports.js"
export * from "./wiring/login.exports.js"
export * from "./wiring/agents.exports.js"
export * from "./wiring/containers.exports.js"
export * from "./wiring/traffic.exports.js"
export * from "./wiring/events.exports.js"
export * from "./wiring/reports.exports.js"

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
