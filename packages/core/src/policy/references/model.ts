import { Schema } from "effect"
import { PrincipalId } from "../../accounts/permissions/model.js"
import type { Reference } from "../../base/errors.js"
import { exactlyOneOf, many } from "../../base/schema/fields.js"
import { BoundaryId } from "../../records/boundaries.js"
import { IpListId } from "../../records/ip-lists.js"
import { LabelGroupId } from "../../records/label-groups.js"
import { LabelId } from "../../records/labels.js"
import { RuleSetId } from "../../records/rule-sets.js"
import { SecurityPrincipalId } from "../../records/security-principals.js"
import { ServiceId } from "../../records/services.js"
import { VirtualServerId } from "../../records/virtual-servers.js"
import { VirtualServiceId } from "../../records/virtual-services.js"
import { WorkloadId } from "../../records/workloads.js"

/** Records of the kinds that a rule or an event can refer to. */
export const NameRequest = Schema.Struct({
  labels: many(LabelId),
  labelGroups: many(LabelGroupId),
  services: many(ServiceId),
  ipLists: many(IpListId),
  workloads: many(WorkloadId),
  virtualServices: many(VirtualServiceId),
  virtualServers: many(VirtualServerId),
  securityPrincipals: many(SecurityPrincipalId),
  ruleSets: many(RuleSetId),
  enforcementBoundaries: many(BoundaryId),
  authSecurityPrincipals: many(PrincipalId)
})
export interface NameRequest extends Schema.Schema.Encoded<typeof NameRequest> {}

export interface NamedRecord extends Reference {
  /** A label's is its value. Null if the caller may not read the record. */
  readonly name: string | null
  /** The key of a label or a label group. */
  readonly key: string | null
}

export const UsedObjectFields = Schema.Struct({
  label: Schema.optional(LabelId),
  labelGroup: Schema.optional(LabelGroupId),
  service: Schema.optional(ServiceId),
  ipList: Schema.optional(IpListId)
})

export const UsedObject = UsedObjectFields.pipe(
  Schema.filter((object) => exactlyOneOf(object, ["label", "labelGroup", "service", "ipList"]))
)
export interface UsedObject extends Schema.Schema.Type<typeof UsedObject> {}

/** The records of one kind that keep an object from being deleted. */
export interface Uses {
  readonly kind: string
  /** These use it only in the active policy, and let go of it once their pending change is provisioned. */
  readonly activeOnly: boolean
  readonly total: number
  /** The first few. Some kinds, such as permissions, have no names. */
  readonly listed: ReadonlyArray<Reference & { readonly name: string | null }>
}
