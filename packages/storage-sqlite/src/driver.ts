import type { SqlClient } from "@effect/sql/SqlClient"
import type { Connection } from "@effect/sql/SqlConnection"
import { SqlError } from "@effect/sql/SqlError"
import type { StorageError } from "@firebreak/core"
import { inRealTime } from "@firebreak/core/internal"
import { type Dialect, type Driver, type Link, type Mode, writes } from "@firebreak/storage-sql/driver"
import { Effect, Predicate, Schedule, type Scope } from "effect"

/** How long a statement waits for another connection to finish its write. */
export const lockTimeoutMillis = 15_000

const dialectOf = (sql: SqlClient): Dialect => ({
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

/** Longer statements hold large batches, which are seldom the same twice and would fill the client's cache. */
const longestCachedText = 8000

const isUnprepared = ({ message }: SqlError): boolean => message.startsWith("Failed to prepare")

/**
 * The client's cache of statements keeps a failure to prepare for minutes, so after one the statement is prepared
 * afresh, where a failure is thrown. A lock is awaited here, because SQLite's own wait would block the event loop.
 */
export const executeOn =
  (connection: Connection): Link["execute"] =>
  (text, parameters) => {
    const afresh = Effect.flatten(
      Effect.try({
        try: () => connection.executeUnprepared(text, parameters, undefined),
        catch: (cause) => new SqlError({ cause })
      })
    )
    const attempt =
      text.length > longestCachedText
        ? afresh
        : Effect.catchIf(connection.execute(text, parameters, undefined), isUnprepared, () => afresh)
    return Effect.catchIf(attempt, isBusy, () =>
      inRealTime(Effect.retry(attempt, { while: isBusy, schedule: whileBusy }))
    )
  }

export const sqliteDriver = (
  name: string,
  sql: SqlClient,
  reserve: (mode: Mode) => Effect.Effect<Connection, SqlError | StorageError, Scope.Scope>
): Driver => ({
  name,
  sql,
  dialect: dialectOf(sql),
  connect: (mode) =>
    Effect.map(reserve(mode), (connection) => {
      const execute = executeOn(connection)
      return {
        execute,
        begin: execute(writes(mode) ? "begin immediate" : "begin", []),
        // After some failures, such as a full disk, SQLite has rolled back already and refuses to do so again.
        rollback: Effect.ignore(execute("rollback", []))
      }
    })
})
