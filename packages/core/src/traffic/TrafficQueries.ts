import { Chunk, Effect, Either, Schema, Stream } from "effect"
import { type Busy, IllegalState, type LeaseLost, type NotFound, type Refusal } from "../base/errors.js"
import { illegal } from "../base/illegal.js"
import { Entropy, randomUuid } from "../base/runtime/Entropy.js"
import { ServerIdentity } from "../base/runtime/ServerIdentity.js"
import { Count } from "../base/schema/fields.js"
import { type Branded, type IdSchema, type OrgId, partId, Uuid } from "../base/schema/ids.js"
import { parse } from "../base/schema/parse.js"
import { FlowStore } from "../base/storage/FlowStore.js"
import type { Author } from "../records/catalog/Kind.js"
import { notFound } from "../records/catalog/View.js"
import { type LabelDimension, labelDimensionKind } from "../records/labels.js"
import { CurrentCaller } from "../store/access/Caller.js"
import { type Read, Store } from "../store/catalog/Store.js"
import { mayReadResult, requireResult } from "../store/jobs/held-roles.js"
import { JobQueue } from "../store/jobs/JobQueue.js"
import { type Job, type JobStatus, requesterOf } from "../store/jobs/model.js"
import { startRunner, type Work } from "../store/jobs/runner.js"
import { draftJudge, type DraftOutcome } from "./draft.js"
import type { FlowRows } from "./Flows.js"
import { trafficLimits } from "./model.js"
import { packRows, unpackRows } from "./parts.js"
import { type FlowQuery, type FlowSearch, searchOf } from "./query.js"
import { flowsMatching, readTraffic } from "./read.js"
import { Asking, type RegionResponse, regionsOfSearch } from "./regions.js"
import { presenter } from "./rows.js"
import { currentSeconds } from "./time.js"

export const TrafficQueryId: IdSchema<TrafficQueryId> = partId("traffic_query", Uuid)
export type TrafficQueryId = Branded<string, "traffic_query">

/** The rows of a result that are judged under the draft. The default is all of them. */
export const RowRange = Schema.Struct({ offset: Schema.optional(Count), limit: Schema.optional(Count) })
export interface RowRange extends Schema.Schema.Type<typeof RowRange> {}

interface Asked {
  readonly search: FlowSearch
  /** Whatever the requester wants kept with the query, such as its name. */
  readonly notes: Readonly<Record<string, unknown>>
}

interface Counts {
  /** The flows that match and that the requester may see, whatever the limit. */
  readonly matches: number
  readonly rows: number
}

interface Outcome extends Counts {
  /** Whether some row has a boundary decision, or says if it was answered. */
  readonly hasExtraTraits?: boolean
  readonly regions?: ReadonlyArray<RegionResponse>
}

type QueryJob = Job<Asked, Outcome>

export interface TrafficQuery
  extends Asked, Pick<QueryJob, "status" | "createdAt" | "updatedAt" | "endedAt" | "failure"> {
  readonly id: TrafficQueryId
  readonly createdBy: Author
  readonly counts: Counts | null
  /** On a supercluster's leader, whether each region gave all its flows. It is null until the query is done, and elsewhere. */
  readonly regions: ReadonlyArray<RegionResponse> | null
  /** How far the judging of its rows under the draft is, or null if that was never asked for. */
  readonly draftStatus: JobStatus | null
}

type Judging = Job<RowRange & { readonly query: string }, null>

const judgingId = (query: string): string => `${query}/draft`

const shown = (job: QueryJob, judging?: Judging): TrafficQuery => {
  const { caller, input, status, createdAt, updatedAt, endedAt, failure, outcome } = job
  const counts = outcome && { matches: outcome.matches, rows: outcome.rows }
  const [id, createdBy] = [TrafficQueryId.make(job.id), { type: caller.type, id: caller.id }]
  const [regions, draftStatus] = [outcome?.regions ?? null, judging?.status ?? null]
  return { id, createdBy, createdAt, updatedAt, ...input, status, endedAt, failure, counts, regions, draftStatus }
}

const isQueryId = Schema.is(TrafficQueryId)
const parseRange = parse(RowRange)
const partRows = 1000
const drawnOn = ["traffic"] as const

export interface TrafficDownload {
  readonly rows: FlowRows<NotFound>
  readonly dimensions: ReadonlyArray<LabelDimension>
  readonly hasExtraTraits: boolean
}

/** Searches of traffic that run in the background. Each is seen only by whoever asked, and its result is kept a day. */
export class TrafficQueries extends Effect.Service<TrafficQueries>()("firebreak/TrafficQueries", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const flowStore = yield* FlowStore
    const entropy = yield* Entropy
    const server = yield* ServerIdentity
    const queries = yield* JobQueue.make<Asked, Outcome>("traffic_query")
    const judgings = yield* JobQueue.make<Judging["input"], null>("draft_decisions")

    const runQuery: Work<Asked, Outcome> = ({ orgId, input: { search } }) =>
      Effect.zipWith(store.read(orgId, readTraffic), regionsOfSearch("note"), (reading, asked) => {
        const present = presenter(reading)
        let [matches, hasExtraTraits] = [0, false]
        const parts = flowsMatching(reading, search).pipe(
          Stream.mapConcat((flows) => {
            const kept = flows.slice(0, Math.max(0, search.limit - matches))
            matches += flows.length
            hasExtraTraits ||= kept.some(({ traits }) => (traits.boundary ?? traits.answered) !== undefined)
            return kept.map(present)
          }),
          Stream.grouped(partRows),
          Stream.map((rows) => packRows(Chunk.toReadonlyArray(rows))),
          Stream.provideService(FlowStore, flowStore),
          Stream.provideService(Asking, asked)
        )
        const regions = () => (asked.whenSilent === "skip" ? {} : { regions: asked.responses(reading.view) })
        return {
          parts,
          outcome: () => ({ matches, rows: Math.min(matches, search.limit), hasExtraTraits, ...regions() })
        }
      })

    /** Each part holds an outcome, or null, for each row of the query's part that has the same number. */
    const runJudging: Work<Judging["input"], null> = ({ orgId, input: { query, offset = 0, limit = Infinity } }) =>
      Effect.gen(function* () {
        const judge = draftJudge((yield* store.read(orgId, readTraffic)).view, server)
        const isAsked = (row: number): boolean => offset <= row && row < offset + limit
        const parts = Stream.map(Stream.zipWithIndex(queries.parts(yield* completed(orgId, query))), ([text, part]) =>
          JSON.stringify(unpackRows(text).map((row, index) => (isAsked(part * partRows + index) ? judge(row) : null)))
        )
        return { parts, outcome: () => null }
      })

    const requester = (orgId: OrgId): Read<string> =>
      Effect.zipRight(store.read(orgId, readTraffic), Effect.map(CurrentCaller, requesterOf))

    const own = (orgId: OrgId, id: string): Read<QueryJob> =>
      Effect.gen(function* () {
        const owner = yield* requester(orgId)
        const job = isQueryId(id) ? yield* queries.find(id) : undefined
        return job?.orgId === orgId && requesterOf(job.caller) === owner ? job : yield* notFound(queries.kind, id)
      })

    const readable = (orgId: OrgId, id: string): Read<QueryJob> =>
      Effect.flatten(
        Effect.zipWith(store.read(orgId, readTraffic), own(orgId, id), (reading, job) =>
          requireResult(reading, job, drawnOn)
        )
      )

    const completed = (orgId: OrgId, id: string): Read<QueryJob, IllegalState> =>
      Effect.flatMap(readable(orgId, id), (job) =>
        job.status === "done"
          ? Either.right(job)
          : illegal("query_not_completed", "The query has no result, as it is not completed")
      )

    const rowsOf = (job: QueryJob, judging: Judging | undefined): FlowRows<NotFound> => {
      const rows = Stream.map(queries.parts(job), unpackRows)
      if (judging?.status !== "done") return rows
      return Stream.zipWith(rows, judgings.parts(judging), (part, text) => {
        const outcomes: ReadonlyArray<DraftOutcome | null> = JSON.parse(text)
        return part.map((row, index) => ({ ...row, draft: outcomes[index] ?? undefined }))
      })
    }

    return {
      /** Queues a query. Its window is fixed now, and its workloads and labels are those of the time when it runs. */
      submit: (orgId: OrgId, query: FlowQuery, notes: Asked["notes"] = {}): Read<TrafficQuery, Refusal | Busy> =>
        Effect.gen(function* () {
          const { view } = yield* store.read(orgId, readTraffic)
          const nowSeconds = yield* currentSeconds
          const search = yield* searchOf(query, { view, nowSeconds, mostRows: trafficLimits.queryRows })
          return shown(yield* queries.submit(view, randomUuid(entropy), { search, notes }))
        }),

      /** The caller's queries, oldest first, but for any that were made under a wider role. */
      list: (orgId: OrgId): Read<ReadonlyArray<TrafficQuery>> =>
        Effect.gen(function* () {
          const selection = { orgId, owner: yield* requester(orgId) }
          const judged = new Map((yield* judgings.list(selection)).map((judging) => [judging.input.query, judging]))
          const reading = yield* store.read(orgId, readTraffic)
          return (yield* queries.list(selection))
            .filter((job) => mayReadResult(reading, job, drawnOn))
            .map((job) => shown(job, judged.get(job.id)))
        }),

      /** Gives one of the caller's queries, with its status. */
      get: (orgId: OrgId, id: TrafficQueryId): Read<TrafficQuery> =>
        Effect.flatMap(readable(orgId, id), (job) =>
          Effect.map(judgings.find(judgingId(id)), (judging) => shown(job, judging))
        ),

      /** Stops a query that is queued or running. */
      cancel: (orgId: OrgId, id: TrafficQueryId): Read<void, IllegalState | LeaseLost> =>
        Effect.gen(function* () {
          yield* own(orgId, id)
          if (yield* queries.cancel(id)) return
          return yield* illegal("query_finished", "The query has already finished")
        }),

      /** Stops the query if it is running, and deletes its result. */
      delete: (orgId: OrgId, id: TrafficQueryId): Read<void> =>
        Effect.flatMap(own(orgId, id), () =>
          Effect.forEach([id, judgingId(id)], queries.store.remove, { discard: true })
        ),

      /** The rows of a completed query, and what decides which columns a table of them has. */
      download: (orgId: OrgId, id: TrafficQueryId): Read<TrafficDownload, IllegalState> =>
        Effect.gen(function* () {
          const { view } = yield* store.read(orgId, readTraffic)
          const job = yield* completed(orgId, id)
          const rows = rowsOf(job, yield* judgings.find(judgingId(id)))
          return {
            rows,
            dimensions: view.table(labelDimensionKind).allLive(),
            hasExtraTraits: job.outcome?.hasExtraTraits ?? false
          }
        }),

      /** Queues the judging of a completed query's rows under the draft. It takes the place of any earlier one. */
      judgeDraft: (orgId: OrgId, id: TrafficQueryId, range: RowRange = {}): Read<void, Refusal | Busy> =>
        Effect.gen(function* () {
          yield* completed(orgId, id)
          const { view } = yield* store.read(orgId, readTraffic)
          yield* judgings.submit(view, judgingId(id), { ...(yield* parseRange(range)), query: id })
        }),

      runner: Effect.zipRight(startRunner(queries, runQuery), startRunner(judgings, runJudging))
    }
  })
}) {}
