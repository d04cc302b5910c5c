import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import { claimKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { type Label, labelKind, valueClaim } from "../../records/labels.js"
import type { Workload } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { labels } from "../labels/Labels.js"
import { relabeller } from "../workloads/edits.js"
import { workloads } from "../workloads/resource.js"
import type { Edit, LabelName } from "./edits.js"

export const labelNamed = (view: View, name: LabelName): Label | undefined =>
  view.table(labelKind).first(claimKey(valueClaim(name)))

/** Creates or updates one workload, with the labels that it needs, under the same checks as any other write. */
export const writeEdit = (tx: Transaction, { before, fields, labels: names }: Edit): OrRefusal<Workload> => {
  const found = names.map((name) => {
    const label = labelNamed(tx.view, name)
    return Either.map(label === undefined ? labels.create(tx, name) : Either.right(label), ({ id }) => id)
  })
  return Either.flatMap(Either.all(found), (ids) =>
    before === undefined
      ? workloads.create(tx, { ...fields, labels: ids })
      : workloads.update(tx, before.id, {
          ...fields,
          labels: relabeller(tx.view, { labels: ids, removeKeys: [] })(before.labels)
        })
  )
}
