import { Effect, Either } from "effect"
import type { Refusal } from "../../base/errors.js"
import type { OrgId } from "../../base/schema/ids.js"
import { invalid } from "../../base/schema/parse.js"
import { checkDimension } from "../../inventory/labels/rules.js"
import { policyUsage, usesOf } from "../../inventory/labels/usage.js"
import { referenceKey } from "../../records/catalog/Kind.js"
import { containsItself, membersOf } from "../../records/label-group-members.js"
import { type LabelGroup, LabelGroupId, LabelGroupInput, labelGroupKind } from "../../records/label-groups.js"
import { type Label, labelKind, labelsOf } from "../../records/labels.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { extending, type QueryOf, type ShownBy } from "../../store/resources/crud.js"
import { describedFilters, equals, externalDataFilters, FilterText } from "../../store/resources/filters.js"
import { readAtVersion } from "../../store/versions/at-version.js"
import { draftCrud, type DraftCrud, policyResource } from "../../store/versions/drafts.js"
import type { AtVersion } from "../../store/versions/history.js"

export const labelGroups = policyResource({
  kind: labelGroupKind,
  capability: "objects",
  input: LabelGroupInput,
  id: (tx) => LabelGroupId.make(tx.uuid()),
  fixed: ["key"],
  build: (fields, { tx: { view }, stored, previous }) => {
    const group = { ...fields, ...stored }
    const groups = view.table(labelGroupKind)
    const isForeign = (member: { readonly key: string } | undefined): boolean => !!member && member.key !== group.key
    if (group.labels.some((id) => isForeign(view.table(labelKind).get(id)))) {
      return invalid("labels", "must all have the group's key")
    }
    if (group.subGroups.some((id) => isForeign(groups.get(id))))
      return invalid("subGroups", "must all have the group's key")
    // Nothing refers to a new group yet, so only an update can close a cycle.
    if (previous !== undefined && containsItself(groups, group)) {
      return invalid("subGroups", "would form a cycle, in which the group contains itself")
    }
    return Either.map(checkDimension(view, group.key), () => group)
  },
  filters: { ...describedFilters, key: equals(FilterText, (group: LabelGroup) => group.key), ...externalDataFilters },
  details: (group, { view }) => ({
    labelRecords: labelsOf(view, group.labels),
    subGroupRecords: group.subGroups.flatMap((id) => view.table(labelGroupKind).get(id) ?? [])
  }),
  usage: ({ id }, view) => {
    const uses = usesOf(view, { kind: labelGroupKind.name, id })
    const blockedConnectionRejectScopes = uses.inSettings((settings) => settings.blockedConnectionRejectScopes)
    return { ...policyUsage(uses), blockedConnectionRejectScopes }
  }
})

export interface ShownLabelGroup extends ShownBy<typeof labelGroups> {}
export interface LabelGroupQuery extends QueryOf<typeof labelGroups>, AtVersion {}

type Operations = DraftCrud<LabelGroupId, ShownLabelGroup, LabelGroupQuery, LabelGroupInput>

/** Named sets of the labels of one key. Groups may nest to any depth. */
export class LabelGroups extends Effect.Service<LabelGroups>()("firebreak/LabelGroups", {
  effect: Effect.map(Store, (store) => {
    const about =
      <A>(answer: (reading: Reading, id: LabelGroupId) => A) =>
      (orgId: OrgId, id: LabelGroupId, at?: AtVersion): Read<A, Refusal> =>
        Effect.flatMap(readAtVersion(store, orgId, ["objects", "read"], at), (reading) =>
          Either.map(labelGroups.find(reading, id), () => answer(reading, id))
        )

    return extending<Operations>(draftCrud(store, labelGroups))({
      /** The groups that list this one as a sub-group. */
      memberOf: about(({ view }, id): ReadonlyArray<LabelGroup> => [
        ...view.table(labelGroupKind).find(referenceKey({ kind: labelGroupKind.name, id }))
      ]),
      /** The labels of the group and of all its sub-groups, once each. */
      allLabels: about(({ view }, id): ReadonlyArray<Label> =>
        labelsOf(view, [...membersOf(view.table(labelGroupKind), id)])
      )
    })
  })
}) {}
