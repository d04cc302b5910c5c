import { Schema } from "effect"
import { defaulted, flag, list, Name } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial } from "../base/schema/ids.js"
import { side } from "./actors.js"
import { definePolicyKind, stamps } from "./catalog/Kind.js"
import { NetworkType } from "./rule-sets.js"
import { IngressService } from "./services.js"

export const BoundaryId: IdSchema<BoundaryId> = idOf("enforcement_boundary", Serial)
export type BoundaryId = Branded<number, "enforcement_boundary">

export const BoundaryInput = Schema.Struct({
  name: Name,
  enabled: flag(true),
  providers: side("ipList"),
  consumers: side("ipList"),
  ingressServices: list(IngressService, { min: 1 }),
  networkType: defaulted(NetworkType, "brn")
})
export interface BoundaryInput extends Schema.Schema.Encoded<typeof BoundaryInput> {}

export const Boundary = Schema.Struct({ id: BoundaryId, ...BoundaryInput.fields, ...stamps })
export type Boundary = typeof Boundary.Type

export const boundaryKind = definePolicyKind({
  name: "enforcement_boundary",
  schema: Boundary,
  unique: ({ name }) => [["name", name]]
})
