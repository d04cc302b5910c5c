/**
 * Works out what importing some sheets would do. It stores nothing.
 *
 * 1. `tables.ts` finds each sheet's header, and `columns.ts` what its columns are.
 * 2. `rows.ts` leaves out the rows that are no live host, and `hosts.ts` ties the others to each other and to workloads.
 * 3. `edits.ts` compares each host with its workload.
 * 4. The edits are made in transactions that are never committed. So whatever the real write would refuse is known
 *    beforehand and by row, and there is a view of the outcome in which to look for shared addresses and to replay traffic.
 */
import { Array as Arr, Either, Record } from "effect"
import type { InvalidInput, Refusal } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { labelDimensionKind } from "../../records/labels.js"
import type { Workload } from "../../records/workloads.js"
import { type Reading, Transaction } from "../../store/catalog/Transaction.js"
import { Headings } from "./columns.js"
import { type Edit, editOf, type LabelName } from "./edits.js"
import { textFields } from "./fields.js"
import { hostsOf, type Remarks } from "./hosts.js"
import { withoutRepeats } from "./joined.js"
import { problemAt, type RowPlace, type RowProblem, type SheetImportRequest, type SheetReading } from "./model.js"
import { hostRowsOf } from "./rows.js"
import { gainedBy, sharedAddresses } from "./shared.js"
import { Spellings } from "./Spellings.js"
import { readTables } from "./tables.js"
import { labelNamed, writeEdit } from "./write.js"

export interface PlannedEdit extends Edit {
  /** The addresses that it adds, in canonical text. */
  readonly gained: ReadonlyArray<string>
}

export interface Plan extends Remarks {
  readonly sheets: ReadonlyArray<SheetReading>
  /** Those of the rows that have no problem, in the order of the files. */
  readonly edits: ReadonlyArray<PlannedEdit>
  readonly numUnchanged: number
  /** The org once the edits are made. */
  readonly after: View
}

type Circumstances = Transaction["circumstances"]

export const headingsOf = (view: View): Headings => new Headings(view.table(labelDimensionKind).allLive())

/** The labels that some edits need and a view lacks. */
export function* missingLabels(view: View, edits: ReadonlyArray<Edit>): Paced<Array<LabelName>> {
  const needed = new Map<string, LabelName | undefined>()
  for (const { labels } of edits) {
    for (const label of labels) {
      const name = `${label.key}=${label.value}`
      if (!needed.has(name)) needed.set(name, labelNamed(view, label) === undefined ? label : undefined)
    }
    yield
  }
  return [...needed.values()].flatMap((label) => label ?? [])
}

/** A refusal in a sheet's terms. The engine's own words for a duplicate name a record that the caller may not see. */
const problemOf = ({ view, access }: Reading, edit: Edit, error: Refusal): RowProblem => {
  if (error._tag === "Forbidden") {
    const label = access.reach(["objects", "write"]) ? undefined : edit.labels.find((name) => !labelNamed(view, name))
    const reason =
      label !== undefined
        ? `There is no label ${label.key}=${label.value}, and you may not create labels`
        : error.permission === "quarantine.write"
          ? "The workload is quarantined, and you may not change its addresses"
          : "The workload is outside the scope that you may change, or its labels would put it there"
    return problemAt(edit.place, "forbidden", reason)
  }
  if (error._tag === "Duplicate") return problemAt(edit.place, "invalid_value", "Its external_data_reference is taken")
  if (error._tag !== "InvalidInput") return problemAt(edit.place, "invalid_value", error.message)
  const [first] = error.path
  const field = Record.keys(textFields).find((name) => textFields[name] === first)
  const subject = field
    ? `Its ${field}`
    : first === "value"
      ? "A label"
      : first === "interfaces"
        ? "An interface"
        : "It"
  return problemAt(edit.place, "invalid_value", `${subject} ${error.reason}`)
}

interface Rehearsal {
  readonly made: ReadonlyMap<Edit, Workload>
  readonly after: View
}

/** Leaves out each edit that is refused, with its problem. A transaction is kept short, since it notes all that it does. */
function* rehearse(
  reading: Reading,
  circumstances: Circumstances,
  edits: ReadonlyArray<Edit>,
  problems: Array<RowProblem>
): Paced<Rehearsal> {
  const made = new Map<Edit, Workload>()
  let after = reading.view
  for (const batch of Arr.chunksOf(edits, 100)) {
    const tx = Transaction.begin(after.snapshot, after.orgId, circumstances)
    for (const edit of batch) {
      const written = tx.attempt(() => writeEdit(tx, edit))
      if (Either.isRight(written)) made.set(edit, written.right)
      else problems.push(problemOf(reading, edit, written.left))
      yield
    }
    after = tx.view
  }
  const refused = yield* sharedAddresses({ view: after, access: reading.access }, made)
  if (refused.size === 0) return { made, after }
  for (const problem of refused.values()) problems.push(problem)
  const rest = [...made.keys()].filter((edit) => !refused.has(edit))
  return yield* rehearse(reading, circumstances, rest, problems)
}

/** Orders rows as the files have them. */
const orderOf = (sheets: ReadonlyArray<SheetReading>): ((a: RowPlace, b: RowPlace) => number) => {
  const rankOf = (place: RowPlace): number =>
    sheets.findIndex(({ file, sheet }) => file === place.file && sheet === place.sheet)
  return (a, b) => (a.file === b.file && a.sheet === b.sheet ? a.row - b.row : rankOf(a) - rankOf(b))
}

export function* planImport(
  reading: Reading,
  circumstances: Circumstances,
  request: typeof SheetImportRequest.Type
): Paced<Either.Either<Plan, InvalidInput>> {
  const { view } = reading
  const headings = headingsOf(view).map(request.map)
  if (Either.isLeft(headings)) return Either.left(headings.left)
  const read = yield* readTables(request, headings.right)
  if (Either.isLeft(read)) return Either.left(read.left)
  const [rows, notes] = yield* hostRowsOf(read.right.tables)
  const problems: Array<RowProblem> = []
  const context = { view, notes, spellings: yield* Spellings.of(view, rows) }
  const edits: Array<Edit> = []
  let numUnchanged = 0
  for (const host of yield* hostsOf(reading, rows, { problems, notes })) {
    yield
    const own = withoutRepeats(host, problems)
    if (!Arr.isNonEmptyReadonlyArray(own)) continue
    const edit = editOf(context, own, host.workload)
    if (Either.isLeft(edit)) problems.push(edit.left)
    else if (edit.right === undefined) numUnchanged++
    else edits.push(edit.right)
  }
  const sheets = read.right.readings
  const order = orderOf(sheets)
  edits.sort((a, b) => order(a.place, b.place))
  const { made, after } = yield* rehearse(reading, circumstances, edits, problems)
  const planned: Array<PlannedEdit> = []
  for (const [edit, workload] of made) {
    planned.push({ gained: gainedBy(edit.before, workload), ...edit })
    yield
  }
  return Either.right({
    sheets,
    edits: planned,
    numUnchanged,
    problems: problems.sort(order),
    notes: notes.sort(order),
    after
  })
}
