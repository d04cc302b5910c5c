import type { SqlClient } from "@effect/sql/SqlClient"
import type { Connection } from "@effect/sql/SqlConnection"
import { SqlError } from "@effect/sql/SqlError"
import { inRealTime } from "@firebreak/core/internal"
import { type Dialect, type Driver, type Link, type Mode } from "@firebreak/storage-sql/driver"
import { Cause, Effect, Option, Predicate, type Scope } from "effect"

export const defaultTimeoutMillis = 5000

/** The advisory lock that migrations and restores take: "firebrek" in ASCII. */
const maintenanceLock = 0x666972656272656bn

const quoted = (text: string): string => `"${/["\\]/.test(text) ? text.replace(/["\\]/g, "\\$&") : text}"`

/** The driver writes arrays too, at several times the cost. Neighbours are often equal, and are then escaped once. */
const textArray = (values: ReadonlyArray<string | number | null>): string => {
  let [last, element]: [unknown, string] = [null, "NULL"]
  const elements = values.map((value) => {
    if (value !== last) element = value === null ? "NULL" : quoted(String(value))
    last = value
    return element
  })
  return `{${elements.join()}}`
}

export const dialectOf = (sql: Driver["sql"]): Dialect => ({
  // Byte order is SQLite's order too, and no upgrade of the system's locales can change it under an index.
  textType: 'text collate "C"',
  integerType: "bigint",
  tableOptions: "",
  forUpdate: "for update",
  updatesInPlace: false,
  nowMillis: "floor(extract(epoch from clock_timestamp()) * 1000)::bigint",
  tableNames: "select tablename as name from pg_tables where schemaname = any(current_schemas(false))",
  rows: (types, rows) => {
    const arrays = types.map((type, index) =>
      type === "integer"
        ? sql`${`{${rows.map((row) => row[index]).join()}}`}::bigint[]`
        : sql`${textArray(rows.map((row) => row[index] ?? null))}::text[]`
    )
    return sql`select * from unnest(${sql.csv(arrays)})`
  }
})

/**
 * PostgreSQL ends the session of a writer that falls silent, and does so before those waiting for its lock give up.
 * All settings are local to the transaction, so they suit a host's pool and a transaction pooler.
 */
const beginning = (mode: Mode, timeoutMillis: number): string => {
  const limits = (silenceMillis: number, statementMillis: number): string =>
    `set local idle_in_transaction_session_timeout = ${silenceMillis}; set local tcp_user_timeout = ${silenceMillis};
     set local statement_timeout = ${statementMillis}`
  const read = "begin isolation level repeatable read read only"
  const write = `begin isolation level read committed;
    select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`
  switch (mode) {
    case "query":
    case "read":
      return `${read}; ${limits(2 * timeoutMillis, 3 * timeoutMillis)}`
    case "write":
      return `${write}; ${limits(2 * timeoutMillis, 3 * timeoutMillis)}`
    case "long_read":
      return `${read}; ${limits(0, 0)}`
    case "long_write":
      return `${write}; ${limits(12 * timeoutMillis, 0)}`
  }
}

/** The pool's own connection, which outlasts the `Connection` that is made for each use of it. */
const clientOf = (connection: Connection): object =>
  Predicate.hasProperty(connection, "pg") && Predicate.isObject(connection.pg) ? connection.pg : connection

/**
 * Closes the connection, which fails its running statement and makes the pool replace it. `@effect/sql-pg` has no
 * call for this: its own way to interrupt a statement needs an answer from the server.
 */
const discard = (connection: Connection): void => {
  const client = clientOf(connection)
  if (Predicate.hasProperty(client, "end") && Predicate.isFunction(client.end)) client.end(() => {})
}

const noAnswer = (millis: number): SqlError => new SqlError({ cause: null, message: `no answer within ${millis} ms` })

const ranOutOfTime = ({ cause }: SqlError): boolean => Predicate.hasProperty(cause, "code") && cause.code === "57014"

const executeWithin =
  (connection: Connection, millis: number | null): Link["execute"] =>
  (text, parameters) => {
    const statement = connection.executeUnprepared(text, parameters, undefined)
    // After any failure but PostgreSQL's own timeout, the connection's state is unknown and it is never used again.
    const run = Effect.onError(statement, (cause) =>
      Option.exists(Cause.failureOption(cause), ranOutOfTime) ? Effect.void : Effect.sync(() => discard(connection))
    )
    if (millis === null) return run
    return Effect.uninterruptible(
      Effect.suspend(() => {
        let late = false
        // The verdict waits one turn of the event loop, in case the answer came while this process was busy.
        let verdict: NodeJS.Immediate | undefined
        const watchdog = setTimeout(() => {
          verdict = setImmediate(() => {
            late = true
            discard(connection)
          })
        }, millis)
        return run.pipe(
          Effect.mapError((error) => (late ? noAnswer(millis) : error)),
          Effect.ensuring(
            Effect.sync(() => {
              clearTimeout(watchdog)
              clearImmediate(verdict)
            })
          )
        )
      })
    )
  }

const reserve = (client: SqlClient, timeoutMillis: number): Effect.Effect<Connection, SqlError, Scope.Scope> =>
  // An interrupted `reserve` leaks its connection. Left to finish, it hands a late one back to the pool.
  Effect.disconnect(Effect.uninterruptible(client.reserve)).pipe(
    Effect.timeoutFail({ duration: timeoutMillis, onTimeout: () => noAnswer(timeoutMillis) }),
    inRealTime
  )

// No timeout of PostgreSQL's covers a client that stalls halfway through sending a statement. This ends such a
// session only if it holds a write lock on one of the Firebreak tables that this connection uses.
const endStalledWriters = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and usename = current_user and state = 'active' and wait_event_type = 'Client'
    and state_change < clock_timestamp() - $1 * interval '1 millisecond'
    and pid in (
      select pid from pg_locks join pg_class on pg_class.oid = relation
      where granted and mode <> 'AccessShareLock' and starts_with(relname, 'firebreak_')
        and pg_table_is_visible(relation)
    )`

/** A primary becomes a standby only through a restart, which ends its connections, so each is asked once. */
const toPrimary = new WeakSet<object>()

/**
 * A standby answers with what was true some time ago, and a pool would keep a connection to it long after the
 * database's name leads to the primary again. So such a connection is closed, at the latest when its one use ends.
 */
const checkPrimary = (
  connection: Connection,
  { timeoutMillis, standby: use }: Terms
): Effect.Effect<void, SqlError, Scope.Scope> =>
  use === "always" || toPrimary.has(clientOf(connection))
    ? Effect.void
    : Effect.gen(function* () {
        const standby = yield* executeWithin(connection, timeoutMillis)("select 1 where pg_is_in_recovery()", [])
        if (standby.length === 0) return void toPrimary.add(clientOf(connection))
        yield* Effect.addFinalizer(() => Effect.sync(() => discard(connection)))
        if (use === "never") yield* new SqlError({ cause: null, message: "it is a standby, and not the primary" })
      })

/** Whether a connection to a standby will do: not at all, for this one use, or for good. */
export type StandbyUse = "never" | "once" | "always"

interface Terms {
  readonly timeoutMillis: number
  readonly standby: StandbyUse
}

export const connect = (client: SqlClient, mode: Mode, terms: Terms): Effect.Effect<Link, SqlError, Scope.Scope> => {
  const { timeoutMillis } = terms
  const checked = Effect.tap(reserve(client, timeoutMillis), (connection) => checkPrimary(connection, terms))
  return Effect.map(checked, (connection) => {
    const promptly = executeWithin(connection, timeoutMillis)
    const patience = { query: 1, read: 4, write: 4, long_read: 120, long_write: null }[mode]
    const patiently = executeWithin(connection, patience === null ? null : patience * timeoutMillis)
    const clearTheWay = promptly("rollback", []).pipe(
      Effect.zipRight(promptly(endStalledWriters, [2 * timeoutMillis])),
      Effect.ignore
    )
    const execute: Link["execute"] = (text, parameters) =>
      Effect.tapError(patiently(text, parameters), (error) =>
        mode === "write" && ranOutOfTime(error) ? clearTheWay : Effect.void
      )
    const begin = promptly(beginning(mode, timeoutMillis), [])
    return {
      execute,
      begin:
        mode === "long_write"
          ? Effect.zipRight(begin, execute(`select pg_advisory_xact_lock(${maintenanceLock})`, []))
          : begin,
      rollback: Effect.ignore(Effect.onError(promptly("rollback", []), () => Effect.sync(() => discard(connection))))
    }
  })
}
