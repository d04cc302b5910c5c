import { Schema } from "effect"
import { definePolicyKind, stamps } from "../catalog/Kind.js"
import { side } from "../rule-sets/actors.js"
import { NetworkType } from "../rule-sets/model.js"
import { defaulted, flag, list, Name } from "../schema/fields.js"
import { idOf, Serial } from "../schema/ids.js"
import { IngressService } from "../services/model.js"

export const BoundaryId = idOf("enforcement_boundary", Serial)
export type BoundaryId = typeof BoundaryId.Type

export const BoundaryInput = Schema.Struct({
  name: Name,
  enabled: flag(true),
  providers: side("ipList"),
  consumers: side("ipList"),
  ingressServices: list(IngressService, { min: 1 }),
  networkType: defaulted(NetworkType, "brn")
})
export type BoundaryInput = typeof BoundaryInput.Encoded

export const Boundary = Schema.Struct({ id: BoundaryId, ...BoundaryInput.fields, ...stamps })
export type Boundary = typeof Boundary.Type

export const boundaryKind = definePolicyKind({
  name: "enforcement_boundary",
  schema: Boundary,
  unique: ({ name }) => [["name", name]]
})
