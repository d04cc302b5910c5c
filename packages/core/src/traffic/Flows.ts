import { Array as Arr, Chunk, Effect, Either, Predicate, Schema, Stream } from "effect"
import type { Busy, Forbidden, Refusal, StorageError } from "../base/errors.js"
import { paced } from "../base/runtime/pacing.js"
import { ServerIdentity } from "../base/runtime/ServerIdentity.js"
import { list } from "../base/schema/fields.js"
import type { OrgId } from "../base/schema/ids.js"
import { invalid, parse } from "../base/schema/parse.js"
import { hourOf } from "../base/storage/buckets.js"
import { FlowStore } from "../base/storage/FlowStore.js"
import { callingWorkload } from "../inventory/agents/identity.js"
import { View } from "../records/catalog/View.js"
import { CurrentCaller } from "../store/access/Caller.js"
import { type Read, Store, type Write } from "../store/catalog/Store.js"
import { noteUpload } from "../store/handovers/handovers.js"
import { FlowFeed } from "./FlowFeed.js"
import { bucketsOfGaps, gapPartitionOf, type GapReport, GapReports } from "./gaps.js"
import { bucketsOfBatch } from "./intake.js"
import { readUpload, type UploadReceipt } from "./logs/upload.js"
import { trafficLimits } from "./model.js"
import { type FlowQuery, searchOf } from "./query.js"
import { readAhead } from "./read-ahead.js"
import { flowsMatching, readTraffic } from "./read.js"
import { Asking, regionsOfSearch } from "./regions.js"
import { BatchId, type FlowReport, type Receipt } from "./report.js"
import { Reporter } from "./Reporter.js"
import { type FlowMetrics, metricsOf } from "./retention.js"
import { type FlowRow, presenter } from "./rows.js"
import { currentSeconds } from "./time.js"

export interface FlowBatch {
  readonly batchId: string
  readonly flows: ReadonlyArray<FlowReport>
  /** The times in which the agent knows that it missed flows. */
  readonly gaps?: ReadonlyArray<GapReport> | undefined
}

/** Batches of rows, each made when it is taken. */
export type FlowRows<E = never> = Stream.Stream<ReadonlyArray<FlowRow>, E | Forbidden | StorageError>

const { uploadFlows, agentFlows, searchRows } = trafficLimits
const uploadTraffic = ["flow_upload", "write"] as const

const parseBatch = parse(
  Schema.Struct({ batchId: BatchId, flows: list(Schema.Unknown, { max: agentFlows }), gaps: GapReports })
)
const parseUpload = parse(list(Schema.Unknown, { max: uploadFlows }))

/** Records traffic, and searches it while the caller waits. */
export class Flows extends Effect.Service<Flows>()("firebreak/Flows", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const flowStore = yield* FlowStore
    const feed = yield* FlowFeed
    const server = yield* ServerIdentity

    const record = (
      view: View,
      reports: ReadonlyArray<unknown>,
      agent: { readonly reporter: Reporter; readonly batchId: string } | null
    ): Effect.Effect<Receipt, StorageError> =>
      Effect.gen(function* () {
        const nowSeconds = yield* currentSeconds
        const { buckets, ...receipt } = bucketsOfBatch(reports, { view, nowSeconds, reporter: agent?.reporter ?? null })
        const batch = agent && { id: `${agent.reporter.workload.agent.id}/${agent.batchId}`, hour: hourOf(nowSeconds) }
        // A reporter that hangs up must not leave its flows stored but unannounced.
        const isNew = yield* flowStore.record(view.orgId, buckets, batch).pipe(
          store.failedWrites.watch("flows", () => buckets.length > 0),
          Effect.tap((isNew) => (isNew ? feed.announce(view, buckets) : Effect.void)),
          Effect.uninterruptible
        )
        return { ...receipt, isRepeat: !isNew }
      })

    /** Flows may be on another database than the audit trail, so the event comes first: none is stored without one. */
    const upload = (view: View, reports: ReadonlyArray<unknown>, received = reports.length): Write<Receipt> => {
      const type = "agents.bulk_traffic_flows"
      const event = { type, notifications: [{ type, info: { numFlowsReceived: received } }] } as const
      const audit = store.write(view.orgId, { permission: uploadTraffic, event: type }, (tx) => {
        noteUpload(tx)
        return Either.right(tx.raise(event))
      })
      return Effect.zipRight(audit, record(view, reports, null))
    }

    const stream = (orgId: OrgId, query: FlowQuery = {}): Read<FlowRows<Busy>, Refusal> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, readTraffic)
        const nowSeconds = yield* currentSeconds
        const search = yield* searchOf(query, { view: reading.view, nowSeconds, mostRows: searchRows })
        const found = flowsMatching(reading, search).pipe(
          Stream.mapAccum(search.limit, (left, flows) => [left - flows.length, { flows, left }]),
          Stream.takeUntil(({ flows, left }) => flows.length >= left),
          Stream.map(({ flows, left }) => flows.slice(0, left)),
          Stream.provideService(FlowStore, flowStore),
          Stream.provideService(Asking, yield* regionsOfSearch("fail"))
        )
        const held = Stream.provideService(readAhead(found, search.limit), CurrentCaller, yield* CurrentCaller)
        return Stream.suspend(() => Stream.map(held, Arr.map(presenter(reading))))
      })

    return {
      /** Records what the calling agent saw of its own host. A batch that is sent again is counted once. */
      report: (batch: FlowBatch): Read<Receipt, Refusal> =>
        Effect.gen(function* () {
          const caller = yield* CurrentCaller
          const view = new View(yield* store.unchecked.snapshot, caller.homeOrg)
          const reporter = new Reporter(view, yield* callingWorkload(view, caller), server)
          const { batchId, flows, gaps = [] } = yield* parseBatch(batch)
          const missed = bucketsOfGaps(reporter.workload.id, gaps, yield* currentSeconds)
          // The gaps go first, so that a failure in between never leaves flows that look complete.
          if (missed.length > 0) {
            yield* flowStore
              .record(gapPartitionOf(view.orgId), missed, null)
              .pipe(store.failedWrites.watch("flows", () => true))
          }
          return yield* record(view, flows, { reporter, batchId })
        }),

      /** Records flows between any addresses. One that gives no decision stays `unknown`. */
      upload: (orgId: OrgId, flows: ReadonlyArray<FlowReport>): Write<Receipt, Refusal> =>
        Effect.flatMap(store.read(orgId, uploadTraffic), ({ view }) =>
          Effect.flatMap(parseUpload(flows), (reports) => upload(view, reports))
        ),

      /** Like `upload`, for the text of a flow log, such as lines of `source,destination,port,protocol`. */
      uploadCsv: (orgId: OrgId, csv: string): Write<UploadReceipt, Refusal> =>
        Effect.gen(function* () {
          const { view } = yield* store.read(orgId, uploadTraffic)
          if (!Predicate.isString(csv)) return yield* invalid([], "must be text")
          const nowSeconds = yield* currentSeconds
          const { reports, received, receiptAfter } = yield* yield* paced(() => readUpload(csv, view, nowSeconds))
          return receiptAfter(yield* upload(view, reports, received))
        }),

      /** The flows that match and that the caller may see, the last seen first. */
      stream,

      /** Like `stream`, with the whole result in one list. */
      search: (orgId: OrgId, query?: FlowQuery): Read<ReadonlyArray<FlowRow>, Refusal | Busy> =>
        Stream.unwrap(stream(orgId, query)).pipe(
          Stream.flattenIterables,
          Stream.runCollect,
          Effect.map(Chunk.toReadonlyArray)
        ),

      /** Says how much recorded traffic the org holds, and its limits. */
      metrics: (orgId: OrgId): Read<FlowMetrics> =>
        Effect.zipRight(
          store.read(orgId, readTraffic),
          Effect.zipWith(flowStore.census(orgId), currentSeconds, metricsOf)
        )
    }
  })
}) {}
