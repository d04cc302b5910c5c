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

/** How many recent commits a store must remember. A reader further behind reloads. */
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
  /** Whether `records` replaces all that the reader holds. */
  readonly reset: boolean
  /** In any order. The list is the reader's own, and it may empty it. */
  readonly records: Array<EncodedRecord>
}

/** One write. No two of its records, and no two of its archived records, have the same kind, org and id. */
export interface Commit {
  readonly head: Head
  readonly records: ReadonlyArray<EncodedRecord>
  /** Records that are read on demand and never held in memory. */
  readonly archived: ReadonlyArray<ArchivedRecord>
  readonly events: ReadonlyArray<EncodedEvent>
  readonly lease: Lease | null
}

/** The port for everything that an operator configures. It knows nothing of what the records mean. */
export class Catalog extends Context.Tag("firebreak/Catalog")<
  Catalog,
  {
    /**
     * What changed after `since`, from one snapshot of the store. Every request calls this, so it must be cheap.
     *
     * @rule catalog/changes From a head that the store remembers, `changesSince` gives the present head, `reset:
     *   false`, and each record that has changed since, once and in its latest form. A deleted one has a null body.
     *   Kind, org and id identify a record, and an ordinal may be any safe integer.
     * @rule catalog/reset From `origin`, or from a head whose revision and token are not those of a remembered commit,
     *   it gives `reset: true` and every record, with no deletions. The head of an empty store is `origin`.
     * @rule catalog/memory A store remembers at least the last `rememberedCommits` commits, with their deletions. An
     *   older reader gets either all of its changes or a reset.
     */
    readonly changesSince: (since: Head) => Effect.Effect<Changes, StorageError>

    /**
     * Takes the write lock, hands `decide` the changes after `since`, and stores what it returns.
     *
     * @rule catalog/one-writer Writers take turns across all connections. `decide` runs exactly once, on the latest
     *   head, and a reader sees only whole commits.
     * @rule catalog/no-commit When `decide` returns null, refuses or throws, nothing is stored and the revision stays.
     *   A refusal is the error of `transact`, and what was thrown is its defect.
     * @rule catalog/next-revision A commit whose revision is not the present one plus 1, because it skips or repeats
     *   one, fails and stores nothing.
     * @rule catalog/event-ids A commit with an event id that is already stored, or that it has twice, fails with
     *   `StorageError`.
     * @rule catalog/atomic A commit's head, records, archived records and events are stored all or none, even if it
     *   fails or is interrupted. The lock is then free.
     * @rule catalog/lease A commit whose `lease` has expired, been released or passed to another holder fails with
     *   `LeaseLost`, which names the lease, and stores nothing.
     * @rule catalog/size One commit may hold 12,000 each of records, archived records and events, and a body of 5 MB.
     *   `readArchive` may be asked for 40,000 ids.
     */
    readonly transact: <E>(
      since: Head,
      decide: (changes: Changes) => Either.Either<Commit | null, E>
    ) => Effect.Effect<void, E | StorageError | LeaseLost>

    /**
     * It waits for any write in flight, so it settles a commit that is in doubt.
     *
     * @rule catalog/contains `contains` is true of a remembered commit, and false of a head with another revision or
     *   token.
     */
    readonly contains: (head: Head) => Effect.Effect<boolean, StorageError>

    /**
     * @rule catalog/archive Archived records are replaced and deleted by kind, org and id, and never appear among the
     *   changes. `readArchive` gives the bodies of those that exist, by id. It takes repeated ids, and an empty list.
     */
    readonly readArchive: (
      kind: string,
      orgId: number,
      ids: ReadonlyArray<string>
    ) => Effect.Effect<ReadonlyMap<string, string>, StorageError>
  }
>() {}
