/**
 * Keeps one editor from undoing another's work.
 *
 * Clients fetch a record, change a field and send the whole record back. If somebody else changed another field in
 * between, the copy holds that field's old value, and storing it would take their change back unnoticed.
 *
 * 1. A record remembers its last few updates in `recentEdits`, each with the fields that it changed.
 * 2. An update says which copy it is based on, by that copy's `updatedAt`. The edits from there on came later.
 * 3. It is refused if it changes a field that one of those changed. An editor's own earlier updates of the same copy do
 *    not count, so a script can send one fetched record twice. A caller with no id is never taken for the same editor.
 * 4. If the edits do not reach back to the copy, nobody knows what changed, and any change is refused.
 */
import { Either, Predicate, Schema } from "effect"
import { shortDigestOf } from "../../base/digests.js"
import { Conflict, type InvalidInput, RevisionMismatch } from "../../base/errors.js"
import { sameData } from "../../base/runtime/sameData.js"
import { timestampOf } from "../../base/runtime/time.js"
import { Count, list, Timestamp } from "../../base/schema/fields.js"
import { parse } from "../../base/schema/parse.js"
import { type Kind, stamps, type Stored } from "../../records/catalog/Kind.js"
import type { Transaction } from "../catalog/Transaction.js"

/** What must hold for an update or a deletion to go ahead. */
export const Conditions = Schema.Struct({
  /** The record must be at this `revision`, or at one of these. */
  ifRevision: Schema.optional(Schema.Union(Count, list(Count))),
  /** The `updatedAt` of the copy that the caller worked from. The write must undo no change that came after it. */
  basedOn: Schema.optional(Timestamp)
})
export interface Conditions extends Schema.Schema.Type<typeof Conditions> {}

const parseConditions = parse(Conditions)

const keptEdits = 5

/** Stands for a record that an update is about to create. */
export const unstored = { revision: 0 } as const

type Fields = Readonly<Record<string, unknown>>

const differences = (before: Fields, after: Fields, isIgnored: (name: string) => boolean): Array<string> =>
  Object.keys({ ...before, ...after }).flatMap((name) => {
    const [was, is] = [before[name], after[name]]
    if (isIgnored(name) || sameData(was, is)) return []
    if (!Predicate.isRecord(was) || !Predicate.isRecord(is)) return name
    return differences(was, is, () => false).map((inner) => `${name}.${inner}`)
  })

/** The fields in which two forms of a record differ, stamps aside. */
export const changedFields = (before: object, after: object, ignored: ReadonlyArray<string> = []): Array<string> =>
  differences({ ...before }, { ...after }, (name) => name in stamps || ignored.includes(name))

const overlap = (a: string, b: string): boolean => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`)

/** Clients may write a timestamp back in another zone, or with fewer zeros. */
const normalized = (timestamp: string): string => timestampOf(Date.parse(timestamp))

/**
 * Names one editor's copy of a record. One user's two keys or two sessions are two editors. A caller with no id, such as
 * the system, may be any number of editors, so its copies have no name.
 */
const copyOf = ({ circumstances }: Transaction, basedOn: string | undefined): string | undefined => {
  const { type, id, name, apiKeyId, sessionId } = circumstances.caller
  if (id === null || basedOn === undefined) return undefined
  return shortDigestOf([type, id, name, apiKeyId, sessionId, normalized(basedOn)]).slice(0, 12)
}

/** Refuses to change fields that somebody else has changed since the copy was fetched. With no fields, any counts. */
export const checkUndoesNothing = (
  tx: Transaction,
  { updatedAt, recentEdits = [] }: Stored,
  basedOn: string | undefined,
  fields?: ReadonlyArray<string>
): Either.Either<void, Conflict> => {
  if (basedOn === undefined || fields?.length === 0 || normalized(basedOn) === updatedAt) return Either.void
  const [start, copy] = [recentEdits.findIndex(({ from }) => from === normalized(basedOn)), copyOf(tx, basedOn)]
  const theirs = recentEdits
    .slice(start)
    .flatMap((edit) => (copy !== undefined && edit.copy === copy ? [] : edit.fields))
  const isClear = start >= 0 && !theirs.some((their) => fields?.some((own) => overlap(own, their)) ?? true)
  const message = `This would undo a change made after ${basedOn}. The record was last updated at ${updatedAt}, so fetch it again`
  return isClear ? Either.void : Either.left(new Conflict({ code: "record_changed", message }))
}

/** Checks a caller's conditions, and the one on the revision. It gives the copy that the write is based on. */
export const checkRevision = (
  { revision }: Pick<Stored, "revision">,
  conditions: Conditions | undefined
): Either.Either<string | undefined, InvalidInput | RevisionMismatch> =>
  conditions === undefined
    ? Either.right(undefined)
    : Either.flatMap(parseConditions(conditions), ({ ifRevision = revision, basedOn }) =>
        [ifRevision].flat().includes(revision) ? Either.right(basedOn) : Either.left(new RevisionMismatch())
      )

/** Checks the conditions of a write that replaces or deletes the whole record. */
export const checkConditions = (
  tx: Transaction,
  record: Stored,
  conditions: Conditions | undefined
): Either.Either<void, InvalidInput | RevisionMismatch | Conflict> =>
  Either.flatMap(checkRevision(record, conditions), (basedOn) => checkUndoesNothing(tx, record, basedOn))

interface EditFacts {
  readonly basedOn?: string | undefined
  /** What differs between the two forms. */
  readonly fields?: ReadonlyArray<string>
}

/** A record's next form, stamped and with this edit remembered. */
export const withEdit = <A extends Stored>(
  tx: Transaction,
  previous: Stored<A["id"]>,
  next: A,
  { basedOn, fields = changedFields(previous, next) }: EditFacts = {}
): A => {
  const edits = previous.recentEdits ?? []
  const [last, copy] = [edits.at(-1), copyOf(tx, basedOn)]
  const continues =
    last !== undefined && (previous.revision === tx.revision || (copy !== undefined && last.copy === copy))
  const recentEdits = continues
    ? edits.with(-1, { ...last, fields: [...new Set([...last.fields, ...fields])] })
    : [...edits.slice(1 - keptEdits), { from: previous.updatedAt, fields, ...(copy !== undefined && { copy }) }]
  // Copies are told apart by `updatedAt`, so it moves on even if the clock stands still or is behind another server's.
  const earliest = Date.parse(previous.updatedAt) + (previous.revision === tx.revision ? 0 : 1)
  const updatedAt = timestampOf(Math.max(earliest, tx.circumstances.nowMillis))
  return { ...next, ...tx.updated(previous), updatedAt, recentEdits }
}

/** The form to store after an update, unless it would undo a later change. If nothing changes, it is `previous` itself. */
export const revise = <A extends Stored>(
  tx: Transaction,
  previous: A,
  next: A,
  { basedOn, fields = changedFields(previous, next) }: EditFacts = {}
): Either.Either<A, Conflict> =>
  fields.length === 0
    ? Either.right(previous)
    : Either.map(checkUndoesNothing(tx, previous, basedOn, fields), () =>
        withEdit(tx, previous, next, { basedOn, fields })
      )

/** Makes one update of steps that each store the record, as a change of a workload and of its agent's status do. */
export const reviseInSteps = <A extends Stored, B extends A, E>(
  tx: Transaction,
  [kind, previous]: readonly [Kind<A>, A],
  conditions: Conditions | undefined,
  steps: () => Either.Either<B, E>
): Either.Either<B, E | InvalidInput | RevisionMismatch | Conflict> =>
  Either.gen(function* () {
    const basedOn = yield* checkRevision(previous, conditions)
    const next = yield* steps()
    if (basedOn === undefined || next === previous) return next
    yield* checkUndoesNothing(tx, previous, basedOn, changedFields(previous, next))
    const revised = withEdit(tx, previous, next, { basedOn })
    tx.put(kind, revised)
    return revised
  })
