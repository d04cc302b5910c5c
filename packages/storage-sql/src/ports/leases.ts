import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import type { Lease, Leases } from "@firebreak/core/ports"
import { Array as Arr, Effect, Option } from "effect"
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

export const makeLeases = (database: Database["Type"]): Leases["Type"] => ({
  acquire: (name, ttlMillis) =>
    database.use("write", (session) => {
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
    }),

  renew: (lease, ttlMillis) =>
    database.use("write", (session) => updateHeld(session, lease, fromNow(session, ttlMillis))),

  release: (lease) => database.use("write", (session) => Effect.asVoid(updateHeld(session, lease, session.sql`0`)))
})
