/**
 * A supercluster's flows. Each region stores what its agents report, in its own database, and a read asks them all.
 *
 * Imports are in the policy database with their records, so that any leader can undo one. So are the flows from before
 * the supercluster, unless its first region took them over with a traffic database. A connection that several of these stores have seen comes once from each.
 */
import { Array as Arr, Chunk, Context, Effect, Order, Stream } from "effect"
import { RegionError, type StorageError } from "../base/errors.js"
import { OrgId } from "../base/schema/ids.js"
import { newestFirst } from "../base/storage/buckets.js"
import type { FlowCensus, FlowSelection, FlowStore, StoredFlow } from "../base/storage/FlowStore.js"
import { View } from "../records/catalog/View.js"
import { mayHaveFlowsOf, type Region, regionsOf } from "../records/regions.js"
import { type Question, unanswered } from "../store/regions/Exchange.js"
import { CurrentRegion, type OwnRegion } from "../store/regions/OwnRegion.js"
import { flowImportKind } from "./imports/model.js"

type Pages = Stream.Stream<ReadonlyArray<StoredFlow>, StorageError>

export interface RegionResponse {
  readonly pceFqdn: string
  readonly responded: boolean
}

export interface Unanswered {
  /** The regions of a supercluster that may have flows of the org, and did not give them. */
  readonly unansweredRegions: ReadonlyArray<string>
}

/** How one piece of work reads the other regions, and what came of that. */
export class RegionsAsked {
  /** By name, and whether each may have flows of the org. */
  readonly silent = new Map<string, boolean>()

  constructor(
    /** With `fail`, no answer lacks a region. With `note`, the work says which it lacks. With `skip`, none is asked. */
    readonly whenSilent: "fail" | "note" | "skip"
  ) {}

  /** Those without which the answer may be wrong. */
  get unanswered(): Array<string> {
    return [...this.silent].flatMap(([name, matters]) => (matters ? name : [])).sort()
  }

  responses(view: View): Array<RegionResponse> {
    return regionsOf(view).map(({ id }) => ({ pceFqdn: id, responded: !this.silent.has(id) }))
  }
}

export class Asking extends Context.Reference<Asking>()("firebreak/Asking", {
  defaultValue: (): RegionsAsked | null => null
}) {}

/** Lets work go on without the regions that do not respond, and gives with its result those of them that matter. */
export const notingRegions = <A, E, R>(
  work: Effect.Effect<A, E, R>
): Effect.Effect<readonly [A, ReadonlyArray<string>], E, R> =>
  Effect.suspend(() => {
    const asked = new RegionsAsked("note")
    return Effect.map(Effect.provideService(work, Asking, asked), (result) => [result, asked.unanswered] as const)
  })

/** A search covers all regions on the leader, and on a member its own, which it has when it is cut off too. */
export const regionsOfSearch = (whenSilent: "fail" | "note"): Effect.Effect<RegionsAsked> =>
  Effect.flatMap(CurrentRegion, (region) =>
    region === null
      ? Effect.succeed(new RegionsAsked("skip"))
      : Effect.map(
          region.view,
          (view) => new RegionsAsked(region.leaderIn(view)?.id === region.name ? whenSilent : "skip")
        )
  )

/** A store sorts months of flows before its first page. */
const readFlows: Question<FlowSelection, ReadonlyArray<StoredFlow>> = { name: "flows", patience: "2 minutes" }

const forgetImport: Question<Parameters<FlowStore["Type"]["forget"]>, null> = { name: "forget", patience: "5 minutes" }

const byRecency = Order.make<StoredFlow>((a, b) => (newestFirst(a, b) < 0 ? -1 : 1))

const pageSize = 1000

const inOrder = (sources: Arr.NonEmptyReadonlyArray<Pages>): Pages => {
  const each = Arr.map(sources, (pages) =>
    Stream.mapChunks(pages, (some) => Chunk.unsafeFromArray([...some].flat().map((flow) => [flow, null] as const)))
  )
  const same = (): null => null
  const all = each.reduce((merged, other) =>
    Stream.zipAllSortedByKeyWith(merged, { other, order: byRecency, onSelf: same, onOther: same, onBoth: same })
  )
  return Stream.map(Stream.grouped(all, pageSize), (page) => Array.from(page, ([flow]) => flow))
}

const summed = <K extends string>(
  key: K,
  counts: ReadonlyArray<Record<K | "count", number>>
): Array<Record<K | "count", number>> =>
  Object.values(Arr.groupBy(counts, (each) => String(each[key])))
    .map((same) => ({ ...same[0], count: same.reduce((sum, { count }) => sum + count, 0) }))
    .sort((a, b) => a[key] - b[key])

const together = (a: FlowCensus, b: FlowCensus): FlowCensus => ({
  oldestDay: a.oldestDay === null ? b.oldestDay : Math.min(a.oldestDay, b.oldestDay ?? Infinity),
  kinds: summed("hour", [...a.kinds, ...b.kinds]),
  dailyRecords: a.dailyRecords + b.dailyRecords,
  hourlyRecords: summed("day", [...a.hourlyRecords, ...b.hourlyRecords])
})

const inconclusive = (region: string, cause: string): RegionError =>
  new RegionError(
    "region_unanswered",
    `The answer is inconclusive: the region ${region} did not respond with its flows`,
    cause
  )

/** `shared` is the policy database's store. */
export const regionalFlows = (region: OwnRegion, shared: FlowStore["Type"]): FlowStore["Type"] => {
  const { flows: own, exchange } = region.parts
  exchange.offer(readFlows, own.read)
  exchange.offer(forgetImport, (which) => Effect.as(own.forget(...which), null))

  const from = (peer: Region, selection: FlowSelection, matters: boolean, asked: RegionsAsked | null): Pages => {
    // One that missed the last round is not waited for.
    const pages = region.leadership.statuses.has(peer.id)
      ? exchange.askInParts(peer, readFlows, selection)
      : Stream.fail(unanswered(peer.id))
    return Stream.catchAll(pages, ({ message }) => {
      asked?.silent.set(peer.id, matters)
      return matters && asked?.whenSilent !== "note" ? Stream.fail(inconclusive(peer.id, message)) : Stream.empty
    })
  }

  const read = (selection: FlowSelection): Effect.Effect<Pages> =>
    Effect.zipWith(region.model.lastKnown, Asking, (snapshot, asked) => {
      // Gaps are kept under the negative of their org's id.
      const view = new View(snapshot, OrgId.make(Math.abs(selection.orgId)))
      const peers = asked?.whenSilent === "skip" ? [] : region.others(view)
      const remote = peers.map((peer) => from(peer, selection, mayHaveFlowsOf(view, peer), asked))
      const sources = [own.read(selection), shared.read(selection), ...remote] as const
      return selection.inAnyOrder ? Stream.mergeAll(sources, { concurrency: "unbounded" }) : inOrder(sources)
    })

  const forgetAtFirstRegion: FlowStore["Type"]["forget"] = (orgId, importId) =>
    Effect.flatMap(region.view, ({ snapshot }) => {
      const view = new View(snapshot, OrgId.make(orgId))
      const [[first], made] = [regionsOf(view), view.table(flowImportKind).get(importId)]
      if (first === undefined || made === undefined || made.createdAt > first.createdAt) return Effect.void
      if (first.id === region.name) return own.forget(orgId, importId)
      const forgotten = exchange.ask(first, forgetImport, [orgId, importId])
      return Effect.mapError(forgotten, ({ message }) => unanswered(first.id, message))
    })

  return {
    record: (orgId, buckets, batch) =>
      batch?.importId === undefined
        ? own.record(orgId, buckets, batch)
        : Effect.zipRight(region.requireLeader, shared.record(orgId, buckets, batch)),
    read: (selection) => Stream.unwrap(read(selection)),
    // A region answers for what it can prune.
    census: (orgId) =>
      Effect.if(region.leads, {
        onTrue: () => Effect.zipWith(own.census(orgId), shared.census(orgId), together),
        onFalse: () => own.census(orgId)
      }),
    prune: (orgId, horizon) =>
      Effect.zipLeft(own.prune(orgId, horizon), Effect.whenEffect(shared.prune(orgId, horizon), region.leads)),
    forget: (orgId, importId) =>
      Effect.all([region.requireLeader, shared.forget(orgId, importId), forgetAtFirstRegion(orgId, importId)], {
        discard: true
      })
  }
}
