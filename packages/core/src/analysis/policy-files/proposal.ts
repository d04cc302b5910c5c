/** Makes a proposal of what a reconciliation has written. */
import { Either } from "effect"
import { digestOf, shortDigestOf } from "../../base/digests.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { withChanges } from "../../policy/provisioning/impact.js"
import { namerFor } from "../../policy/provisioning/namer.js"
import type { Kind, Stored } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { labelDimensionKind, labelKind } from "../../records/labels.js"
import { byFields, differencesOf } from "../../records/notation/differences.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { assertionKind } from "../assertions/model.js"
import { byName, diffOf } from "../changes/diff.js"
import type { ObjectDiff, Obstacle } from "../changes/model.js"
import { activeVersionOf, outdated, type Proposal } from "../changes/review.js"
import { assertionNotation } from "./assertions.js"
import type { Matching } from "./matching.js"
import { ownershipKind } from "./ownership.js"
import { Reconciliation, type Task } from "./Reconciliation.js"

const createdIn = <A extends Stored>(kind: Kind<A>, before: View, after: View, nameOf: (record: A) => string) =>
  before
    .table(kind)
    .differences(after.table(kind))
    .map((record): ObjectDiff => ({
      kind: kind.name,
      object: null,
      name: nameOf(record),
      action: "create",
      edited: null,
      differences: []
    }))
    .sort(byName)

const newLabels = (before: View, after: View): Array<ObjectDiff> => [
  ...createdIn(labelDimensionKind, before, after, ({ key }) => key),
  ...createdIn(labelKind, before, after, ({ key, value }) => `${key}=${value}`)
]

function* assertionDiffs(reading: Reading, after: View): Paced<Array<ObjectDiff>> {
  const tables = [reading.view.table(assertionKind), after.table(assertionKind)] as const
  const namers = [namerFor(reading), namerFor(reading, after)] as const
  const diffs: Array<ObjectDiff> = []
  for (const [id, name] of new Map(tables[0].differences(tables[1]).map((record) => [record.id, record.name]))) {
    const forms = [tables[0].get(id), tables[1].get(id)] as const
    const action = forms[0] === undefined ? "create" : forms[1] === undefined ? "delete" : "update"
    const differences = yield* differencesOf(byFields(assertionNotation), forms, namers)
    diffs.push({
      kind: assertionKind.name,
      object: { kind: assertionKind.name, id },
      name,
      action,
      edited: null,
      differences
    })
  }
  return diffs.sort(byName)
}

/** A folder that has lost a part, or is not the one that was meant, looks like a wish to delete most of something. */
const massDeletions = (view: View, matchings: ReadonlyArray<Matching>): Array<Obstacle> => {
  const isEmpty = matchings.every(({ matches }) => matches.length === 0)
  const losses = matchings.flatMap(({ section, owned, left }) => {
    const table = view.provisioned.table(section.kind)
    const [all, gone] = [owned, left].map((some) => some.filter(({ objectId }) => table.get(objectId)).length)
    const isMost = !section.isSingle && gone !== undefined && gone > (isEmpty ? 0 : Math.max(1, (all ?? 0) / 2))
    return isMost ? `${gone} of the ${all} in \`${section.key}\`` : []
  })
  const reason = `It would delete most of what these files own: ${losses.join(", ")}`
  return losses.length === 0 ? [] : [{ cause: "deletes_many", reason }]
}

/** Whether the things that a plan takes for granted, and that no version holds, are still as they were. */
const stillStands = (planned: View, head: View): boolean =>
  [assertionKind, ownershipKind].every((kind: Kind) => planned.table(kind) === head.table(kind)) &&
  planned
    .table(labelKind)
    .changesTo(head.table(labelKind))
    .every(([, before]) => before === undefined)

export function* proposalOf(
  task: Task,
  { changes, matchings }: Reconciliation,
  drafted: View,
  { deleteMany }: { readonly deleteMany: boolean }
): Paced<Proposal> {
  const { caller } = task
  const { view } = caller
  // An object that the caller could not read afterwards is still theirs to see here, since they wrote it.
  const objects = yield* diffOf(caller, changes, [view.provisioned, yield* withChanges(drafted, changes)], () => true)
  const diff = [...newLabels(view, drafted), ...objects, ...(yield* assertionDiffs(caller, drafted))].map((object) => ({
    ...object,
    object: object.action === "create" ? null : object.object,
    edited: null
  }))
  const digests: Array<string> = []
  for (const object of diff) yield void digests.push(digestOf(object))

  function* repeat(tx: Transaction): ReturnType<Proposal["repeat"]> {
    if (!stillStands(view, tx.view)) return outdated("Labels, assertions or other files were changed meanwhile")
    const before = { view: tx.view, access: tx.access }
    const again = yield* new Reconciliation(tx, { ...task, caller: before }).run()
    if (again.problems.length > 0 || again.changes.length !== changes.length)
      return outdated("The draft was edited meanwhile")
    tx.conclude("policy_files.apply")
    return Either.right(again.changes)
  }

  return {
    drafted,
    changes,
    diff,
    digest: shortDigestOf([task.owner, activeVersionOf(view), digests.sort()]),
    obstacles: deleteMany ? [] : massDeletions(view, matchings),
    hasBookkeeping: drafted.table(ownershipKind) !== view.table(ownershipKind),
    repeat
  }
}
