import { LabelDimensions, Labels } from "@firebreak/core"
import { implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { labelDimensionsApi, labelsApi } from "./api.js"

export const labels = implement("labels", labelsApi, resourceHandlers(Labels, presented))

export const labelDimensions = implement(
  "label_dimensions",
  labelDimensionsApi,
  resourceHandlers(LabelDimensions, (dimension) => ({ ...presented(dimension), usage: dimension.usedBy }))
)
