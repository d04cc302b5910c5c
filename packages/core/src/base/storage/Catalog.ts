import { Context, type Effect, type Either } from "effect"
import type { LeaseLost, StorageError } from "../errors.js"
import type { EncodedEvent } from "./EventLog.js"
import type { Lease } from "./Leases.js"

/** One commit. The token is unique, so it tells apart two histories that reached the same revision. */
export interface Head {
  readonly revision: number
  readonly token: string
}

/** The head of an empty catalog. */
export const origin: Head = { revision: 0, token: "" }

/** A store remembers at least this many recent commits, with their deletions. A reader further behind reloads. */
export const rememberedCommits = 10_000

export interface ArchivedRecord {
  readonly kind: string
  /** Zero for a record that belongs to the whole server. */
  readonly orgId: number
  readonly id: string
  /** JSON text, which a store returns unchanged. Null is a deletion. */
  readonly body: string | null
}

export interface EncodedRecord extends ArchivedRecord {
  /** The record's place in creation order, within its kind and org. */
  readonly ordinal: number
}

export interface Changes {
  readonly head: Head
  /**
   * True when the reader starts from `origin`, or from a head that this store does not remember. `records` is then
   * everything, with no deletions, and replaces what the reader holds.
   */
  readonly reset: boolean
  /** The latest form of each record that changed, in any order. The list is the reader's own, and it may empty it. */
  readonly records: Array<EncodedRecord>
}

/** One write. No two of its records, and no two of its archived records, have the same kind, org and id. */
export interface Commit {
  /** The revision is one above that of the changes on which the commit was decided. */
  readonly head: Head
  readonly records: ReadonlyArray<EncodedRecord>
  /** Records that are read on demand and never held in memory. */
  readonly archived: ReadonlyArray<ArchivedRecord>
  readonly events: ReadonlyArray<EncodedEvent>
  /** When set, the commit is stored only if this lease is still held. */
  readonly lease: Lease | null
}

/** The port for everything that an operator configures. It knows nothing of what the records mean. */
export class Catalog extends Context.Tag("firebreak/Catalog")<
  Catalog,
  {
    /** What changed after `since`, from one snapshot of the store. Every request calls this, so it must be cheap. */
    readonly changesSince: (since: Head) => Effect.Effect<Changes, StorageError>

    /**
     * Takes the write lock, hands `decide` the changes after `since`, and stores what it returns, all or nothing.
     * `decide` runs once. When it refuses, throws or returns null, nothing is stored and the revision stays.
     */
    readonly transact: <E>(
      since: Head,
      decide: (changes: Changes) => Either.Either<Commit | null, E>
    ) => Effect.Effect<void, E | StorageError | LeaseLost>

    /** Whether this commit was stored. It waits for any write in flight, so it settles a commit that is in doubt. */
    readonly contains: (head: Head) => Effect.Effect<boolean, StorageError>

    /** The bodies of those archived records that exist, by id. */
    readonly readArchive: (
      kind: string,
      orgId: number,
      ids: ReadonlyArray<string>
    ) => Effect.Effect<ReadonlyMap<string, string>, StorageError>
  }
>() {}
