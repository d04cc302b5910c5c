/**
 * Makes pending changes active, takes them back, or restores an older version.
 *
 * Each policy object has a draft form and an active one, in two tables. A change is an object whose forms differ.
 *
 * 1. Provisioning copies the draft form over the active one, and reverting copies the other way. Either is refused unless
 *    the changes include all that they depend on (`dependencies.ts`).
 * 2. A provision adds a version, whose archive holds only the active forms that it replaced.
 * 3. Restoring writes an older version's objects into the draft, and provisions the changes that this makes.
 */
import { Either, Record } from "effect"
import { Duplicate, type OrRefusal } from "../../base/errors.js"
import { illegal } from "../../base/illegal.js"
import { limits } from "../../base/limits.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { settleStaticScopes, type StaticChanges, staticChangesBetween } from "../../inventory/host-policy/staging.js"
import { checkDimension } from "../../inventory/labels/rules.js"
import { claimKey } from "../../records/catalog/Kind.js"
import type { View } from "../../records/catalog/View.js"
import { hasCycle } from "../../records/label-group-members.js"
import { labelGroupKind } from "../../records/label-groups.js"
import { labelDimensionKind, labelKind } from "../../records/labels.js"
import { orgKind } from "../../records/orgs.js"
import { policyKinds } from "../../records/policy-kinds.js"
import {
  type PolicyVersion,
  PolicyVersionId,
  policyVersionKind,
  type VersionArchive,
  versionArchiveKind
} from "../../records/policy-versions.js"
import { changeOf } from "../../store/audit/events.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import { removeDependents } from "../../store/resources/integrity.js"
import { latestVersion } from "../../store/versions/history.js"
import { type Change, describeChange, pendingChange, pendingChanges } from "./changes.js"
import { checkDependencies, referenceTo } from "./dependencies.js"
import { writeWhatWasInForce } from "./format1.js"
import { impactOf, withChanges } from "./impact.js"
import { checkEnforceable } from "./unenforceable.js"

/** Each of two groups may contain the other in one version only, so taking part of the changes can close a cycle. */
const checkGroups = (view: View, changes: ReadonlyArray<Change>): OrRefusal<void> => {
  if (!changes.some(({ kind }) => kind === labelGroupKind) || !hasCycle(view.table(labelGroupKind))) return Either.void
  const message = "These changes alone would make a label group contain itself. Include the other changed groups"
  return illegal("label_group_cycle", message)
}

export function* activateChanges(tx: Transaction, changes: ReadonlyArray<Change>): Paced<OrRefusal<void>> {
  const complete = checkDependencies(tx.view, "commit", changes)
  if (Either.isLeft(complete)) return complete
  for (const change of changes) {
    yield
    const { kind, draft, updateType } = change
    for (const form of [kind, kind.active]) {
      if (updateType === "delete") tx.remove(form, draft.id)
      else tx.put(form, kind.settled(draft))
    }
    if (updateType === "delete") removeDependents(tx, referenceTo(change))
  }
  return checkGroups(tx.view.provisioned, changes)
}

/** Makes the changes active in a transaction that will be dropped. It refuses those that lack others or that no host could enforce. */
export function* tryActivation(trial: Transaction, changes: ReadonlyArray<Change>): Paced<OrRefusal<void>> {
  const before = trial.view
  return Either.flatMap(yield* activateChanges(trial, changes), () => checkEnforceable(before, trial))
}

/** What a provision does to the estate. It takes a look at every workload, so it is worked out before the write. */
export interface Effects {
  /** The org as it was then. */
  readonly planned: View
  readonly workloadsAffected: number
  readonly staticChanges: StaticChanges
}

export function* effectsOf(planned: View, changes: ReadonlyArray<Change>, after?: View): Paced<Effects> {
  const { workloads } = yield* impactOf(planned, changes)
  const staticChanges = yield* staticChangesBetween(planned, after ?? (yield* withChanges(planned, changes)))
  return { planned, workloadsAffected: workloads.length, staticChanges }
}

/** Makes the changes active as one new version, which stores only what they replaced. */
export function* commit(
  tx: Transaction,
  changes: ReadonlyArray<Change>,
  message: string | null,
  effects?: Effects
): Paced<OrRefusal<PolicyVersion>> {
  const before = tx.view
  const { planned, workloadsAffected, staticChanges } = effects ?? (yield* effectsOf(before, changes))
  return Either.map(yield* activateChanges(tx, changes), () => {
    settleStaticScopes(tx, before, planned, staticChanges)

    const id = PolicyVersionId.make((latestVersion(before)?.id ?? 0) + 1)
    const objectCounts = Record.map(policyKinds, (kind) => tx.view.table(kind.active).size)
    const version = { ...tx.created(id), message, workloadsAffected, objectCounts }
    const archive: VersionArchive = changes.map((change) => ({
      ...describeChange(change),
      before: before.table(change.kind.active).row(change.draft.id) ?? null
    }))
    tx.put(policyVersionKind, version)
    tx.archive(versionArchiveKind, id, archive)
    const audited = { ...version, modifiedObjects: changes.map(describeChange) }
    tx.audit(changeOf(policyVersionKind.name, [null, audited]))

    const expired = id - limits.policyVersions
    if (expired > 0) {
      tx.remove(policyVersionKind, expired)
      tx.archive(versionArchiveKind, expired, null)
    }
    return version
  })
}

/** Returns the objects to their active form. */
export const revert = (tx: Transaction, changes: ReadonlyArray<Change>): OrRefusal<void> =>
  Either.gen(function* () {
    yield* checkDependencies(tx.view, "revert", changes)
    for (const { kind, draft, active } of changes) {
      if (active === undefined) tx.remove(kind, draft.id)
      else tx.put(kind, active)
      tx.audit(changeOf(kind.name, [draft, active ?? null]))
    }
    yield* checkGroups(tx.view, changes)
    for (const change of changes) yield* checkNameIsFree(tx.view, change)
  })

/** While an object was renamed in the draft, another may have taken the name to which it now returns. */
const checkNameIsFree = (view: View, { collection, kind, active }: Change): OrRefusal<void> => {
  for (const claim of active === undefined ? [] : kind.claims(active)) {
    for (const { id } of view.table(kind).find(claimKey(claim))) {
      if (pendingChange(view, collection, id))
        return Either.left(new Duplicate({ kind: kind.name, id, constraint: claim[0] }))
    }
  }
  return Either.void
}

/** Writes to the draft each object in which an older version differs from the active policy. */
export const writeVersion = (tx: Transaction, older: View, number: number): void => {
  for (const kind of Object.values(policyKinds)) {
    const [present, wanted] = [tx.view.table(kind.active), older.table(kind)]
    for (const record of present.values()) {
      if (wanted.get(record.id) === undefined) tx.put(kind, { ...record, ...tx.deleted(record) })
    }
    for (const record of wanted.values()) if (present.get(record.id)?.revision !== record.revision) tx.put(kind, record)
  }
  // A rollback is made in a hurry, and must not switch on what did nothing while that version was active.
  const madeAt = tx.view.table(policyVersionKind).get(number)?.revision ?? Infinity
  if (madeAt < (tx.view.table(orgKind).get(tx.orgId)?.upgradeRevision ?? 0)) writeWhatWasInForce(tx, older)
}

/** Refuses the changes that bring back a version, if they need something that no version holds and that is gone. */
export const checkRestorable = (
  view: View,
  [older, number]: readonly [View, number],
  changes: Array<Change>
): OrRefusal<Array<Change>> => {
  const keyless = older
    .table(labelGroupKind)
    .allLive()
    .find(({ key }) => Either.isLeft(checkDimension(view, key)))
  const lost =
    changes.flatMap(({ kind, draft }) => kind.references(draft)).find((target) => !view.resolves(target)) ??
    (keyless && { kind: labelDimensionKind.name, id: keyless.key })
  if (lost === undefined) return Either.right(changes)
  const label = lost.kind === labelKind.name ? view.table(labelKind).get(lost.id) : undefined
  const what = `${lost.kind.replaceAll("_", " ")} ${lost.id}${label ? ` (${label.key}=${label.value})` : ""}`
  return illegal("version_not_restorable", `Version ${number} needs ${what}, which has been deleted since`)
}

/** Makes the content of an older version the draft, and gives the changes that this makes pending. */
export const restoreDraft = (tx: Transaction, older: View, number: number): OrRefusal<Array<Change>> => {
  if (pendingChanges(tx.view).length > 0) {
    return illegal("changes_pending", "Provision or revert the pending changes before restoring a version")
  }
  writeVersion(tx, older, number)
  return checkRestorable(tx.view, [older, number], pendingChanges(tx.view))
}
