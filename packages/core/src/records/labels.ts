import { Predicate, Schema } from "effect"
import { defaulted, externalData, integer, Name, nullable, ShortText, text } from "../base/schema/fields.js"
import { type Branded, idOf, type IdSchema, Serial, Uuid } from "../base/schema/ids.js"
import { defineKind, externalClaim, stamps } from "./catalog/Kind.js"
import type { View } from "./catalog/View.js"

export const LabelKey = text(1, 64)

export const LabelId: IdSchema<LabelId> = idOf("label", Serial)
export type LabelId = Branded<number, "label">

export const LabelInput = Schema.Struct({ key: LabelKey, value: Name, ...externalData })
export interface LabelInput extends Schema.Schema.Encoded<typeof LabelInput> {}

export const Label = Schema.Struct({ id: LabelId, ...LabelInput.fields, ...stamps })
export interface Label extends Schema.Schema.Type<typeof Label> {}

export const keyIndex = (key: string): string => `key:${key}`

export const valueClaim = ({ key, value }: Pick<Label, "key" | "value">): readonly [string, string] => [
  "key_and_value",
  JSON.stringify([key, value])
]

export const labelKind = defineKind({
  name: "label",
  schema: Label,
  deletion: "soft",
  unique: (label) => [valueClaim(label), ...externalClaim(label)],
  index: (label) => [keyIndex(label.key)]
})

export const LabelDimensionId: IdSchema<LabelDimensionId> = idOf("label_dimension", Uuid)
export type LabelDimensionId = Branded<string, "label_dimension">

const Colour = Schema.String.pipe(
  Schema.pattern(/^(?:#(?:[0-9a-fA-F]{3}){1,2})?$/, { description: "a colour as #rgb or #rrggbb" })
)

const DisplayInfo = Schema.Struct({
  icon: nullable(ShortText),
  initial: nullable(text(0, 2)),
  backgroundColor: nullable(Colour),
  foregroundColor: nullable(Colour),
  sortOrdinal: nullable(integer(0, Number.MAX_SAFE_INTEGER)),
  displayNamePlural: nullable(ShortText)
})

export const LabelDimensionInput = Schema.Struct({
  key: LabelKey.pipe(Schema.pattern(/^[\w.-]+$/, { description: "a key of letters, digits, '_', '.' and '-'" })),
  displayName: Name,
  displayInfo: defaulted(DisplayInfo, DisplayInfo.make({})),
  ...externalData
})
export interface LabelDimensionInput extends Schema.Schema.Encoded<typeof LabelDimensionInput> {}

export const LabelDimension = Schema.Struct({ id: LabelDimensionId, ...LabelDimensionInput.fields, ...stamps })
export type LabelDimension = typeof LabelDimension.Type

export const labelDimensionKind = defineKind({
  name: "label_dimension",
  schema: LabelDimension,
  deletion: "soft",
  unique: (dimension) => [["key", dimension.key], ...externalClaim(dimension)]
})

export const builtInDimensions = { role: "Role", app: "Application", env: "Environment", loc: "Location" } as const

export const labelsOf = (view: View, ids: ReadonlyArray<LabelId>): Array<Label> => {
  const table = view.table(labelKind)
  return ids.map((id) => table.get(id)).filter(Predicate.isNotUndefined)
}
