import { LabelGroups } from "@firebreak/core"
import { Effect } from "effect"
import { implement } from "../operations/Group.js"
import { pageOf, resourceHandlers } from "../operations/resource.js"
import { presented } from "../wire/common.js"
import { labelGroupsApi } from "./api.js"

export const labelGroups = implement("label_groups", labelGroupsApi, {
  ...resourceHandlers(LabelGroups, (group) => ({
    ...presented(group),
    labels: group.labelRecords,
    subGroups: group.subGroupRecords
  })),
  memberOf: ({ orgId, version, params, query }) =>
    Effect.flatMap(LabelGroups, (groups) => groups.memberOf(orgId, params.id, { version })).pipe(
      Effect.map((all) => pageOf(all, query))
    ),
  allLabels: ({ orgId, version, params, query }) =>
    Effect.flatMap(LabelGroups, (groups) => groups.allLabels(orgId, params.id, { version })).pipe(
      Effect.map((all) => pageOf(all, query))
    )
})
