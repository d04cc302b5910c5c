import { SqlClient, TransactionConnection } from "@effect/sql/SqlClient"
import { StorageError } from "@firebreak/core"
import { checkOptions } from "@firebreak/core/internal"
import type { Storage } from "@firebreak/core/ports"
import { Database, sqlStorage } from "@firebreak/storage-sql"
import { type Driver, makeDatabase } from "@firebreak/storage-sql/driver"
import { Effect, Layer, Option, Predicate, Redacted } from "effect"
import { connect, defaultTimeoutMillis, dialectOf } from "./driver.js"
import { openEndpoints } from "./endpoints.js"
import { parseUrl } from "./url.js"

export interface PgTimeout {
  /**
   * How long to wait for a connection or for the answer to a quick query: 5,000 by default. A writer that stays silent
   * for twice as long loses its lock, and a statement may wait and work for three times as long.
   */
  readonly timeoutMillis?: number
}

export interface PgOptions extends PgTimeout {
  /** A `postgres://` URL, with one host or several. A parameter that is not supported is refused by name. */
  readonly url: string | Redacted.Redacted
  /** The size of each of the two pools, one for reads and one for writes: 5 by default. */
  readonly poolSize?: number
  /** While this says so, reads may go to a standby, as those of a supercluster's member do. By default none does. */
  readonly readsStandby?: () => boolean
}

const name = "PostgreSQL"

const requirePositive = (option: string, value: number): Effect.Effect<void, StorageError> =>
  Number.isInteger(value) && value > 0 && value <= 3_600_000
    ? Effect.void
    : new StorageError({ message: `${option} must be a whole number from 1 to 3,600,000` })

const open = (sql: Driver["sql"], link: Driver["connect"]): Effect.Effect<Database["Type"], StorageError> =>
  Effect.gen(function* () {
    const database = makeDatabase({ name, sql, dialect: dialectOf(sql), connect: link })
    // A backup may be taken from a standby, which only this mode accepts.
    const [row] = yield* database.use("long_read", ({ rows }) =>
      rows({ server_encoding: "text" }, sql`show server_encoding`)
    )
    // SQL_ASCII stores bytes without converting them. Any other encoding would refuse some text.
    if (row?.server_encoding === "UTF8" || row?.server_encoding === "SQL_ASCII") return database
    return yield* new StorageError({ message: `The database's encoding is ${row?.server_encoding}, and must be UTF8` })
  })

/** A PostgreSQL database, opened but not migrated. Tables go in the first schema of the search path. */
export const pgDatabase = (options: PgOptions): Layer.Layer<Database, StorageError> =>
  Layer.scoped(
    Database,
    Effect.gen(function* () {
      checkOptions(options, { url: true, poolSize: true, timeoutMillis: true, readsStandby: true })
      const { timeoutMillis = defaultTimeoutMillis, poolSize = 5, readsStandby = () => false } = options
      const target = yield* parseUrl(Predicate.isString(options.url) ? options.url : Redacted.value(options.url))
      yield* requirePositive("timeoutMillis", timeoutMillis)
      yield* requirePositive("poolSize", poolSize)
      const endpoints = yield* openEndpoints(target, { poolSize, timeoutMillis, readsStandby })
      return yield* open(endpoints.sql, endpoints.connect)
    })
  )

/** Storage on PostgreSQL, migrated as the layer is built. Any number of servers may share the database. */
export const pgStorage = (options: PgOptions): Layer.Layer<Storage, StorageError> =>
  Layer.provide(sqlStorage({ migrate: true }), pgDatabase(options))

/**
 * The host's own PostgreSQL client as Firebreak's database. Each call takes its own connection from the pool, so one
 * made inside the host's `withTransaction` commits whatever becomes of that. With a pool of one it is refused.
 */
export const pgDatabaseFromClient = ({ timeoutMillis = defaultTimeoutMillis }: PgTimeout = {}): Layer.Layer<
  Database,
  StorageError,
  SqlClient
> =>
  Layer.effect(
    Database,
    Effect.gen(function* () {
      yield* requirePositive("timeoutMillis", timeoutMillis)
      const client = yield* SqlClient
      const config = Predicate.hasProperty(client, "config") ? client.config : null
      const hasOneConnection = Predicate.hasProperty(config, "maxConnections") && config.maxConnections === 1
      return yield* open(client, (mode) =>
        Effect.gen(function* () {
          if (hasOneConnection && Option.isSome(yield* Effect.serviceOption(TransactionConnection))) {
            return yield* new StorageError({
              message: "Firebreak cannot be called inside a transaction that holds the pool's only connection"
            })
          }
          return yield* connect(client, mode, { timeoutMillis, standby: mode === "long_read" ? "once" : "never" })
        })
      )
    })
  )
