import { Schema } from "effect"
import type { Reference } from "../base/errors.js"
import { Count, flag, LongText, many, Name, nullable } from "../base/schema/fields.js"
import { idOf, Serial } from "../base/schema/ids.js"
import { BoundaryId } from "./boundaries.js"
import { type Author, defineKind, stamps, type Stored } from "./catalog/Kind.js"
import type { Row } from "./catalog/Table.js"
import { FirewallSettingsId } from "./firewall-settings.js"
import { IpListId } from "./ip-lists.js"
import { LabelGroupId } from "./label-groups.js"
import type { UpdateType } from "./pending.js"
import { RuleSetId } from "./rule-sets.js"
import { SecureConnectGatewayId } from "./secure-connect.js"
import { ServiceId } from "./services.js"
import { VirtualServerId } from "./virtual-servers.js"
import { VirtualServiceId } from "./virtual-services.js"

const most = 100_000

/** Some of the policy's objects. A subset that lists nothing selects nothing. */
export const ChangeSubset = Schema.Struct({
  labelGroups: many(LabelGroupId, most),
  services: many(ServiceId, most),
  ruleSets: many(RuleSetId, most),
  ipLists: many(IpListId, most),
  virtualServices: many(VirtualServiceId, most),
  firewallSettings: many(FirewallSettingsId, most),
  virtualServers: many(VirtualServerId, most),
  enforcementBoundaries: many(BoundaryId, most),
  secureConnectGateways: many(SecureConnectGatewayId, most)
})
export type ChangeSubset = typeof ChangeSubset.Encoded

/** The names of the provisionable collections. */
export type Collection = keyof typeof ChangeSubset.Type

/** With no subset, every pending change is meant. */
export const Selection = Schema.Struct({ subset: Schema.optional(ChangeSubset) })
export interface Selection extends Schema.Schema.Encoded<typeof Selection> {}

/** With `overrideAssertions`, which only an owner may set, the change goes through even if it breaks an assertion. */
export const Override = Schema.Struct({ overrideAssertions: flag(false) })
export interface Override extends Schema.Schema.Encoded<typeof Override> {}

export const Revert = Schema.Struct({
  ...Selection.fields,
  /** From the diff of the draft. The revert is refused unless that diff, of which a subset is a part, is still the same. */
  diffDigest: Schema.optional(Name)
})
export interface Revert extends Schema.Schema.Encoded<typeof Revert> {}

export const Provision = Schema.Struct({
  ...Selection.fields,
  ...Override.fields,
  message: nullable(LongText),
  /** From a preview. The provision is refused unless its changes are the very ones that were previewed. */
  changesDigest: Schema.optional(Name)
})
export interface Provision extends Schema.Schema.Encoded<typeof Provision> {}

export const PolicyVersionId = idOf("policy_version", Serial)

/** One provision. Its id is the version's number. */
export const PolicyVersion = Schema.Struct({
  id: PolicyVersionId,
  message: Schema.NullOr(Schema.String),
  workloadsAffected: Count,
  /** All the objects in the version by collection, not only those that it changed. */
  objectCounts: Schema.Record({ key: Schema.String, value: Count }),
  ...stamps
})
export interface PolicyVersion extends Schema.Schema.Type<typeof PolicyVersion> {}

export const policyVersionKind = defineKind({ name: "policy_version", schema: PolicyVersion })

/** An object that differs between two versions of the policy. */
export interface ObjectChange extends Reference {
  readonly collection: Collection
  readonly name: string
  readonly updateType: UpdateType
  readonly updatedAt: string
  readonly updatedBy: Author
}

/**
 * What is archived for each version: the objects that it changed, each with its row in the version before. Undoing
 * these one version at a time leads from the active policy back to any older one.
 */
export type VersionArchive = ReadonlyArray<ObjectChange & { readonly before: Row<Stored> | null }>

export const versionArchiveKind = "policy_version_changes"
