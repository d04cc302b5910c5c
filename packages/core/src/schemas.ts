// The schemas of records, inputs and queries, from which an adapter such as the REST API derives its own forms.
import { assertions } from "./assertions/Assertions.js"
import { boundaries } from "./boundaries/Boundaries.js"
import { ipLists } from "./ip-lists/IpLists.js"
import { labelGroups } from "./label-groups/LabelGroups.js"
import { labelDimensions } from "./labels/LabelDimensions.js"
import { labels } from "./labels/Labels.js"
import { querySchema } from "./resources/listing.js"
import { allowRules, denyRules, ipTablesRules } from "./rule-sets/rule-types.js"
import { ruleSets } from "./rule-sets/RuleSets.js"
import { securityPrincipals } from "./security-principals/SecurityPrincipals.js"
import { services } from "./services/Services.js"
import { discoveredVirtualServers, virtualServers } from "./virtual-servers/VirtualServers.js"
import { serviceBindings } from "./virtual-services/ServiceBindings.js"
import { virtualServices } from "./virtual-services/VirtualServices.js"
import { workloads } from "./workloads/resource.js"

export { IpAddress } from "./addresses/address.js"
export { Author } from "./catalog/Kind.js"
export { LabelExpression } from "./resources/filters.js"
export { externalData, list, LongText, patchOf } from "./schema/fields.js"
export { type Id, kindOfId } from "./schema/ids.js"
export { parse } from "./schema/parse.js"

export { NetworkId } from "./orgs/model.js"
export { WorkloadSettingsInput } from "./settings/model.js"

export * from "./wiring/access.exports.js"
export * from "./wiring/login.exports.js"
export * from "./wiring/agents.exports.js"
export * from "./wiring/containers.exports.js"
export * from "./wiring/traffic.exports.js"
export * from "./wiring/events.exports.js"
export * from "./wiring/reports.exports.js"
export { LabelDimensionInput, LabelInput } from "./labels/model.js"
export { SecurityPrincipalInput } from "./security-principals/model.js"
export { isLoopback } from "./workloads/addresses.js"
export { EnforcementMode, VisibilityLevel, WorkloadInput, WorkloadInterface } from "./workloads/model.js"

export { BoundaryInput } from "./boundaries/model.js"
export { FirewallSettingsId, FirewallSettingsInput } from "./firewall-settings/model.js"
export { IpListInput } from "./ip-lists/model.js"
export { LabelGroupInput } from "./label-groups/model.js"
export { ChangeSubset, type ObjectChange, Override, PolicyVersionId } from "./provisioning/model.js"
export { Version } from "./provisioning/history.js"
export { UpdateType } from "./provisioning/pending.js"
export { Actor } from "./rule-sets/actors.js"
export { DenyRuleInput, IpTablesRuleInput, RuleInput, ruleSetFields } from "./rule-sets/model.js"
export { hasPorts, isIcmp, ServiceInput, WindowsService } from "./services/model.js"
export { DiscoveredVirtualServerInput, VirtualServerInput } from "./virtual-servers/model.js"
export { ServiceBindingInput, VirtualServiceInput } from "./virtual-services/model.js"

export type { FoundRule, RuleReference } from "./decisions/matched-rules.js"
export { CoverageRequest, CoverageService, RuleQuery, SearchedType } from "./rule-search/model.js"
export { Question } from "./decisions/questions.js"
export { BoundaryDecision, Verdict } from "./decisions/verdicts.js"

export { AssertionInput, AssertionStatus } from "./assertions/model.js"
export { BlastQuery } from "./blast-radius/BlastRadius.js"
export { PreviewRequest } from "./preview/model.js"
export type { NamedRule, NamedWorkload } from "./reachability/connections.js"

/** What each list can be asked. */
export const queries = {
  labels: labels.query,
  labelDimensions: labelDimensions.query,
  securityPrincipals: securityPrincipals.query,
  workloads: workloads.query,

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
