import { Context, type Effect, type Stream } from "effect"
import type { StorageError } from "../errors.js"

/**
 * Repeats of one kind of connection.
 *
 * @rule flows/merge Source, destination, proto, port, decision and traits identify a kind of flow. Merging keeps the
 *   earliest `firstSeconds`, the latest `lastSeconds`, and the `state` of the one seen last, or of two seen in the same
 *   second the higher. Connections and bytes add up, and stop at the largest safe integer.
 */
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
  /** From 0 to 7. */
  readonly state: number
  readonly connections: number
  readonly bytesIn: number
  readonly bytesOut: number
  /** The days on which it was seen, counted from 1970 in UTC, in order. */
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

/**
 * @rule flows/window A bucket counts, whole, when the time from its first to its last sighting overlaps `fromSeconds`
 *   to `toSeconds`. These are inclusive, and may be infinite.
 * @rule flows/selection A flow must match `sources`, `destinations`, `ports` and `decisions`, or with `eitherEnd` only
 *   one of the first two. Null matches everything, and an empty list nothing. Ranges are inclusive. A list may have
 *   5,000 points and 100 ranges, and repeats.
 * @rule flows/days Only when asked `withDays`, each flow has `days`: those on which one of its counted buckets was last
 *   seen, in order.
 */
export interface FlowSelection {
  readonly orgId: number
  readonly fromSeconds: number
  readonly toSeconds: number
  readonly sources: EndSelection | null
  readonly destinations: EndSelection | null
  readonly eitherEnd: boolean
  readonly ports: ReadonlyArray<readonly [first: number, last: number]> | null
  readonly decisions: ReadonlyArray<string> | null
  /** The reader needs no order, so a store may save the sorting. */
  readonly inAnyOrder?: boolean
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

/** How much a store holds for one org. The engine prunes until the records are within its limit. */
export interface FlowCensus {
  readonly oldestDay: number | null
  readonly kinds: ReadonlyArray<{ readonly hour: number; readonly count: number }>
  /** The records that sum up one day of one kind. */
  readonly dailyRecords: number
  /** The records that `detailDay` can take away, by their day. */
  readonly hourlyRecords: ReadonlyArray<{ readonly day: number; readonly count: number }>
}

/** What an org keeps from. Hours and days are counted from 1970. */
export interface FlowHorizon {
  /**
   * @rule flows/expiry `prune` drops the buckets that were last seen before `bucketHour`. A kind that has been seen
   *   since may keep those of that hour's day.
   */
  readonly bucketHour: number
  /**
   * @rule flows/detail `prune` may fold a kind's buckets of each day before `detailDay` into one record, and the census
   *   then loses the `hourlyRecords` of those days only. Totals stay the same, and later writes and `forget` still work. A
   *   window still finds a kind only if it was seen in one of the window's hours, but may count that whole day.
   */
  readonly detailDay: number
  /**
   * @rule flows/batch-expiry `prune` forgets the batch ids whose hour is before `batchHour`. Those of imports go by
   *   `bucketHour` instead.
   */
  readonly batchHour: number
}

/**
 * The port for recorded traffic. It may be on another database than the rest of the storage.
 *
 * @rule flows/orgs Every call keeps to its `orgId`, which may be any integer: the gaps in an org's traffic are kept
 *   under the negative of its id.
 */
export class FlowStore extends Context.Tag("firebreak/FlowStore")<
  FlowStore,
  {
    /**
     * Merges each bucket into the stored one of its kind, hour, span and import, all or nothing. No two that it is
     * given have the same kind, hour and span.
     *
     * @rule flows/batches `record` gives true, unless the org has recorded a batch with this id and `importId` before.
     *   Then it stores nothing and gives false, also when the two come at once. A batch may be empty.
     */
    readonly record: (
      orgId: number,
      buckets: ReadonlyArray<FlowBucket>,
      batch: FlowBatchId | null
    ) => Effect.Effect<boolean, StorageError>

    /**
     * No kind comes twice or is missed for what is written meanwhile. Previews read months, so this should cost by
     * kinds and not by buckets.
     *
     * @rule flows/read `read` gives one flow for each selected kind, in pages: its counted buckets merged, with no
     *   field but those of `StoredFlow`. A reader that stops early leaves no lock or connection held.
     * @rule flows/order Unless asked `inAnyOrder`, flows come by the `lastSeconds` that they have within the window,
     *   latest first, and then by `state`, highest first. Further ties go by port, source, destination, proto, decision
     *   and traits, each ascending. So a limit cuts off the same flows on every store.
     */
    readonly read: (selection: FlowSelection) => Stream.Stream<ReadonlyArray<StoredFlow>, StorageError>

    /**
     * @rule flows/census `census` gives the first day on which a bucket was last seen, or null, and counts the kinds by
     *   the hour in which each was last seen. Its lists are oldest first and leave out counts of zero. An org without
     *   flows has no records.
     */
    readonly census: (orgId: number) => Effect.Effect<FlowCensus, StorageError>

    readonly prune: (orgId: number, horizon: FlowHorizon) => Effect.Effect<void, StorageError>

    /**
     * One that fails can be run again.
     *
     * @rule flows/forget `forget` takes out the buckets and batch ids of one import in one org, as if they had never
     *   come. Two calls may do so at once.
     */
    readonly forget: (orgId: number, importId: number) => Effect.Effect<void, StorageError>
  }
>() {}
