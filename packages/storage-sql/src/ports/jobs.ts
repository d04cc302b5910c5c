import type { Fragment } from "@effect/sql/Statement"
import { LeaseLost, type StorageError } from "@firebreak/core"
import type { JobSelection, JobStore, StoredJob } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option } from "effect"
import { clampInteger } from "../database/columns.js"
import type { Database, Session } from "../database/Database.js"
import { pause } from "../database/pause.js"
import { upsert } from "../database/table.js"
import * as tables from "../schema/trafficTables.js"
import { holdLease } from "./leases.js"

/** The expiry of a job that has not ended. */
const never = Number.MAX_SAFE_INTEGER

const select = ({ sql, rows }: Session, rest: Fragment): Effect.Effect<Array<StoredJob>, StorageError> =>
  Effect.map(rows(tables.jobs.columns, sql`select * from firebreak_jobs where ${rest}`), (found) =>
    found.map(({ org_id: orgId, created_millis: createdMillis, expires_millis: expiry, ...job }) => ({
      ...job,
      orgId,
      createdMillis,
      expiresMillis: expiry === never ? null : expiry
    }))
  )

const matching = (
  { sql }: Session,
  { kind, orgId, owner, unfinished, started, exceptOwners = [] }: JobSelection
): Fragment =>
  sql.and([
    sql`kind = ${kind}`,
    ...(orgId === undefined ? [] : [sql`org_id = ${orgId}`]),
    ...(owner === undefined ? [] : [sql`owner = ${owner}`]),
    ...(unfinished ? [sql`expires_millis = ${never}`] : []),
    ...(started === undefined ? [] : [started ? sql`run is not null` : sql`run is null`]),
    ...exceptOwners.map((other) => sql`owner <> ${other}`)
  ])

/** Every write locks the job's row before it touches the parts, so that none is left without its job. */
const lock = (session: Session, id: string): Effect.Effect<Option.Option<StoredJob>, StorageError> =>
  Effect.map(select(session, session.sql`id = ${id} ${session.sql.literal(session.dialect.forUpdate)}`), Arr.head)

const put = (session: Session, job: StoredJob): Effect.Effect<void, StorageError> => {
  const { id, run, orgId, createdMillis, expiresMillis } = job
  const row = { ...job, org_id: orgId, created_millis: createdMillis, expires_millis: expiresMillis ?? never }
  return Effect.zipRight(
    upsert(session, tables.jobs, [row]),
    session.run(session.sql`delete from firebreak_job_parts where job_id = ${id} and run <> ${run ?? ""}`)
  )
}

export const makeJobs = (database: Database["Type"]): JobStore["Type"] => {
  const remove = (id: string): Effect.Effect<void, StorageError> =>
    database.use("write", ({ sql, run }) =>
      Effect.zipRight(
        run(sql`delete from firebreak_jobs where id = ${id}`),
        run(sql`delete from firebreak_job_parts where job_id = ${id}`)
      )
    )

  return {
    put: (job) => database.use("write", (session) => put(session, job)),

    get: (id) => database.use("query", (session) => Effect.map(select(session, session.sql`id = ${id}`), Arr.head)),

    list: (selection, limit) =>
      database.use("query", (session) =>
        select(
          session,
          session.sql`${matching(session, selection)} order by created_millis, id limit ${clampInteger(limit)}`
        )
      ),

    count: (selection) =>
      database.use("query", (session) => {
        const count = session.sql`select count(*) as total from firebreak_jobs where ${matching(session, selection)}`
        return Effect.map(session.rows({ total: "integer" }, count), ([row]) => row?.total ?? 0)
      }),

    update: (id, change, lease) =>
      database.use("write", (session) =>
        Effect.gen(function* () {
          if (lease !== null && !(yield* holdLease(session, lease))) return yield* new LeaseLost({ lease: lease.name })
          const changed = Option.flatMapNullable(yield* lock(session, id), change)
          if (Option.isSome(changed)) yield* put(session, changed.value)
          return changed
        })
      ),

    writePart: ({ jobId, run, index }, body) =>
      database.use("write", (session) =>
        Effect.flatMap(lock(session, jobId), (job) =>
          Option.exists(job, (held) => held.run === run)
            ? Effect.as(upsert(session, tables.jobParts, [{ job_id: jobId, run, part: index, body }]), true)
            : Effect.succeed(false)
        )
      ),

    readPart: ({ jobId, run, index }) =>
      database.use("query", ({ sql, rows }) => {
        const part = sql`select body from firebreak_job_parts where job_id = ${jobId} and run = ${run} and part = ${index}`
        return Effect.map(rows({ body: "text" }, part), ([row]) => Option.fromNullable(row?.body))
      }),

    remove,

    prune: (nowMillis) =>
      database
        .use("query", ({ sql, rows }) =>
          rows({ id: "text" }, sql`select id from firebreak_jobs where expires_millis <= ${nowMillis}`)
        )
        .pipe(
          Effect.flatMap((expired) =>
            Effect.forEach(expired, ({ id }) => Effect.zipRight(remove(id), pause), { discard: true })
          )
        )
  }
}
