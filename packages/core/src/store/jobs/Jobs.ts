import { Clock, Deferred, Effect, Either, Schema, type Stream } from "effect"
import type { InvalidInput, NotFound, StorageError } from "../../base/errors.js"
import { Entropy, randomUuid } from "../../base/runtime/Entropy.js"
import { Count } from "../../base/schema/fields.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse } from "../../base/schema/parse.js"
import { JobStore } from "../../base/storage/JobStore.js"
import { notFound } from "../../records/catalog/View.js"
import { type Read, Store, type Write } from "../catalog/Store.js"
import type { Reading } from "../catalog/Transaction.js"
import type { Page } from "../resources/listing.js"
import { mayReadResult, requireResult } from "./held-roles.js"
import { JobQueue, type QueueRefusal } from "./JobQueue.js"
import { type Job, JobId, requesterOf } from "./model.js"
import { startRunner, type Work } from "./runner.js"

export interface ExportInput {
  /** What is read, for people. */
  readonly description: string
  /** What is read, in the terms of the protocol that asked. */
  readonly request: string
}

type Counts = Omit<Page<never>, "items">

/** The reading of a whole collection. */
export type ExportJob = Job<ExportInput, Counts>

export const JobQuery = Schema.Struct({ limit: Schema.optional(Count) })

const parseQuery = parse(JobQuery)
const isJobId = Schema.is(JobId)
const permission = ["account", "read"] as const

/** The one requester whose jobs the caller sees, or undefined for all. */
const visibleTo = ({ access }: Reading): string | undefined =>
  access.reach(["access", "write"]) === null ? requesterOf(access.caller) : undefined

export interface JobQuery extends Schema.Schema.Type<typeof JobQuery> {}

export interface JobDownload extends Counts {
  readonly parts: Stream.Stream<string, NotFound | StorageError>
}

/** Large reads that run in the background. A job is seen by whoever asked for it, and by the org's owners. */
export class Jobs extends Effect.Service<Jobs>()("firebreak/Jobs", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const entropy = yield* Entropy
    const queue = yield* JobQueue.make<ExportInput, Counts>("job")
    const exporter = yield* Deferred.make<Work<ExportInput, Counts>>()

    const find = (reading: Reading, id: JobId): Read<ExportJob> =>
      Effect.gen(function* () {
        const owner = visibleTo(reading)
        const job = isJobId(id) ? yield* queue.find(id) : undefined
        const isVisible =
          job?.orgId === reading.view.orgId && (owner === undefined || owner === requesterOf(job.caller))
        return isVisible ? job : yield* notFound("job", id)
      })

    const get = (orgId: OrgId, id: JobId): Read<ExportJob> =>
      Effect.gen(function* () {
        const reading = yield* store.read(orgId, permission)
        return yield* requireResult(reading, yield* find(reading, id))
      })

    return {
      submit: (orgId: OrgId, input: ExportInput): Read<ExportJob, QueueRefusal> =>
        Effect.flatMap(store.read(orgId, permission), ({ view }) => queue.submit(view, randomUuid(entropy), input)),

      /** Lists the export jobs. Newest first. */
      list: (orgId: OrgId, query: JobQuery = {}): Read<Page<ExportJob>, InvalidInput> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, permission)
          const owner = visibleTo(reading)
          const { limit } = yield* parseQuery(query)
          const jobs = (yield* queue.list({ orgId, ...(owner && { owner }) })).filter((job) =>
            mayReadResult(reading, job)
          )
          return { items: jobs.reverse().slice(0, limit), total: jobs.length, matched: jobs.length }
        }),

      /** Gives one export job, with its status. */
      get,

      /** The parts of a finished job's result, as the exporter made them. */
      download: (orgId: OrgId, id: JobId): Read<JobDownload> =>
        Effect.flatMap(get(orgId, id), (job) =>
          job.outcome === null ? notFound("datafile", id) : Effect.succeed({ ...job.outcome, parts: queue.parts(job) })
        ),

      /** Stops the job if it is running, and deletes its result. */
      delete: (orgId: OrgId, id: JobId): Write<void> =>
        Effect.gen(function* () {
          const { description } = (yield* find(yield* store.read(orgId, permission), id)).input
          const change = {
            kind: "job",
            id,
            parent: null,
            change: "delete",
            summary: { name: description },
            fields: {}
          } as const
          yield* store.write(orgId, { permission, event: "job.delete" }, (tx) => Either.right(tx.audit(change)))
          yield* queue.store.remove(id)
        }),

      /** Only the protocol that took a request can answer it, so a server runs these jobs once that has stepped in. */
      exportWith: (work: Work<ExportInput, Counts>): Effect.Effect<void> =>
        Effect.asVoid(Deferred.succeed(exporter, work)),

      runner: Effect.flatMap(Deferred.await(exporter), (work) => startRunner(queue, work)).pipe(
        Effect.interruptible,
        Effect.forkScoped
      )
    }
  })
}) {}

export const expireJobs: Effect.Effect<void, StorageError, JobStore> = Effect.flatMap(JobStore, (jobs) =>
  Effect.flatMap(Clock.currentTimeMillis, jobs.prune)
)
