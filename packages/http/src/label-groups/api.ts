import { type LabelGroup, LabelGroupId } from "@firebreak/core"
import { LabelGroupInput, queries } from "@firebreak/core/internal"
import { Schema } from "effect"
import { collection, operation, policy } from "../operations/Operation.js"
import { query } from "../operations/query.js"
import { resourceApi, unfiltered } from "../operations/resource.js"
import { LabelSummary, policyStamps, Usage } from "../wire/common.js"
import { href } from "../wire/forms.js"
import { writtenAs } from "../wire/write.js"

const path = `${policy}/label_groups` as const

const GroupSummary = writtenAs(
  Schema.Struct({ href: href(LabelGroupId), name: Schema.String }),
  ({ id, name }: LabelGroup) => ({
    href: id,
    name
  })
)

const about = { method: "GET", experimental: true, params: { id: LabelGroupId }, query: unfiltered } as const

export const labelGroupsApi = {
  ...resourceApi({
    path,
    nouns: ["a label group", "label groups"],
    experimental: true,
    id: LabelGroupId,
    query: query(queries.labelGroups),
    input: LabelGroupInput,
    record: Schema.Struct({
      href: href(LabelGroupId),
      ...LabelGroupInput.fields,
      labels: Schema.Array(LabelSummary),
      subGroups: Schema.Array(GroupSummary),
      usage: Usage,
      ...policyStamps
    })
  }),
  memberOf: operation({
    ...about,
    path: `${path}/:id/member_of`,
    summary: "List the groups that hold a label group",
    reply: collection(GroupSummary)
  }),
  allLabels: operation({
    ...about,
    path: `${path}/:id/all_labels`,
    summary: "List the labels of a label group and of its sub-groups",
    reply: collection(LabelSummary)
  })
}
