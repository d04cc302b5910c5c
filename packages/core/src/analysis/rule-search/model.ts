import { Schema, Struct } from "effect"
import { limits } from "../../base/limits.js"
import { Count, defaulted, exactlyOneOf, flag, list, LongText, many } from "../../base/schema/fields.js"
import type { RuleReference } from "../../evaluator/decisions/compile.js"
import { Question } from "../../evaluator/decisions/questions.js"
import { Actor } from "../../records/actors.js"
import { ContainerWorkloadId } from "../../records/containers.js"
import { IpListId } from "../../records/ip-lists.js"
import { LabelId } from "../../records/labels.js"
import { UpdateType } from "../../records/pending.js"
import { Resolution } from "../../records/rule-sets.js"
import { SecurityPrincipalId } from "../../records/security-principals.js"
import { Protocol, ServiceId, WindowsService } from "../../records/services.js"
import { VirtualServerId } from "../../records/virtual-servers.js"
import { VirtualServiceId } from "../../records/virtual-services.js"
import { WorkloadId } from "../../records/workloads.js"
import type { MatchedRules } from "../decisions/matched-rules.js"

export const SearchedType = Schema.Literal("sec_rules", "deny_rules", "override_deny_rules", "ip_tables_rules")
export type SearchedType = typeof SearchedType.Type

/** A service finds the rules that name it. Ports and programs find the rules that take in any part of them. */
export const SearchedService = Schema.Union(ServiceId, WindowsService)
export type SearchedService = typeof SearchedService.Type

const mostTerms = 1000

/**
 * Every criterion that is given must hold, and an empty list is no criterion. A list of actors is read like a side of a
 * rule: labels of one key are alternatives, different keys must all hold, and each other actor is enough by itself.
 */
export const RuleQuery = Schema.Struct({
  providers: many(Actor, mostTerms),
  consumers: many(Actor, mostTerms),
  providersOrConsumers: many(Actor, mostTerms),
  /** Also finds the rules that can apply to the actors through a label group, a scope, `ams` or an IP list. */
  resolveActors: flag(false),
  ingressServices: many(SearchedService, mostTerms),
  consumingSecurityPrincipals: many(SecurityPrincipalId, mostTerms),
  description: Schema.optional(LongText),
  enabled: Schema.optional(Schema.Boolean),
  secConnect: Schema.optional(Schema.Boolean),
  machineAuth: Schema.optional(Schema.Boolean),
  stateless: Schema.optional(Schema.Boolean),
  unscopedConsumers: Schema.optional(Schema.Boolean),
  /** Null finds the rules with nothing pending. */
  updateType: Schema.optional(Schema.NullOr(UpdateType)),
  ruleTypes: defaulted(list(SearchedType, { min: 1, max: SearchedType.literals.length }), ["sec_rules"]),
  /** At most how many rules to return, of all types together. */
  limit: Schema.optional(Count)
})
export interface RuleQuery extends Schema.Schema.Encoded<typeof RuleQuery> {}

/** Override denies are among `denyRules`. */
export interface FoundRules extends Omit<MatchedRules, "boundaries"> {
  /** How many rules of the searched types the caller may see, whatever the criteria. */
  readonly total: number
  /** How many of them meet the criteria, whatever the limit. */
  readonly matched: number
}

const endFields = {
  /** Every workload that carries all of these labels. */
  labels: Schema.optional(list(LabelId, { max: limits.labelDimensions })),
  workload: Schema.optional(WorkloadId),
  containerWorkload: Schema.optional(ContainerWorkloadId),
  /** Every address of the list or, if it has none, every name. */
  ipList: Schema.optional(IpListId),
  virtualService: Schema.optional(VirtualServiceId),
  virtualServer: Schema.optional(VirtualServerId),
  /** `ams` is every workload, and `all` is every address. */
  actors: Schema.optional(Schema.Literal("ams", "all"))
}

export const CoverageEnd = Schema.Struct(endFields).pipe(
  Schema.filter((end) => exactlyOneOf(end, Struct.keys(endFields)))
)
export type CoverageEnd = typeof CoverageEnd.Type

export const CoverageService = Schema.Struct({
  proto: Protocol,
  ...Struct.pick(Question.fields, "port", "icmpType", "icmpCode", "processName", "windowsServiceName"),
  /** The destination's system, where it is not to be taken from a workload's own record. */
  osType: Schema.optional(Schema.Literal("windows", "linux"))
})
export type CoverageService = typeof CoverageService.Type

const EndResolution = defaulted(Resolution, ["workloads"])

export const CoverageRequest = Schema.Struct({
  source: CoverageEnd,
  destination: CoverageEnd,
  services: list(CoverageService),
  /** What an end that is given as `labels` or `ams` stands for. */
  resolveLabelsAs: defaulted(Schema.Struct({ source: EndResolution, destination: EndResolution }), {
    source: ["workloads"],
    destination: ["workloads"]
  })
})
export interface CoverageRequest extends Schema.Schema.Encoded<typeof CoverageRequest> {}

const mostServices = 100_000

export const CoverageRequests = list(CoverageRequest).pipe(
  Schema.filter(
    (requests) =>
      requests.reduce((sum, { services }) => sum + services.length, 0) <= mostServices ||
      `must ask about at most ${mostServices} services in all`
  )
)

/** The rules that each cover one service between two ends, in the order of the policy. */
export interface Coverage {
  readonly rules: ReadonlyArray<RuleReference>
  /** Ordinary deny rules and boundaries. */
  readonly denyRules: ReadonlyArray<RuleReference>
  readonly overrideDenyRules: ReadonlyArray<RuleReference>
}
