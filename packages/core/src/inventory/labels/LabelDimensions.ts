import { Effect, Either, Predicate } from "effect"
import { Immutable, InUse } from "../../base/errors.js"
import { limits } from "../../base/limits.js"
import { invalid } from "../../base/schema/parse.js"
import { deletedKey, type Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { labelGroupKind } from "../../records/label-groups.js"
import {
  builtInDimensions,
  keyIndex,
  type LabelDimension,
  LabelDimensionId,
  LabelDimensionInput,
  labelDimensionKind,
  labelKind
} from "../../records/labels.js"
import { Store } from "../../store/catalog/Store.js"
import { crud, type Crud, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { externalDataFilters, named } from "../../store/resources/filters.js"
import { patched, Resource } from "../../store/resources/Resource.js"

/** Only the built-in dimensions have a place of their own in the order. Terraform fails on one that it did not set. */
const builtInOrdinals = new Map(Object.keys(builtInDimensions).map((key, index) => [key, (index + 1) * 1_000_000]))

const firstLabel = (view: View, key: string): Stored | undefined => view.table(labelKind).first(keyIndex(key))

const firstGroup = (view: View, key: string): Stored | undefined =>
  view.table(labelGroupKind).first(keyIndex(key)) ?? view.table(labelGroupKind.active).first(keyIndex(key))

export const labelDimensions = new Resource({
  kind: labelDimensionKind,
  capability: "objects",
  input: LabelDimensionInput,
  id: (tx) => LabelDimensionId.make(tx.uuid()),
  fixed: ["key"],
  adjust: (patch, { displayInfo }) =>
    Predicate.isRecord(patch.displayInfo) ? { ...patch, displayInfo: patched(displayInfo, patch.displayInfo) } : patch,
  build: (fields, { tx, stored, previous }) => {
    const table = tx.view.table(labelDimensionKind)
    if (previous === undefined && table.size - table.count(deletedKey) >= limits.labelDimensions) {
      return invalid([], `would exceed the limit of ${limits.labelDimensions} label dimensions`)
    }
    const info = fields.displayInfo
    const displayInfo = {
      icon: info.icon || null,
      initial: info.initial || null,
      backgroundColor: info.backgroundColor || null,
      foregroundColor: info.foregroundColor || null,
      sortOrdinal: info.sortOrdinal ?? builtInOrdinals.get(fields.key) ?? null,
      displayNamePlural: info.displayNamePlural || null
    }
    return Either.right({ ...fields, displayInfo, ...stored })
  },
  filters: {
    key: named((dimension: LabelDimension) => dimension.key),
    displayName: named((dimension: LabelDimension) => dimension.displayName),
    ...externalDataFilters
  },
  details: ({ key, deletedAt }, { view }) => ({
    usedBy: {
      labels: deletedAt === null && firstLabel(view, key) !== undefined,
      labelGroups: deletedAt === null && firstGroup(view, key) !== undefined
    }
  }),
  onDelete: ({ id, key }, { view }) => {
    const target = { kind: labelDimensionKind.name, id }
    if (Object.hasOwn(builtInDimensions, key)) return Either.left(new Immutable(target))
    const [label, group] = [firstLabel(view, key), firstGroup(view, key)]
    const holder = label ? { kind: labelKind.name, id: label.id } : group && { kind: labelGroupKind.name, id: group.id }
    return holder === undefined ? Either.void : Either.left(new InUse({ ...target, holder }))
  }
})

export interface ShownLabelDimension extends ShownBy<typeof labelDimensions> {}
export interface LabelDimensionQuery extends QueryOf<typeof labelDimensions> {}

type Operations = Crud<LabelDimensionId, ShownLabelDimension, LabelDimensionQuery, LabelDimensionInput>

/** The keys that labels may have. */
export class LabelDimensions extends Effect.Service<LabelDimensions>()("firebreak/LabelDimensions", {
  effect: Effect.map(Store, (store): Operations => crud(store, labelDimensions))
}) {}
