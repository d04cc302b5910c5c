import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { inRealTime } from "@firebreak/core/internal"
import type { Lease, Leases } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option, Schedule, type Scope } from "effect"
import { clampInteger } from "../database/columns.js"
import type { Database, Session } from "../database/Database.js"

const granted = { fence: "integer" } as const

const fromNow = ({ sql, dialect }: Session, millis: number): Fragment =>
  sql`${sql.literal(dialect.nowMillis)} + ${clampInteger(Math.ceil(millis))}`

const updateHeld = (session: Session, lease: Lease, expiry: Fragment): Effect.Effect<boolean, StorageError> => {
  const update = session.sql`
    update firebreak_leases set expires_millis = ${expiry}
    where name = ${lease.name} and fence = ${lease.fence} and expires_millis > ${fromNow(session, 0)}
    returning fence`
  return Effect.map(session.rows(granted, update), Arr.isNonEmptyReadonlyArray)
}

/** Whether the lease is held. If it is, it cannot pass to anybody else until the session's transaction ends. */
export const holdLease = (session: Session, lease: Lease): Effect.Effect<boolean, StorageError> =>
  updateHeld(session, lease, session.sql`expires_millis`)

const take = (session: Session, name: string, ttlMillis: number): Effect.Effect<Option.Option<Lease>, StorageError> => {
  // A fence is at least the time of its grant, so a database that is set back to an older copy repeats none.
  const grant = session.sql`
    insert into firebreak_leases as held (name, fence, expires_millis)
    values (${name}, ${fromNow(session, 0)}, ${fromNow(session, ttlMillis)})
    on conflict (name) do update set
      fence = case when excluded.fence > held.fence then excluded.fence else held.fence + 1 end,
      expires_millis = excluded.expires_millis
    where held.expires_millis <= ${fromNow(session, 0)}
    returning fence`
  return Effect.map(session.rows(granted, grant), (rows) =>
    Option.map(Arr.head(rows), ({ fence }) => ({ name, fence }))
  )
}

const giveUp = (session: Session, lease: Lease): Effect.Effect<void, StorageError> =>
  Effect.asVoid(updateHeld(session, lease, session.sql`0`))

const retryMillis = 250

/**
 * A lease is abandoned when its release fails, or when its grant's commit is in doubt. Nobody works under it, and yet it
 * would block every server until it expired. So it is released as soon as the database answers again.
 */
export const makeLeases = (database: Database["Type"]): Effect.Effect<Leases["Type"], never, Scope.Scope> =>
  Effect.gen(function* () {
    const abandoned = new Set<Lease>()
    const hasWork = yield* Effect.makeLatch()
    const abandon = (lease: Lease): Effect.Effect<void> => Effect.suspend(() => (abandoned.add(lease), hasWork.open))
    const release = (lease: Lease): Effect.Effect<void, StorageError> =>
      database.use("write", (session) => giveUp(session, lease))
    const releaseAbandoned = Effect.suspend(() =>
      Effect.forEach([...abandoned], (lease) => Effect.map(release(lease), () => abandoned.delete(lease)))
    )

    yield* hasWork.await.pipe(
      Effect.zipRight(hasWork.close),
      Effect.zipRight(Effect.retry(releaseAbandoned, Schedule.spaced(retryMillis))),
      Effect.forever,
      inRealTime,
      Effect.interruptible,
      Effect.forkScoped
    )

    return {
      acquire: (name, ttlMillis) =>
        Effect.suspend(() => {
          const own = [...abandoned].filter((lease) => lease.name === name)
          let taken: Lease | null = null
          return database
            .use("write", (session) =>
              Effect.forEach(own, (lease) => giveUp(session, lease)).pipe(
                Effect.zipRight(take(session, name, ttlMillis)),
                Effect.tap((lease) => void (taken = Option.getOrNull(lease)))
              )
            )
            .pipe(Effect.tapError(() => (taken === null ? Effect.void : abandon(taken))))
        }),

      renew: (lease, ttlMillis) =>
        database.use("write", (session) => updateHeld(session, lease, fromNow(session, ttlMillis))),

      release: (lease) => Effect.tapError(release(lease), () => abandon(lease))
    }
  })
