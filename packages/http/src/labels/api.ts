import { LabelDimensionId, LabelId } from "@firebreak/core"
import { LabelDimensionInput, LabelInput, queries } from "@firebreak/core/internal"
import { Schema } from "effect"
import { org } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi } from "../operations/resource.js"
import { Caps, deletionStamps, stamps, Usage } from "../wire/common.js"
import { href } from "../wire/forms.js"

export const labelsApi = resourceApi({
  path: `${org}/labels`,
  nouns: ["a label", "labels"],
  id: LabelId,
  query: query(queries.labels),
  input: LabelInput,
  record: Schema.Struct({ href: href(LabelId), ...LabelInput.fields, deleted: Schema.Boolean, usage: Usage, ...stamps })
})

export const labelDimensionsApi = resourceApi({
  path: `${org}/label_dimensions`,
  nouns: ["a label dimension", "label dimensions"],
  id: LabelDimensionId,
  query: query(queries.labelDimensions),
  input: LabelDimensionInput,
  record: Schema.Struct({
    href: href(LabelDimensionId),
    ...LabelDimensionInput.fields,
    displayInfo: Schema.NullOr(LabelDimensionInput.fields.displayInfo.from),
    usage: Schema.Struct({ labels: Schema.Boolean, labelGroups: Schema.Boolean }),
    deleted: Schema.Boolean,
    caps: Caps,
    ...deletionStamps
  })
})
