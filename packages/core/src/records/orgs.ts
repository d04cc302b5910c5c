import { Schema } from "effect"
import { Count, defaulted, Name, nullable } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, OrgId, Uuid } from "../base/schema/ids.js"
import { defineKind, stamps } from "./catalog/Kind.js"

/** The stored format in whose terms this release writes policy. */
export const policyFormat = 2

export const Org = Schema.Struct({
  id: OrgId,
  name: Name,
  policyFormat: defaulted(Count, 1),
  /** The revision at which the org's policy was brought up from an earlier format, if it was. */
  upgradeRevision: nullable(Count),
  ...stamps
})
export interface Org extends Schema.Schema.Type<typeof Org> {}

export const orgKind = defineKind({ name: "org", schema: Org, serverWide: true })

export const NetworkId: IdSchema<NetworkId> = idOf("network", Uuid)
export type NetworkId = Branded<string, "network">

/** Each org has one network, to which every interface belongs. */
export const Network = Schema.Struct({ id: NetworkId, name: Name, ...stamps })
export interface Network extends Schema.Schema.Type<typeof Network> {}

export const networkKind = defineKind({ name: "network", schema: Network })
