/**
 * Keeps each org's flows within the retention period and the limit of records.
 *
 * An org over its limit first loses the hourly records of its oldest days, which takes no connection from any search or
 * preview. Only when it has none left do its oldest flows go. What it has lost is noted in `Presence`, for health to tell.
 */
import { Effect, Option, Schema } from "effect"
import type { StorageError } from "../base/errors.js"
import { sameData } from "../base/runtime/sameData.js"
import { daySeconds } from "../base/runtime/time.js"
import type { OrgId } from "../base/schema/ids.js"
import { dayOf, hourOf } from "../base/storage/buckets.js"
import { type FlowCensus, FlowStore } from "../base/storage/FlowStore.js"
import { Presence } from "../base/storage/Presence.js"
import { orgViews } from "../records/org-views.js"
import { Store } from "../store/catalog/Store.js"
import { gapPartitionOf } from "./gaps.js"
import { trafficLimits } from "./model.js"
import { currentSeconds } from "./time.js"

/** A retry that comes later than this is counted again. */
const batchMemoryHours = 24

const sumOf = (counts: ReadonlyArray<{ readonly count: number }>): number =>
  counts.reduce((sum, { count }) => sum + count, 0)

const recordsOf = ({ kinds, dailyRecords, hourlyRecords }: FlowCensus): number =>
  sumOf(kinds) + dailyRecords + sumOf(hourlyRecords)

/** The entry with which the counts, taken in order, reach an amount. It is the last if they never do. */
const reaching = <A extends { readonly count: number }>(counts: ReadonlyArray<A>, amount: number): A | undefined => {
  let sum = 0
  return counts.find(({ count }) => (sum += count) >= amount) ?? counts.at(-1)
}

/** How far the limit has cut into an org's flows. Zero is not at all. */
const Losses = Schema.Struct({ detailDay: Schema.Int, bucketHour: Schema.Int })
export type Losses = typeof Losses.Type

const noLosses: Losses = { detailDay: 0, bucketHour: 0 }
export const lossSpace = "flow_limit"
const decodeLosses = Schema.decodeUnknownOption(Schema.parseJson(Losses))

const furthest = (a: Losses, b: Losses): Losses => ({
  detailDay: Math.max(a.detailDay, b.detailDay),
  bucketHour: Math.max(a.bucketHour, b.bucketHour)
})

/** What gives up some of `excess` records. Flows go a day at most at a time, and those of the present hour never. */
const nextLoss = (census: FlowCensus, losses: Losses, excess: number, nowHour: number): Losses => {
  const { oldestDay, kinds } = census
  // Agents make new hourly records all the time, so those of a day that has given up its hours do not count again.
  const detail = reaching(
    census.hourlyRecords.filter(({ day }) => day >= losses.detailDay),
    excess
  )
  if (detail !== undefined) return { ...noLosses, detailDay: detail.day + 1 }
  const last = reaching(kinds, excess)
  if (last === undefined || oldestDay === null) return noLosses
  return { ...noLosses, bucketHour: Math.min(last.hour + 1, (oldestDay + 1) * 24, nowHour) }
}

/** The orgs that lack flows or detail which they would have but for the limit. */
export const flowLosses: Effect.Effect<ReadonlyMap<number, Losses>, StorageError, Presence> = Effect.map(
  Effect.flatMap(Presence, (presence) => presence.read(lossSpace)),
  (entries) =>
    new Map(
      [...entries].flatMap(([org, text]) => Option.toArray(decodeLosses(text)).map((each) => [Number(org), each]))
    )
)

const expireIn = (orgId: OrgId, known: Losses, most: number): Effect.Effect<void, StorageError, FlowStore | Presence> =>
  Effect.gen(function* () {
    const [flows, presence] = [yield* FlowStore, yield* Presence]
    const nowHour = hourOf(yield* currentSeconds)
    const retainedHour = nowHour - trafficLimits.retentionDays * 24
    // Gaps count towards the org's limit, and go with the flows of their hour.
    const prune = ({ detailDay, bucketHour }: Losses) =>
      Effect.forEach([orgId, gapPartitionOf(orgId)], (partition) =>
        flows.prune(partition, {
          detailDay,
          bucketHour: Math.max(bucketHour, retainedHour),
          batchHour: nowHour - batchMemoryHours
        })
      )
    const note = (losses: Losses) =>
      presence.write(lossSpace, new Map([[`${orgId}`, sameData(losses, noLosses) ? null : JSON.stringify(losses)]]))

    // A loss is told of until what was lost would have expired anyway.
    const told = {
      detailDay: known.detailDay * 24 > retainedHour ? known.detailDay : 0,
      bucketHour: known.bucketHour > retainedHour ? known.bucketHour : 0
    }
    if (!sameData(told, known)) yield* note(told)
    for (let losses = noLosses; ;) {
      yield* prune(losses)
      const census = yield* flows.census(orgId)
      const excess = recordsOf(census) + recordsOf(yield* flows.census(gapPartitionOf(orgId))) - most
      const next = excess > 0 ? furthest(losses, nextLoss(census, losses, excess, nowHour)) : losses
      if (sameData(next, losses)) return
      losses = next
      // The note comes first, so that nothing is ever lost untold.
      yield* note(furthest(told, losses))
    }
  })

/** Brings every org within the retention period, and within `most` records. */
export const expireFlowsOver = (most: number): Effect.Effect<void, StorageError, FlowStore | Presence | Store> =>
  Effect.gen(function* () {
    const snapshot = yield* (yield* Store).unchecked.latest
    const known = yield* flowLosses
    for (const { orgId } of orgViews(snapshot)) yield* expireIn(orgId, known.get(orgId) ?? noLosses, most)
  })

export const expireFlows = expireFlowsOver(trafficLimits.storedRecords)

export interface FlowMetrics {
  /** The start of the oldest day, or null when there are no flows. */
  readonly oldestSeconds: number | null
  readonly days: number
  readonly daysLimit: number
  /** Both are estimates, from the number of records. */
  readonly sizeBytes: number
  readonly sizeBytesLimit: number
  /** The kinds of flow seen in this hour and the last, for each second of them. */
  readonly perSecond: number
  readonly nowSeconds: number
}

/** What a kind of flow takes on either database, with its indexes, and what a record of one of its hours or days does. */
const [kindBytes, tallyBytes] = [350, 50]

export const metricsOf = (census: FlowCensus, nowSeconds: number): FlowMetrics => {
  const { oldestDay, kinds } = census
  const lastHour = hourOf(nowSeconds) - 1
  const sizeBytes = sumOf(kinds) * kindBytes + (recordsOf(census) - sumOf(kinds)) * tallyBytes
  return {
    oldestSeconds: oldestDay === null ? null : oldestDay * daySeconds,
    days: oldestDay === null ? 0 : Math.max(1, dayOf(nowSeconds) - oldestDay + 1),
    daysLimit: trafficLimits.retentionDays,
    sizeBytes,
    sizeBytesLimit: trafficLimits.storedRecords * kindBytes,
    perSecond: sumOf(kinds.filter(({ hour }) => hour >= lastHour)) / (nowSeconds - lastHour * 3600),
    nowSeconds
  }
}
