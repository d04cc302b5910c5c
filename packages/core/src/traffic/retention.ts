import { Effect } from "effect"
import { hourOf } from "../base/storage/buckets.js"
import { FlowStore } from "../base/storage/FlowStore.js"
import { orgViews } from "../records/org-views.js"
import { Store } from "../store/catalog/Store.js"
import { gapPartitionOf } from "./gaps.js"
import { trafficLimits } from "./model.js"
import { currentSeconds } from "./time.js"

type HourlyCounts = ReadonlyArray<{ readonly hour: number; readonly buckets: number }>

/** A retry that comes later than this is counted again. */
const batchMemoryHours = 24

/** The first hour to keep: no older than the retention period, and with no more than `most` buckets from it on. */
export const firstKeptHour = (
  counts: HourlyCounts,
  nowHour: number,
  most: number = trafficLimits.storedBuckets
): number => {
  let total = 0
  const overflow = counts.findLast(({ buckets }) => (total += buckets) > most)
  return Math.max(nowHour - trafficLimits.retentionDays * 24, Math.min((overflow?.hour ?? -1) + 1, nowHour))
}

export const expireFlows = Effect.gen(function* () {
  const flows = yield* FlowStore
  const snapshot = yield* (yield* Store).unchecked.latest
  const nowHour = hourOf(yield* currentSeconds)
  for (const { orgId } of orgViews(snapshot)) {
    // Gaps count towards the org's limit, and go with the flows of their hour.
    const partitions = [orgId, gapPartitionOf(orgId)]
    const counts = (yield* Effect.forEach(partitions, (partition) => flows.census(partition))).flat()
    const bucketHour = firstKeptHour(
      counts.sort((a, b) => a.hour - b.hour),
      nowHour
    )
    for (const partition of partitions)
      yield* flows.prune(partition, { bucketHour, batchHour: nowHour - batchMemoryHours })
  }
})

export interface FlowMetrics {
  /** Null when there are no flows. */
  readonly oldestSeconds: number | null
  readonly days: number
  readonly daysLimit: number
  /** Both are estimates, from the number of records. */
  readonly sizeBytes: number
  readonly sizeBytesLimit: number
  /** The records made each second, over this hour and the last. */
  readonly perSecond: number
  readonly nowSeconds: number
}

/** What a record takes on either database, with its indexes. */
const bucketBytes = 350

export const metricsOf = (counts: HourlyCounts, nowSeconds: number): FlowMetrics => {
  const since = (hour: number): number => counts.reduce((sum, each) => sum + (each.hour >= hour ? each.buckets : 0), 0)
  const [oldest, nowHour] = [counts[0]?.hour, hourOf(nowSeconds)]
  return {
    oldestSeconds: oldest === undefined ? null : oldest * 3600,
    days: oldest === undefined ? 0 : Math.max(1, Math.floor(nowHour / 24) - Math.floor(oldest / 24) + 1),
    daysLimit: trafficLimits.retentionDays,
    sizeBytes: since(-Infinity) * bucketBytes,
    sizeBytesLimit: trafficLimits.storedBuckets * bucketBytes,
    perSecond: since(nowHour - 1) / (nowSeconds - (nowHour - 1) * 3600),
    nowSeconds
  }
}
