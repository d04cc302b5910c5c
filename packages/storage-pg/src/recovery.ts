import { StorageError } from "@firebreak/core"
import type { Database } from "@firebreak/storage-sql"
import { Effect } from "effect"

export interface Recovery {
  readonly isStandby: boolean
  /** Whether it is connected to a primary. */
  readonly isReceiving: boolean
  readonly mayPromote: boolean
}

// Any role sees that a receiver exists, and one is listed only while it is connected.
const query = `
  select pg_is_in_recovery()::int as standby, (select count(*) from pg_stat_wal_receiver)::int as receivers,
    has_function_privilege('pg_promote(boolean, integer)', 'execute')::int as may_promote`

export const pgRecovery = (database: Database["Type"]): Effect.Effect<Recovery, StorageError> =>
  database
    .use("query", ({ sql, rows }) =>
      rows({ standby: "integer", receivers: "integer", may_promote: "integer" }, sql.unsafe(query))
    )
    .pipe(
      Effect.map(([row]) => ({
        isStandby: row?.standby === 1,
        isReceiving: row?.receivers === 1,
        mayPromote: row?.may_promote === 1
      }))
    )

const promoteSeconds = 300

/** Makes a standby the primary, once it has replayed all that it has received. A primary stays as it is. */
export const pgPromote = (database: Database["Type"]): Effect.Effect<void, StorageError> =>
  database
    .use("long_read", ({ sql, rows }) =>
      rows(
        { done: "integer" },
        sql.unsafe(
          `select (case when pg_is_in_recovery() then pg_promote(true, ${promoteSeconds}) else true end)::int as done`
        )
      )
    )
    .pipe(
      Effect.flatMap(([row]) =>
        row?.done === 1
          ? Effect.void
          : new StorageError({ message: `PostgreSQL has not finished its promotion after ${promoteSeconds} s` })
      )
    )
