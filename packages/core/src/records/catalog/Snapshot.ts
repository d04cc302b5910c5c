import { Either, Predicate } from "effect"
import { StorageError } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import { type Changes, type Head, origin } from "../../base/storage/Catalog.js"
import type { Kind, Stored } from "./Kind.js"
import { Repeats } from "./Repeats.js"
import { type Edit, Table } from "./Table.js"

/** Tables by the name of their kind. */
export type Tables = ReadonlyMap<string, Table>

/** The partition that holds the server-wide kinds. */
export const serverPartition = 0

const noTables: Tables = new Map()
const emptyTable = derived((kind: Kind): Table => Table.empty(kind))

/** The table of a kind. A missing one is always the same empty table, so that caches can key on it. */
export const tableIn = <A extends Stored>(tables: Tables, kind: Kind<A>): Table<A> =>
  // Tables are filed under their kind's name, which is a link that the type of the map cannot state.
  (tables.get(kind.name) ?? emptyTable(kind)) as Table<A>

const recordReader = (): ((kind: Kind, body: string) => Stored) => {
  const repeats = new Repeats()
  // The draft of a policy object that has no pending change is its active form, so the two are one record.
  const forms = new Map<string, Map<string, Stored>>()
  const read = (kind: Kind, body: string): Stored => kind.decode(repeats.share(JSON.parse(body)))
  return (kind, body) =>
    kind.name.startsWith("active_") || kind.active !== null
      ? ensure(
          ensure(forms, (kind.active ?? kind).name, () => new Map()),
          body,
          () => read(kind, body)
        )
      : read(kind, body)
}

/** The whole read model at one revision. It never changes, and it shares its structure with its neighbours. */
export class Snapshot {
  static readonly empty = new Snapshot(origin, new Map())

  private constructor(
    readonly head: Head,
    private readonly partitions: ReadonlyMap<number, Tables>
  ) {}

  tables(partition: number): Tables {
    return this.partitions.get(partition) ?? noTables
  }

  at(head: Head): Snapshot {
    return new Snapshot(head, this.partitions)
  }

  edit<A extends Stored>(partition: number, kind: Kind<A>, edits: ReadonlyArray<Edit<A>>): Snapshot {
    return this.withTable(partition, tableIn(this.tables(partition), kind).with(edits))
  }

  withTable(partition: number, table: Table): Snapshot {
    const tables = new Map(this.tables(partition)).set(table.kind.name, table)
    return new Snapshot(this.head, new Map(this.partitions).set(partition, tables))
  }

  /** Catches up with the store. It fails, rather than skip a record that it cannot read. */
  advance(changes: Changes, kinds: ReadonlyMap<string, Kind>): Either.Either<Snapshot, StorageError> {
    if (!changes.reset && changes.head.token === this.head.token) return Either.right(this)
    return Either.try({
      try: () => {
        const read = recordReader()
        let next = changes.reset ? Snapshot.empty : this
        // The text of a large estate is as large as its records, so each is let go of as soon as it has been read.
        const tables = groupBy(changes.records.splice(0), ({ orgId, kind }) => `${orgId}/${kind}`)
        for (const records of tables.values()) {
          const [{ orgId, kind: name }] = records
          const kind = kinds.get(name)
          if (kind === undefined) throw new Error(`it holds ${name} records, which need a newer release`)
          // Records that are made in creation order lie in memory in that order, which makes every scan quicker.
          records.sort((a, b) => b.ordinal - a.ordinal)
          const edits: Array<Edit<Stored>> = []
          for (let last; (last = records.pop()) !== undefined;) {
            const { id, ordinal, body } = last
            edits.push([id, body === null ? null : { ordinal, record: read(kind, body) }])
          }
          next = changes.reset
            ? next.withTable(orgId, Table.of(kind, edits.map(([, row]) => row).filter(Predicate.isNotNull)))
            : next.edit(orgId, kind, edits)
        }
        return next.at(changes.head)
      },
      catch: (cause) => {
        const reason = cause instanceof Error ? cause.message.split("\n", 1).join().slice(0, 200) : "unknown cause"
        return new StorageError({ message: `The stored catalog cannot be read: ${reason}`, cause })
      }
    })
  }
}
