import { Context, type Effect, type Option } from "effect"
import type { LeaseLost, StorageError } from "../errors.js"
import type { Lease } from "./Leases.js"

/** A job as a store holds it: the fields that lists narrow by, and the rest as JSON text. */
export interface StoredJob {
  readonly id: string
  readonly orgId: number
  readonly kind: string
  readonly owner: string
  readonly createdMillis: number
  /** Null until the job has ended. */
  readonly expiresMillis: number | null
  /** Names the one run that may write the job's result. */
  readonly run: string | null
  readonly body: string
}

export interface JobSelection {
  readonly kind: string
  readonly orgId?: number
  readonly owner?: string
  readonly unfinished?: true
  readonly started?: boolean
  readonly exceptOwners?: ReadonlyArray<string>
}

/** One piece of a result. A run numbers its parts from 0. */
export interface PartKey {
  readonly jobId: string
  readonly run: string
  readonly index: number
}

/** The port for background jobs and their results. They make no revision, and a backup leaves them out. */
export class JobStore extends Context.Tag("firebreak/JobStore")<
  JobStore,
  {
    /**
     * @rule jobs/put `put` stores a job in the place of any that has its id, and `get` gives it back.
     */
    readonly put: (job: StoredJob) => Effect.Effect<void, StorageError>

    readonly get: (id: string) => Effect.Effect<Option.Option<StoredJob>, StorageError>

    /**
     * @rule jobs/list `list` and `count` take the jobs that match every field that is given. `unfinished` means no
     *   `expiresMillis`, and `started` that there is a `run`. A list is oldest first and then by id, up to `limit`,
     *   which may be infinite.
     */
    readonly list: (selection: JobSelection, limit: number) => Effect.Effect<ReadonlyArray<StoredJob>, StorageError>

    readonly count: (selection: JobSelection) => Effect.Effect<number, StorageError>

    /**
     * @rule jobs/update `update` changes a job atomically across all connections, and gives its new form. It gives none
     *   when there is no such job, or when `change` returns null.
     * @rule jobs/lease An `update` whose lease is no longer held fails with `LeaseLost`, and changes nothing.
     */
    readonly update: (
      id: string,
      change: (job: StoredJob) => StoredJob | null,
      lease: Lease | null
    ) => Effect.Effect<Option.Option<StoredJob>, StorageError | LeaseLost>

    /**
     * @rule jobs/parts `writePart` stores a part and gives true only if the job exists and has that `run`. A job's
     *   parts last until its `run` changes.
     */
    readonly writePart: (key: PartKey, text: string) => Effect.Effect<boolean, StorageError>

    readonly readPart: (key: PartKey) => Effect.Effect<Option.Option<string>, StorageError>

    /**
     * @rule jobs/remove `remove` deletes a job with its parts.
     */
    readonly remove: (id: string) => Effect.Effect<void, StorageError>

    /**
     * @rule jobs/prune `prune` deletes the jobs that expire at or before the time, with their parts. Unfinished jobs
     *   stay.
     */
    readonly prune: (nowMillis: number) => Effect.Effect<void, StorageError>
  }
>() {}
