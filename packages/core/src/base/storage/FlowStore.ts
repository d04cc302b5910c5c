import { Context, type Effect, type Stream } from "effect"
import type { StorageError } from "../errors.js"

/** Repeats of one kind of connection. The first six fields identify the kind, and a store gives them no meaning. */
export interface StoredFlow {
  /** The two ends are ASCII text that sorts as their addresses do. Neither they nor the decision hold a space. */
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
  /** The days on which it was seen, counted from 1970 in UTC, in order. A read gives them when it is asked `withDays`. */
  readonly days?: ReadonlyArray<number>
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
  /** The reader needs no order, so a store may save the sorting. */
  readonly inAnyOrder?: boolean
  /** Asks for each flow's `days`: those on which one of its selected buckets was last seen. */
  readonly withDays?: boolean
  /** A store that holds flows back in memory, to put them in order, says here how many it has. */
  readonly onHeld?: (flows: number) => void
}

export interface FlowBatchId {
  readonly id: string
  readonly hour: number
  /** A positive integer, if the batch belongs to an import. Each import has batch ids of its own. */
  readonly importId?: number
}

/** How much a store holds for one org. Both lists are oldest first, and leave out counts of zero. */
export interface FlowCensus {
  /** The first day on which a bucket was last seen, or null when there is none. */
  readonly oldestDay: number | null
  /** The kinds of flow, by the hour in which each was last seen. */
  readonly kinds: ReadonlyArray<{ readonly hour: number; readonly count: number }>
  /** The records that sum up one day of one kind. */
  readonly dailyRecords: number
  /** The records that `detailDay` can take away, by their day. */
  readonly hourlyRecords: ReadonlyArray<{ readonly day: number; readonly count: number }>
}

/** What an org keeps from. Hours and days are counted from 1970. */
export interface FlowHorizon {
  /** Earlier buckets go. A kind that has been seen since may keep those of this hour's day. */
  readonly bucketHour: number
  /**
   * The buckets of each earlier day may be folded into one record. A window still finds a kind only if it was seen in one
   * of the window's hours, but may then count that whole day.
   */
  readonly detailDay: number
  /** Earlier batch ids are forgotten. Those of imports go by `bucketHour`. */
  readonly batchHour: number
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
      batch: FlowBatchId | null
    ) => Effect.Effect<boolean, StorageError>

    /**
     * The selected buckets, merged by kind, in pages. The flow that was seen last comes first. No kind comes twice or is
     * missed for what is written meanwhile. Previews read months, so this should cost by kinds and not by buckets.
     */
    readonly read: (selection: FlowSelection) => Stream.Stream<ReadonlyArray<StoredFlow>, StorageError>

    readonly census: (orgId: number) => Effect.Effect<FlowCensus, StorageError>

    readonly prune: (orgId: number, horizon: FlowHorizon) => Effect.Effect<void, StorageError>

    /** Takes out an import's buckets and batch ids, as if they had never come. One that fails can be run again. */
    readonly forget: (orgId: number, importId: number) => Effect.Effect<void, StorageError>
  }
>() {}
