import { SqlClient, TransactionConnection } from "@effect/sql/SqlClient"
import type { Connection } from "@effect/sql/SqlConnection"
import { SqlError } from "@effect/sql/SqlError"
import { StorageError } from "@firebreak/core"
import { inRealTime } from "@firebreak/core/internal"
import { Database } from "@firebreak/storage-sql"
import { failure, type Link, makeDatabase } from "@firebreak/storage-sql/driver"
import { Effect, Layer, Option } from "effect"
import { lockTimeoutMillis, longestCachedText, sqliteDriver, waitingForLocks } from "./driver.js"

const synchronousFull = 2

const insideTransaction = (): StorageError =>
  new StorageError({
    message: "Firebreak cannot be called inside a transaction of the SQLite client that it shares: call it afterwards"
  })

const isUnprepared = ({ message }: SqlError): boolean => message.startsWith("Failed to prepare")

/**
 * The client's cache of statements keeps a failure to prepare for minutes, so after one the statement is prepared
 * afresh, where a failure is thrown.
 */
const executeOn =
  (connection: Connection): Link["execute"] =>
  (text, parameters) => {
    const afresh = Effect.flatten(
      Effect.try({
        try: () => connection.executeUnprepared(text, parameters, undefined),
        catch: (cause) => new SqlError({ cause })
      })
    )
    return waitingForLocks(
      text.length > longestCachedText
        ? afresh
        : Effect.catchIf(connection.execute(text, parameters, undefined), isUnprepared, () => afresh)
    )
  }

/** A write must be on disk before it is acknowledged, which SQLite's default for WAL does not promise. */
const makeDurable = (connection: Connection): Effect.Effect<void, SqlError> =>
  Effect.flatMap(executeOn(connection)("select synchronous from pragma_synchronous", []), ([setting]) =>
    Number(setting?.synchronous) >= synchronousFull
      ? Effect.void
      : Effect.asVoid(executeOn(connection)("pragma synchronous = full", []))
  )

/**
 * The host's own SQLite client as Firebreak's database. It raises the connection's `synchronous` setting to FULL.
 * The client has one connection, so a call made inside the host's `withTransaction` is refused.
 */
export const sqliteDatabaseFromClient: Layer.Layer<Database, StorageError, SqlClient> = Layer.effect(
  Database,
  Effect.gen(function* () {
    const client = yield* SqlClient
    const ambient = Effect.serviceOption(TransactionConnection)
    const reserve = client.reserve.pipe(
      Effect.timeoutFail({
        duration: lockTimeoutMillis,
        onTimeout: () => new StorageError({ message: "The SQLite client's only connection stayed in use for too long" })
      }),
      inRealTime
    )
    if (Option.isSome(yield* ambient)) return yield* insideTransaction()
    const shared = yield* reserve.pipe(
      Effect.tap(makeDurable),
      Effect.scoped,
      Effect.mapError((cause) => failure("SQLite failed", cause))
    )
    return makeDatabase(
      sqliteDriver("SQLite", client, () =>
        Effect.flatMap(ambient, (transaction) =>
          Option.exists(transaction, ([connection]) => connection === shared)
            ? insideTransaction()
            : Effect.map(reserve, executeOn)
        )
      )
    )
  })
)
