import type { SqlError } from "@effect/sql/SqlError"
import type { Constructor } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { inRealTime } from "@firebreak/core/internal"
import { type Dialect, type Driver, type Link, type Mode, writes } from "@firebreak/storage-sql/driver"
import { Effect, Predicate, Schedule, type Scope } from "effect"

/** How long a statement waits for another connection to finish its write. */
export const lockTimeoutMillis = 15_000

const dialectOf = (sql: Constructor): Dialect => ({
  textType: "text",
  integerType: "integer",
  tableOptions: "strict",
  // A write has locked the whole file from its start.
  forUpdate: "",
  updatesInPlace: true,
  nowMillis: "cast(unixepoch('subsec') * 1000 as integer)",
  tableNames: "select name from sqlite_schema where type in ('table', 'view')",
  rows: (types, rows) => {
    const tuple = `(${types.map(() => "?").join(",")})`
    // `flat` takes five times as long.
    const values: Array<unknown> = []
    for (const row of rows) values.push(...row)
    return sql.unsafe(`values ${rows.map(() => tuple).join(",")}`, values)
  }
})

const isBusy = ({ cause }: SqlError): boolean =>
  Predicate.hasProperty(cause, "code") && String(cause.code).startsWith("SQLITE_BUSY")

const whileBusy = Schedule.spaced(2).pipe(Schedule.jittered, Schedule.upTo(lockTimeoutMillis))

/** A lock is awaited here, because SQLite's own wait would block the event loop. */
export const waitingForLocks = <A>(attempt: Effect.Effect<A, SqlError>): Effect.Effect<A, SqlError> =>
  Effect.catchIf(attempt, isBusy, () => inRealTime(Effect.retry(attempt, { while: isBusy, schedule: whileBusy })))

/** Longer statements hold large batches, which are seldom the same twice and would fill the cache of statements. */
export const longestCachedText = 8000

export const sqliteDriver = (
  name: string,
  sql: Constructor,
  reserve: (mode: Mode) => Effect.Effect<Link["execute"], SqlError | StorageError, Scope.Scope>
): Driver => ({
  name,
  sql,
  dialect: dialectOf(sql),
  connect: (mode) =>
    Effect.map(reserve(mode), (execute) => ({
      execute,
      begin: execute(writes(mode) ? "begin immediate" : "begin", []),
      // After some failures, such as a full disk, SQLite has rolled back already and refuses to do so again.
      rollback: Effect.ignore(execute("rollback", []))
    }))
})
