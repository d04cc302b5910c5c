import { Schema } from "effect"
import { described, externalData, many } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Uuid } from "../base/schema/ids.js"
import { definePolicyKind, nameAndExternalClaims, stamps } from "./catalog/Kind.js"
import { keyIndex, LabelId, LabelKey } from "./labels.js"

export const LabelGroupId: IdSchema<LabelGroupId> = idOf("label_group", Uuid)
export type LabelGroupId = Branded<string, "label_group">

export const LabelGroupInput = Schema.Struct({
  ...described,
  key: LabelKey,
  labels: many(LabelId),
  subGroups: many(LabelGroupId),
  ...externalData
})
export interface LabelGroupInput extends Schema.Schema.Encoded<typeof LabelGroupInput> {}

export const LabelGroup = Schema.Struct({ id: LabelGroupId, ...LabelGroupInput.fields, ...stamps })
export interface LabelGroup extends Schema.Schema.Type<typeof LabelGroup> {}

export const labelGroupKind = definePolicyKind({
  name: "label_group",
  schema: LabelGroup,
  unique: nameAndExternalClaims,
  index: (group) => [keyIndex(group.key)]
})
