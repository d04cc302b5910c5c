import { type LabelDimension, LabelDimensions, Labels } from "@firebreak/core"
import { Predicate } from "effect"
import { type Call, implement } from "../operations/Group.js"
import { resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { labelDimensionsApi, labelsApi } from "./api.js"

export const labels = implement("labels", labelsApi, resourceHandlers(Labels, presented))

type DisplayInfo = LabelDimension["displayInfo"]

const showing = (displayInfoOf: (dimension: LabelDimension) => DisplayInfo | null) =>
  resourceHandlers(LabelDimensions, (dimension) => ({
    ...presented(dimension),
    displayInfo: displayInfoOf(dimension),
    usage: dimension.usedBy
  }))

const withInitial = showing(({ displayInfo, displayName }) => ({
  ...displayInfo,
  initial: displayInfo.initial ?? [...displayName][0] ?? null
}))

/** Terraform takes whatever it did not set for drift, and would plan to remove it on every run. */
const asSet = showing(({ displayInfo }) => (Object.values(displayInfo).every(Predicate.isNull) ? null : displayInfo))

const suiting = ({ clientCompat }: Call): typeof asSet => (clientCompat ? asSet : withInitial)

export const labelDimensions = implement("label_dimensions", labelDimensionsApi, {
  ...withInitial,
  list: (call) => suiting(call).list(call),
  get: (call) => suiting(call).get(call),
  create: (call) => suiting(call).create(call)
})
