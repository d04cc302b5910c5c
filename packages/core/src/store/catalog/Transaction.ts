import { Either } from "effect"
import { type RandomBytes, randomHex, randomUuid } from "../../base/runtime/Entropy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { timestampOf } from "../../base/runtime/time.js"
import type { Id, OrgId } from "../../base/schema/ids.js"
import type { ArchivedRecord, Commit, EncodedRecord } from "../../base/storage/Catalog.js"
import type { EncodedEvent } from "../../base/storage/EventLog.js"
import type { Lease } from "../../base/storage/Leases.js"
import { counterKind, serverCounterKind } from "../../records/catalog/counters.js"
import type { Author, Kind, Stored } from "../../records/catalog/Kind.js"
import { serverPartition, type Snapshot, tableIn } from "../../records/catalog/Snapshot.js"
import type { Table } from "../../records/catalog/Table.js"
import { View } from "../../records/catalog/View.js"
import { Access } from "../access/Access.js"
import type { Caller } from "../access/Caller.js"
import { encodeEvent, type EventDraft, type RaisedEvent, type ResourceChange } from "../audit/events.js"
import { isRecorded } from "../audit/settings.js"
import type { EventType } from "../audit/types.js"
import { type Holdable, type Performed, raiseEvents } from "../regions/Holdable.js"

/** What an operation reads: one view, and what the caller may do in it. */
export interface Reading {
  readonly view: View
  readonly access: Access
}

/** What a transaction has done so far. The transactions of several orgs may share one. */
interface Journal {
  snapshot: Snapshot
  readonly touched: Array<{ readonly kind: Kind; readonly partition: number; readonly id: Id }>
  readonly archived: Array<ArchivedRecord>
  readonly changes: Array<ResourceChange>
  readonly events: Array<Timed>
  /** Each with how many records it wrote, and with its events. */
  readonly performed: Array<Performed & { readonly records: number; readonly events: ReadonlyArray<Timed> }>
}

type Timed = RaisedEvent & { readonly nowMillis: number }

interface Circumstances {
  readonly caller: Caller
  readonly entropy: RandomBytes
  readonly nowMillis: number
}

/** A write in progress. Its changes lie over the head revision, unseen by anyone else until they are committed. */
export class Transaction implements Reading {
  readonly access: Access
  readonly now: string
  readonly revision: number
  readonly author: Author

  private constructor(
    readonly orgId: OrgId,
    readonly circumstances: Circumstances,
    private readonly journal: Journal
  ) {
    const { caller, nowMillis } = circumstances
    this.access = new Access(caller, this.view)
    this.now = timestampOf(nowMillis)
    this.revision = journal.snapshot.head.revision + 1
    this.author = { type: caller.type, id: caller.id }
  }

  static begin(snapshot: Snapshot, orgId: OrgId, circumstances: Circumstances): Transaction {
    const journal = { snapshot, touched: [], archived: [], changes: [], events: [], performed: [] }
    return new Transaction(orgId, circumstances, journal)
  }

  /** The org as the transaction has left it so far. */
  get view(): View {
    return new View(this.journal.snapshot, this.orgId)
  }

  /** The same transaction, working in another org, on behalf of another caller or as of another time. */
  within(orgId: OrgId, caller = this.circumstances.caller, nowMillis = this.circumstances.nowMillis): Transaction {
    return new Transaction(orgId, { ...this.circumstances, caller, nowMillis }, this.journal)
  }

  put<A extends Stored>(kind: Kind<A>, record: A): void {
    const partition = this.touch(kind, record.id)
    const row = tableIn(this.journal.snapshot.tables(partition), kind).rowFor(record)
    this.journal.snapshot = this.journal.snapshot.edit(partition, kind, [[record.id, row]])
  }

  remove(kind: Kind, id: Id): void {
    this.journal.snapshot = this.journal.snapshot.edit(this.touch(kind, id), kind, [[id, null]])
  }

  /** Takes a table in the place of the org's own if it holds the very same records, so that what was worked out from it stands. */
  adoptIfSame(table: Table): void {
    const own = this.view.table(table.kind)
    if (own !== table && own.changesTo(table).length === 0)
      this.journal.snapshot = this.journal.snapshot.withTable(this.orgId, table)
  }

  /** Stores a value that is read on demand rather than held in memory. Null deletes it. */
  archive(kind: string, id: Id, value: object | null): void {
    this.journal.archived.push({ kind, orgId: this.orgId, id: String(id), body: value && JSON.stringify(value) })
  }

  /** The id and stamps of a record that this transaction creates. */
  created<I extends Id>(id: I): Stored<I> {
    const { revision, now, author } = this
    const stamps = { createdAt: now, createdBy: author, updatedAt: now, updatedBy: author }
    return { id, revision, ...stamps, deletedAt: null, deletedBy: null }
  }

  /** The id and stamps of a record that this transaction changes. `withEdit` also remembers what changed. */
  updated<I extends Id>({ id, createdAt, createdBy, deletedAt, deletedBy }: Stored<I>): Stored<I> {
    return { ...this.created(id), createdAt, createdBy, deletedAt, deletedBy, recentEdits: undefined }
  }

  /** The id and stamps of a record that this transaction marks deleted. */
  deleted<I extends Id>(record: Stored<I>): Stored<I> {
    return { ...this.updated(record), deletedAt: this.now, deletedBy: this.author }
  }

  /** The next integer id of a kind. With a `count`, it takes so many and gives the last. */
  serial({ name, serverWide = false }: { readonly name: string; readonly serverWide?: boolean }, count = 1): number {
    const kind = serverWide ? serverCounterKind : counterKind
    const last = (this.view.table(kind).get(name)?.last ?? 0) + count
    this.put(kind, { ...this.created(name), last })
    return last
  }

  uuid(): string {
    return randomUuid(this.circumstances.entropy)
  }

  /** Notes a change for the operation's own event. */
  audit(change: ResourceChange): void {
    this.journal.changes.push(change)
  }

  /** Records an event beside the operation's own. */
  raise(event: EventDraft): void {
    const { caller, nowMillis } = this.circumstances
    this.journal.events.push({ ...event, orgId: this.orgId, caller, nowMillis })
  }

  /** Raises the operation's own event with the changes noted so far, unless there are none. */
  conclude(type: EventType): void {
    if (this.journal.changes.length > 0) this.raise({ type, changes: this.journal.changes.splice(0) })
  }

  /** Runs one step, such as an item of a bulk call, and takes back all that it did if it refuses. */
  attempt<A, E>(step: () => Either.Either<A, E>): Either.Either<A, E> {
    const { journal } = this
    const { snapshot } = journal
    const logs = [journal.touched, journal.archived, journal.changes, journal.events, journal.performed]
    const marks = logs.map((log) => ({ log, length: log.length }))
    const result = step()
    if (Either.isLeft(result)) {
      journal.snapshot = snapshot
      for (const { log, length } of marks) log.length = length
    }
    return result
  }

  /** Makes a write that a region can hold for its leader. */
  perform<I, A, E>(write: Holdable<I, A, E>, input: I): Either.Either<A, E> {
    const { journal } = this
    const [records, events] = [this.recordsWritten, journal.events.length]
    return Either.map(write.apply(this, input), (result) => {
      const done = { records: this.recordsWritten - records, events: journal.events.slice(events) }
      if (done.records + done.events.length > 0) journal.performed.push({ write, input, ...done })
      return result
    })
  }

  /** All that the transaction has done, as holdable writes. Null if it has written a record outside of those. */
  holdable(): ReadonlyArray<Performed> | null {
    const { performed, events } = this.journal
    if (performed.reduce((sum, { records }) => sum + records, 0) < this.recordsWritten) return null
    const covered = new Set(performed.flatMap((each) => each.events))
    const others = events.filter((event) => !covered.has(event))
    return others.length === 0 ? performed : [...performed, { write: raiseEvents, input: others }]
  }

  /** The commit to store and the snapshot to publish once it is stored, or null when there is nothing to store. */
  *finish(lease: Lease | null): Paced<{ readonly commit: Commit; readonly snapshot: Snapshot } | null> {
    const { snapshot, touched, archived } = this.journal
    const events = this.journal.events.filter((event) => isRecorded(new View(snapshot, event.orgId), event))
    if (touched.length + archived.length + events.length === 0) return null
    const head = { revision: this.revision, token: randomHex(this.circumstances.entropy, 32) }
    const keys = touched.map(({ kind, partition, id }) => ({ kind: kind.name, orgId: partition, id: String(id) }))
    const [records, encoded] = [new Array<EncodedRecord>(), new Array<EncodedEvent>()]
    for (const key of lastOfEach(keys)) {
      yield
      const row = snapshot.tables(key.orgId).get(key.kind)?.row(key.id)
      records.push({ ...key, ordinal: row?.ordinal ?? 0, body: row === undefined ? null : JSON.stringify(row.record) })
    }
    for (const event of events) {
      yield
      encoded.push(encodeEvent(event, { id: this.uuid(), nowMillis: event.nowMillis }))
    }
    yield
    const commit: Commit = { head, records, archived: lastOfEach(archived), events: encoded, lease }
    return { commit, snapshot: snapshot.at(commit.head) }
  }

  private get recordsWritten(): number {
    return this.journal.touched.length + this.journal.archived.length
  }

  private touch(kind: Kind, id: Id): number {
    const partition = kind.serverWide ? serverPartition : this.orgId
    this.journal.touched.push({ kind, partition, id })
    return partition
  }
}

const lastOfEach = <R extends Omit<ArchivedRecord, "body">>(records: ReadonlyArray<R>): Array<R> => [
  ...new Map(records.map((record) => [`${record.kind}/${record.orgId}/${record.id}`, record])).values()
]
