import { Array as Arr, Effect, Stream } from "effect"
import { ensure } from "../runtime/ensure.js"
import { type FlowKind, flowOf, hourOf, kindOfFlow, merged, newestFirst, type Sightings } from "./buckets.js"
import { FlowHistory, isWithin, tallyOf } from "./FlowHistory.js"
import type { EndSelection, FlowBatchId, FlowCensus, FlowSelection, FlowStore, StoredFlow } from "./FlowStore.js"

const pageRows = 1000

const endTest = (selection: EndSelection | null): ((end: string) => boolean) => {
  if (selection === null) return () => true
  const points = new Set(selection.points)
  return (end) => points.has(end) || selection.ranges.some(([first, last]) => first <= end && end <= last)
}

interface Summary {
  readonly kind: FlowKind
  total: Sightings
  readonly history: FlowHistory
}

interface OrgFlows {
  readonly summaries: Map<string, Summary>
  readonly batches: Map<string, FlowBatchId>
}

/** The flows and the recent batches of each org. */
export type StoredFlows = Map<number, OrgFlows>

export const copyOfFlows = ({ summaries, batches }: OrgFlows): OrgFlows => ({
  summaries: new Map(Array.from(summaries, ([key, each]) => [key, { ...each, history: each.history.copy() }])),
  batches: new Map(batches)
})

const select = (summaries: Iterable<Summary>, selection: FlowSelection): Array<StoredFlow> => {
  const { eitherEnd, ports, decisions } = selection
  const [isSource, isDestination] = [endTest(selection.sources), endTest(selection.destinations)]
  const found: Array<StoredFlow> = []
  for (const { kind, total, history } of summaries) {
    const { source, destination, port } = kind
    const isSelected =
      (eitherEnd ? isSource(source) || isDestination(destination) : isSource(source) && isDestination(destination)) &&
      (ports?.some(([first, last]) => first <= port && port <= last) ?? true) &&
      (decisions?.includes(kind.decision) ?? true)
    if (!isSelected) continue
    const flow = isWithin(total, selection) && !selection.withDays ? flowOf(kind, total) : history.flow(kind, selection)
    if (flow !== undefined) found.push(flow)
  }
  return selection.inAnyOrder ? found : found.sort(newestFirst)
}

const censusOf = (summaries: Iterable<Summary>): FlowCensus => {
  const [kinds, hourly] = [new Map<number, number>(), new Map<number, number>()]
  const count = (counts: Map<number, number>, key: number, more: number) =>
    counts.set(key, (counts.get(key) ?? 0) + more)
  const inOrder = (counts: Map<number, number>) => [...counts].sort(([a], [b]) => a - b)
  let [oldestDay, dailyRecords] = [Infinity, 0]
  for (const { total, history } of summaries) {
    count(kinds, hourOf(total.lastSeconds), 1)
    for (const [day, tallies] of history.hours) count(hourly, day, tallies.length)
    oldestDay = Math.min(oldestDay, history.oldestDay)
    dailyRecords += history.days.length
  }
  return {
    oldestDay: kinds.size === 0 ? null : oldestDay,
    kinds: inOrder(kinds).map(([hour, count]) => ({ hour, count })),
    dailyRecords,
    hourlyRecords: inOrder(hourly).map(([day, count]) => ({ day, count }))
  }
}

/** Changes each history, and then its total to match. */
const rewrite = ({ summaries }: OrgFlows, change: (history: FlowHistory) => void): void => {
  for (const [key, summary] of summaries) {
    change(summary.history)
    const { total } = summary.history
    if (total === undefined) summaries.delete(key)
    else summary.total = total
  }
}

export const makeMemoryFlows = (orgs: StoredFlows): FlowStore["Type"] => {
  const open = (orgId: number): OrgFlows => ensure(orgs, orgId, () => ({ summaries: new Map(), batches: new Map() }))
  return {
    record: (orgId, buckets, batch) =>
      Effect.sync(() => {
        const { summaries, batches } = open(orgId)
        const importId = batch?.importId ?? 0
        if (batch !== null && batches.has(`${importId} ${batch.id}`)) return false
        if (batch !== null) batches.set(`${importId} ${batch.id}`, batch)
        for (const bucket of buckets) {
          const [key, tally] = [kindOfFlow(bucket), tallyOf(bucket, importId)]
          const held = summaries.get(key)
          if (held !== undefined) held.total = merged(held.total, tally)
          ensure(summaries, key, () => ({ kind: bucket, total: tally, history: new FlowHistory() })).history.add(tally)
        }
        return true
      }),
    read: (selection) =>
      Stream.suspend(() =>
        Stream.fromIterable(Arr.chunksOf(select(open(selection.orgId).summaries.values(), selection), pageRows))
      ).pipe(Stream.rechunk(1)),
    census: (orgId) => Effect.sync(() => censusOf(open(orgId).summaries.values())),
    prune: (orgId, { bucketHour, detailDay, batchHour }) =>
      Effect.sync(() => {
        const org = open(orgId)
        rewrite(org, (history) => {
          history.expire(bucketHour)
          for (const day of history.hours.keys()) if (day < detailDay) history.hours.delete(day)
        })
        for (const [key, { hour, importId }] of org.batches) {
          if (hour < (importId ? bucketHour : batchHour)) org.batches.delete(key)
        }
      }),
    forget: (orgId, importId) =>
      Effect.sync(() => {
        const org = open(orgId)
        rewrite(org, (history) => history.forget(importId))
        for (const [key, batch] of org.batches) if (batch.importId === importId) org.batches.delete(key)
      })
  }
}
