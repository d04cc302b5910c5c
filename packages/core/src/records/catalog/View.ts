import { Either } from "effect"
import { NotFound, type Reference } from "../../base/errors.js"
import { derived } from "../../base/runtime/derived.js"
import type { Id, OrgId } from "../../base/schema/ids.js"
import { type Kind, referenceKey, type Stored } from "./Kind.js"
import { NotAnId } from "./NotAnId.js"
import { serverPartition, Snapshot, tableIn, type Tables } from "./Snapshot.js"
import type { Table } from "./Table.js"

export interface Holder {
  readonly kind: Kind
  readonly record: Stored
}

const isId = (id: unknown): id is Id => typeof id === "string" || typeof id === "number"

/** A host without types may pass anything as an id. */
export const notFound = (kind: string, id: Id): NotFound =>
  isId(id) ? new NotFound({ kind, id }) : new NotAnId(kind, id)

const activeTables = derived(
  (tables: Tables): Tables =>
    new Map(
      Array.from(tables, ([name, table]) => [name, table.kind.active ? tableIn(tables, table.kind.active) : table])
    )
)

/**
 * One org at one revision, under one version of its policy. The table of a provisionable kind is the draft unless the
 * view is `provisioned`, so code that reads policy is written once for every version.
 */
export class View {
  constructor(
    readonly snapshot: Snapshot,
    readonly orgId: OrgId,
    private readonly tables: Tables = snapshot.tables(orgId)
  ) {}

  table<A extends Stored>(kind: Kind<A>): Table<A> {
    return tableIn(kind.serverWide ? this.snapshot.tables(serverPartition) : this.tables, kind)
  }

  /** The record, even if it is marked deleted. One that fails `isMeant` looks the same as one that does not exist. */
  require<A extends Stored>(kind: Kind<A>, id: Id, isMeant?: (record: A) => boolean): Either.Either<A, NotFound> {
    const record = isId(id) ? this.table(kind).get(id) : undefined
    // A table finds the record 1 under "1" too, but an id goes on to be compared and to name an org's partition.
    if (record !== undefined && record.id !== id) return Either.left(new NotAnId(kind.name, id, typeof record.id))
    const isFound = record !== undefined && (isMeant?.(record) ?? true)
    return isFound ? Either.right(record) : Either.left(notFound(kind.name, id))
  }

  requireLive<A extends Stored>(kind: Kind<A>, id: Id): Either.Either<A, NotFound> {
    return this.require(kind, id, ({ deletedAt }) => deletedAt === null)
  }

  /** The record that a reference leads to, even if it is marked deleted. */
  find({ kind, id }: Reference): Stored | undefined {
    return (this.tables.get(kind) ?? this.snapshot.tables(serverPartition).get(kind))?.get(id)
  }

  /** Whether a reference leads to a record that is not marked deleted. */
  resolves(reference: Reference): boolean {
    return this.find(reference)?.deletedAt === null
  }

  /** The org's records that refer to the target, draft and active ones alike. */
  *holders(target: Reference): Generator<Holder, void> {
    const key = referenceKey(target)
    for (const table of this.tables.values()) {
      for (const record of table.find(key)) yield { kind: table.kind, record }
    }
  }

  /** The same org with the active policy in the place of the draft. */
  get provisioned(): View {
    return new View(this.snapshot, this.orgId, activeTables(this.tables))
  }

  /**
   * The org's own tables and nothing else, for a cache to keep. One that kept a whole revision would keep other orgs'
   * former tables, and through their caches every revision before.
   */
  get alone(): View {
    return new View(Snapshot.empty, this.orgId, this.tables)
  }

  /** Just these tables, for a cache that reads no others. */
  only(kinds: ReadonlyArray<Kind>): View {
    return new View(Snapshot.empty, this.orgId, new Map(kinds.map((kind) => [kind.name, this.table(kind)])))
  }

  /** Whether the two show the org's own records alike, as they do when only other orgs were written to in between. */
  hasTablesOf(other: View | undefined): boolean {
    return this.tables === other?.tables
  }

  /** A what-if: the same org with another table in the place of this kind's. Nobody else sees it. */
  supposing<A extends Stored>(kind: Kind<A>, table: Table<A>): View {
    return new View(this.snapshot, this.orgId, new Map(this.tables).set(kind.name, table))
  }
}
