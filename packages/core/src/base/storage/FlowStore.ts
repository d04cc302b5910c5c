import { Context, type Effect, type Stream } from "effect"
import type { StorageError } from "../errors.js"

/** Repeats of one kind of connection. The first six fields identify the kind, and a store gives them no meaning. */
export interface StoredFlow {
  /** The two ends are ASCII text that sorts as their addresses do. */
  readonly source: string
  readonly destination: string
  readonly proto: number
  readonly port: number
  readonly decision: string
  /** JSON text, which a store returns unchanged. */
  readonly traits: string
  readonly firstSeconds: number
  readonly lastSeconds: number
  /** From 0 to 7. A merge keeps that of the flow seen last, and of two seen in the same second the higher. */
  readonly state: number
  /** These three add up in a merge, and stop at the largest safe integer. */
  readonly connections: number
  readonly bytesIn: number
  readonly bytesOut: number
}

/** The repeats that were last seen in one hour, counted from 1970, and first seen `span` hours before it. */
export interface FlowBucket extends StoredFlow {
  readonly hour: number
  readonly span: number
}

/** The ends that are among `points` or within one of `ranges`, whose bounds are inclusive. */
export interface EndSelection {
  readonly points: ReadonlyArray<string>
  readonly ranges: ReadonlyArray<readonly [first: string, last: string]>
}

/** Every field must match, and null matches everything. There are at most 5,000 points and 100 ranges in a list. */
export interface FlowSelection {
  readonly orgId: number
  /** A bucket counts when the time from its first to its last sighting overlaps these inclusive bounds. */
  readonly fromSeconds: number
  readonly toSeconds: number
  readonly sources: EndSelection | null
  readonly destinations: EndSelection | null
  /** Whether it is enough that one of `sources` and `destinations` matches. */
  readonly eitherEnd: boolean
  readonly ports: ReadonlyArray<readonly [first: number, last: number]> | null
  readonly decisions: ReadonlyArray<string> | null
}

/**
 * The port for recorded traffic. It may be on another database than the rest of the storage. An `orgId` only keeps
 * buckets apart and may be any integer: the gaps in an org's traffic are kept under the negative of its id.
 */
export class FlowStore extends Context.Tag("firebreak/FlowStore")<
  FlowStore,
  {
    /**
     * Merges buckets into those that are stored, all or nothing. No two of them may have the same kind, hour and span.
     * When the org has recorded a batch with this id before, nothing is stored and the result is false.
     */
    readonly record: (
      orgId: number,
      buckets: ReadonlyArray<FlowBucket>,
      batch: { readonly id: string; readonly hour: number } | null
    ) => Effect.Effect<boolean, StorageError>

    /** The selected buckets, merged by kind, in pages from one snapshot. The flow that was seen last comes first. */
    readonly read: (selection: FlowSelection) => Stream.Stream<ReadonlyArray<StoredFlow>, StorageError>

    /** How many buckets an org has in each hour that has any, oldest first. */
    readonly census: (
      orgId: number
    ) => Effect.Effect<ReadonlyArray<{ readonly hour: number; readonly buckets: number }>, StorageError>

    /** Deletes an org's buckets, and forgets its batch ids, from before the given hours. */
    readonly prune: (
      orgId: number,
      before: { readonly bucketHour: number; readonly batchHour: number }
    ) => Effect.Effect<void, StorageError>
  }
>() {}
