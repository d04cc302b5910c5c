/**
 * A gap is a time in which a host's agent knows that it missed flows. Previews tell of those in their window.
 *
 * Gaps are kept in the `FlowStore` as buckets of a partition of their own, so they are in the same database and the same
 * backup as the flows, and no search meets one. A bucket's source is the workload, and its decision the reason. Gaps of
 * one reason that begin in the same hour merge into one, so storing a gap twice changes nothing.
 */
import { Array as Arr, Effect, Schema, Stream } from "effect"
import type { StorageError } from "../base/errors.js"
import { ensure } from "../base/runtime/ensure.js"
import { daySeconds } from "../base/runtime/time.js"
import { list } from "../base/schema/fields.js"
import type { OrgId } from "../base/schema/ids.js"
import { distinctBuckets, hourOf } from "../base/storage/buckets.js"
import { type FlowBucket, FlowStore } from "../base/storage/FlowStore.js"
import type { View } from "../records/catalog/View.js"
import type { WorkloadId } from "../records/workloads.js"
import { type TimeWindow, trafficLimits } from "./model.js"
import { wholeWindow } from "./narrowing.js"
import { parseSeconds, spellingsOfTime } from "./time.js"

export const GapReason = Schema.Literal("set_full", "backlog_full", "not_running", "table_missing")
export type GapReason = typeof GapReason.Type

const secondsOf = (text: string): number => parseSeconds(text, "start") ?? Number.NaN

const Time = Schema.String.pipe(Schema.filter((text) => !Number.isNaN(secondsOf(text)) || `must be ${spellingsOfTime}`))

const GapReport = Schema.Struct({ since: Time, until: Time, reason: GapReason }).pipe(
  Schema.filter(
    ({ since, until }) =>
      secondsOf(since) <= secondsOf(until) || { path: ["since"], message: "must not be after `until`" }
  )
)
export type GapReport = typeof GapReport.Type

export const GapReports = Schema.optional(list(GapReport, { max: trafficLimits.agentGaps }))

export interface Gap extends TimeWindow {
  readonly reason: GapReason
}

export const gapPartitionOf = (orgId: OrgId): number => -orgId

/** Only the part of a gap in which a flow could be dated is kept. */
export const bucketsOfGaps = (
  workload: WorkloadId,
  gaps: ReadonlyArray<GapReport>,
  nowSeconds: number
): Array<FlowBucket> => {
  const buckets: Array<FlowBucket> = []
  for (const { since, until, reason } of gaps) {
    const firstSeconds = Math.max(secondsOf(since), nowSeconds - trafficLimits.retentionDays * daySeconds, 0)
    const lastSeconds = Math.min(secondsOf(until), nowSeconds + daySeconds)
    if (firstSeconds > lastSeconds) continue
    const [firstHour, hour] = [hourOf(firstSeconds), hourOf(lastSeconds)]
    const kind = { source: workload, destination: String(firstHour), proto: 0, port: 0, decision: reason, traits: "{}" }
    const counts = { state: 0, connections: 0, bytesIn: 0, bytesOut: 0 }
    buckets.push({ ...kind, ...counts, hour, span: hour - firstHour, firstSeconds, lastSeconds })
  }
  return distinctBuckets(buckets)
}

/** The gaps of some workloads, by id and the latest first, each cut to the window. */
export const gapsIn = (
  view: View,
  window: TimeWindow,
  isWanted: (workload: string) => boolean
): Effect.Effect<ReadonlyMap<string, ReadonlyArray<Gap>>, StorageError, FlowStore> =>
  Effect.gen(function* () {
    const found = new Map<string, Array<Gap>>()
    const pages = (yield* FlowStore).read({ ...wholeWindow(view, window), orgId: gapPartitionOf(view.orgId) })
    yield* Stream.runForEach(pages, (page) =>
      Effect.sync(() => {
        for (const { source, decision: reason, firstSeconds, lastSeconds } of page) {
          if (!isWanted(source) || !Schema.is(GapReason)(reason)) continue
          const [fromSeconds, toSeconds] = [
            Math.max(firstSeconds, window.fromSeconds),
            Math.min(lastSeconds, window.toSeconds)
          ]
          ensure(found, source, Arr.empty<Gap>).push({ fromSeconds, toSeconds, reason })
        }
      })
    )
    return found
  })
