/**
 * Writes to a transaction's draft what it takes for the active policy to say what the files say.
 *
 * 1. Each entry is matched with a stored object (`matching.ts`).
 * 2. Missing labels are created. Then the entries are resolved, section by section, and each is compared with its active
 *    object. One that differs is written, unless that would overwrite a pending edit.
 * 3. Owned objects that have left the files are deleted, and the records of ownership are brought up to date.
 *
 * It provisions nothing. `changes` are what the caller must make active, and nobody else's edits are among them.
 */
import { Either } from "effect"
import type { OrRefusal, Refusal } from "../../base/errors.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { Id } from "../../base/schema/ids.js"
import { quoted } from "../../base/yaml/write.js"
import { labelDimensions } from "../../inventory/labels/LabelDimensions.js"
import { labels } from "../../inventory/labels/Labels.js"
import { checkDimension } from "../../inventory/labels/rules.js"
import { authorizeChanges, type Change, pendingChange } from "../../policy/provisioning/changes.js"
import { dependenciesOf, referenceTo } from "../../policy/provisioning/dependencies.js"
import type { Stored } from "../../records/catalog/Kind.js"
import { sayTheSame } from "../../records/notation/differences.js"
import type { Names } from "../../records/notation/Names.js"
import { changeOf } from "../../store/audit/events.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { lastEditOf } from "../changes/diff.js"
import { FileNames, findLabel, type InventoryNames } from "./file-names.js"
import { inDependencyOrder, match, type Match, type Matching } from "./matching.js"
import type { Note, Place, Problem } from "./model.js"
import { type Ownership, ownershipId, ownershipKind } from "./ownership.js"
import { Places } from "./Places.js"
import { describe, problemAt, reasonFor, respelled } from "./problems.js"
import { nameOf, type Section, sections, titleOf } from "./sections.js"
import type { Entry, Source } from "./source.js"

/** What an earlier run over the same files and the same active policy found, which a later one need not work out. */
export interface Findings {
  readonly unchanged: Set<Entry>
  readonly ids: Map<Entry, Id>
}

export interface Task {
  readonly source: Pick<Source, "labels" | "entries">
  readonly owner: string
  readonly takeOver: boolean
  readonly inventory: InventoryNames
  /** The org before the files, and what the real caller may see. A plan writes as the system, so that readers can plan. */
  readonly caller: Reading
  readonly findings: Findings
}

const nowhere = { file: null, line: null }

export class Reconciliation {
  readonly changes: Array<Change> = []
  readonly problems: Array<Problem> = []
  readonly notes: Array<Note> = []
  readonly places = new Places()
  readonly matchings: ReadonlyArray<Matching>
  private readonly fileNames: FileNames
  private readonly names: Names

  constructor(
    private readonly tx: Transaction,
    private readonly task: Task
  ) {
    const bySection = groupBy(task.source.entries, ({ section }) => section)
    this.matchings = sections.map((section) =>
      match(task.caller.view, section, bySection.get(section) ?? [], task.owner)
    )
    this.fileNames = new FileNames(task.caller, this.matchings)
    this.names = this.fileNames.names(() => tx.view, task.inventory)
  }

  /** It stops after a step that has problems, since the next would only repeat them in other words. */
  *run(): Paced<this> {
    const { labels: declared, entries } = this.task.source
    for (const { place, ...label } of declared) yield this.addLabel(label, place)
    for (const { labels: carried, placeOf } of entries) {
      for (const [key, value] of carried) yield this.addLabel({ key, value }, placeOf(["labels"]))
    }
    for (const { section, matches, others } of this.matchings) {
      if (this.problems.length > 0) return this
      for (const found of matches) yield* this.bring(found)
      for (const record of others) yield this.noteIfUnowned(section, record)
    }
    for (const matching of this.matchings.toReversed()) if (this.problems.length === 0) yield* this.deleteLeft(matching)
    for (const { needed, by } of this.problems.length > 0 ? [] : dependenciesOf(this.tx.view, "commit", this.changes)) {
      const [theirs, ours] = [needed, ...by].map((change) => describe(this.reading, referenceTo(change)))
      this.problems.push({
        ...nowhere,
        reason: `The change to ${ours} needs the pending change to ${theirs}. Provision that first`
      })
    }
    return this
  }

  private get reading(): Reading {
    return { view: this.tx.view, access: this.task.caller.access }
  }

  private addLabel(label: { readonly key: string; readonly value: string }, place: Place): void {
    const { tx } = this
    if (findLabel(tx.view, label) !== undefined) return
    const { key } = label
    const dimension = Either.orElse(checkDimension(tx.view, key), () =>
      labelDimensions.create(tx, { key, displayName: key })
    )
    const made = Either.flatMap(dimension, () => labels.create(tx, label))
    if (Either.isRight(made)) return
    const subject = `the new label ${quoted(`${key}=${label.value}`)}`
    const path = made.left._tag === "InvalidInput" ? made.left.path : []
    this.problems.push(problemAt(place, subject, { path, reason: reasonFor(this.reading, made.left) }))
  }

  private refuse({ section, name, placeOf, pathOf }: Entry, cause: string | Refusal): void {
    const reason = typeof cause === "string" ? cause : reasonFor(this.reading, cause)
    const path = typeof cause !== "string" && cause._tag === "InvalidInput" ? respelled(pathOf(cause.path)) : []
    this.problems.push(problemAt(placeOf(path), titleOf(section, name), { path, reason }))
  }

  private note(cause: Note["cause"], { kind }: Section, name: string, record?: Stored): void {
    this.notes.push({ cause, kind: kind.name, name, edited: record ? lastEditOf(this.task.caller, record) : null })
  }

  /** A rollback brings back an older form, whose stamps do not say who made the drift. */
  private noteDrift(section: Section, { objectName, objectRevision }: Ownership, active: Stored): void {
    if (objectRevision === active.revision) return
    this.note("drift_changed", section, objectName, active.revision > objectRevision ? active : undefined)
  }

  private noteIfUnowned(section: Section, record: Stored): void {
    const { resource, isSingle } = section
    if (isSingle || resource.definition.isBuiltIn?.(record) || this.ownershipOf(section, record.id)) return
    if (resource.may(this.task.caller, "read", record)) this.note("not_owned", section, nameOf(record), record)
  }

  private ownershipOf({ kind }: Section, id: Id) {
    return this.task.caller.view.table(ownershipKind).get(ownershipId({ kind: kind.name, id }))
  }

  private pendingOf({ collection }: Section, id: Id | undefined, view = this.task.caller.view): Change | undefined {
    return collection === null || id === undefined ? undefined : pendingChange(view, collection, id)
  }

  private inTheWay({ draft }: Change): string {
    const by = lastEditOf(this.task.caller, draft)?.name
    return `has a pending change${by ? ` by ${by}` : ""} that this would overwrite. Provision or revert that first`
  }

  /** Makes a written or a pending form one of the changes. */
  private take(section: Section, id: Id): OrRefusal<void> {
    const change = this.pendingOf(section, id, this.tx.view)
    if (change === undefined) return Either.void
    return Either.map(authorizeChanges(this.tx, ["provision"], [change]), () => void this.changes.push(change))
  }

  private *bring({ entry, id, active, isAmbiguous, wasDeleted }: Match): Paced<void> {
    const { tx, task } = this
    const { section, name } = entry
    const [pending, ownership] = [this.pendingOf(section, id), id === undefined ? id : this.ownershipOf(section, id)]
    const isOurs = ownership?.owner === task.owner
    const present = active ?? pending?.draft
    if (isAmbiguous)
      return this.refuse(entry, "stands for several that have that name. Rename all but one on the server")
    if (present && !section.resource.may(task.caller, "read", present)) {
      return this.refuse(entry, "has the name of one outside your scope")
    }
    if (ownership && !isOurs && !task.takeOver) {
      return this.refuse(entry, `belongs to the files of the owner ${quoted(ownership.owner)}, unless it is taken over`)
    }

    const wanted = task.findings.unchanged.has(entry) ? undefined : yield* entry.resolve(tx, this.names, active)
    if (wanted && Either.isLeft(wanted)) return this.refuse(entry, wanted.left)
    if (active && (wanted === undefined || (yield* sayTheSame(section.cutter, active, wanted.right.fields)))) {
      task.findings.unchanged.add(entry)
      if (wanted) this.places.add(entry, active.id, wanted.right.fields)
      if (pending && section.resource.may(task.caller, "read", pending.draft))
        this.note("pending_kept", section, name, pending.draft)
      if (ownership && !isOurs) this.note("taken_over", section, name)
      return this.own(entry, active)
    }
    if (wanted === undefined) throw new Error("An unchanged entry has an active object")

    // A pending edit that says what the files say is provisioned, since nothing of it is lost.
    const draft = pending?.updateType === "delete" ? undefined : pending?.kind.settled(pending.draft)
    if (pending && !(draft && (yield* sayTheSame(section.cutter, draft, wanted.right.fields)))) {
      return this.refuse(entry, this.inTheWay(pending))
    }
    const written = draft ? Either.right(draft) : yield* wanted.right.write(tx, task.findings.ids.get(entry))
    const taken = Either.flatMap(written, (record) => Either.map(this.take(section, record.id), () => record))
    if (Either.isLeft(taken)) return this.refuse(entry, taken.left)
    task.findings.ids.set(entry, taken.right.id)
    this.places.add(entry, taken.right.id, wanted.right.fields)
    if (wasDeleted) this.note("drift_deleted", section, name)
    else if (active && !isOurs) this.note("taken_over", section, name, active)
    else if (active && ownership) this.noteDrift(section, ownership, active)
    this.own(entry, taken.right)
  }

  /** Files own only what their caller may change, so that nobody can claim another's objects by copying them. */
  private own({ section, name }: Entry, record: Stored): void {
    const { tx } = this
    const { kind, resource } = section
    this.fileNames.add(kind, name, record.id)
    if (resource.definition.isBuiltIn?.(record) || !resource.may(tx, "write", record)) return
    const [former, { owner }] = [this.ownershipOf(section, record.id), this.task]
    if (former?.owner === owner && former.objectRevision === record.revision) return
    const facts = {
      owner,
      objectKind: kind.name,
      objectId: record.id,
      objectName: name,
      objectRevision: record.revision
    }
    const next = {
      ...(former ? tx.updated(former) : tx.created(ownershipId({ kind: kind.name, id: record.id }))),
      ...facts
    }
    tx.put(ownershipKind, next)
    if (former?.owner !== owner) tx.audit(changeOf(ownershipKind.name, former ? [former, next] : [null, next]))
  }

  private *deleteLeft({ section, left }: Matching): Paced<void> {
    const { tx, task } = this
    const table = task.caller.view.provisioned.table(section.kind)
    const present = left.flatMap((ownership) => {
      const active = table.get(ownership.objectId)
      if (active && section.isSingle && !section.resource.may(tx, "write", active)) return []
      tx.remove(ownershipKind, ownership.id)
      tx.audit(changeOf(ownershipKind.name, [ownership, null]))
      return active && !section.isSingle ? { ownership, active } : []
    })
    const holdersFirst = inDependencyOrder(
      present,
      ({ active }) => active.id,
      ({ active }) => section.kind.references(active).flatMap(({ kind, id }) => (kind === section.kind.name ? id : []))
    ).reverse()
    for (const { ownership, active } of holdersFirst) {
      yield
      const refuse = (reason: string): void => {
        const subject = describe(task.caller, { kind: section.kind.name, id: active.id })
        this.problems.push(problemAt(nowhere, subject, { path: [], reason }))
      }
      const pending = this.pendingOf(section, active.id)
      if (!section.resource.may(task.caller, "read", active)) refuse("belongs to this owner and is not in the files")
      else if (pending?.updateType === "update") refuse(`has left the files, but ${this.inTheWay(pending)}`)
      else {
        const deleted = Either.flatMap(section.resource.delete(tx, active.id), () => this.take(section, active.id))
        if (Either.isLeft(deleted)) refuse(reasonFor(this.reading, deleted.left))
        else this.noteDrift(section, ownership, active)
      }
    }
  }
}
