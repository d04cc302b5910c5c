import * as Statement from "@effect/sql/Statement"
import { StorageError } from "@firebreak/core"
import { checkOptions } from "@firebreak/core/internal"
import type { Storage } from "@firebreak/core/ports"
import { Database, sqlStorage } from "@firebreak/storage-sql"
import { failure, makeDatabase, storedVersion, tableNames, writes } from "@firebreak/storage-sql/driver"
import { Effect, Layer, type Scope } from "effect"
import { accessSync, constants, existsSync, statSync, writeFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { type Connection, openConnection } from "./connection.js"
import { sqliteDriver } from "./driver.js"
import { libraryPath } from "./library.js"
import { threadedReader } from "./reader.js"

export interface SqliteOptions {
  /** The database file. Its folder must exist. */
  readonly filename: string
  /** Whether a missing file is created, which is the default, or is an error. */
  readonly create?: boolean
}

const smallestDatabaseBytes = 512

const sql = Statement.make(
  Effect.dieMessage("Statements run through a session"),
  Statement.makeCompilerSqlite(),
  [],
  undefined
)

const cannotOpen = (path: string, cause: unknown): StorageError => failure(`Cannot open the database ${path}`, cause)

/** An existing file is never opened here: closing it would drop the locks that SQLite holds on it in this process. */
const prepareFile = (path: string, create: boolean): Effect.Effect<void, StorageError> =>
  Effect.try({
    try: () => {
      // Without SQLite, no empty file is left behind.
      libraryPath()
      accessSync(dirname(path), constants.W_OK)
      // Appending nothing leaves the file alone if another process has just made it.
      if (create && !existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 })
      accessSync(path, constants.R_OK | constants.W_OK)
      const file = statSync(path)
      // SQLite would take a file of one byte for an empty database, and overwrite it.
      if (!file.isFile() || (file.size > 0 && file.size < smallestDatabaseBytes)) {
        throw new Error("file is not a database")
      }
    },
    catch: (cause) => cannotOpen(path, cause)
  })

const open = (
  path: string,
  { readonly, pragmas }: { readonly readonly: boolean; readonly pragmas: ReadonlyArray<string> }
): Effect.Effect<Connection, StorageError, Scope.Scope> =>
  openConnection(path, readonly).pipe(
    Effect.tap(({ execute }) =>
      Effect.forEach(["busy_timeout = 0", ...pragmas], (pragma) => execute(`pragma ${pragma}`, []))
    ),
    Effect.mapError((cause) => cannotOpen(path, cause))
  )

/** Refuses a file that is not ours, or is from a newer release, before anything has written to it. */
const inspect = (path: string): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    // On closing, a writable connection would fold an existing log into the file, and a read-only one would leave
    // a new log behind.
    const { reserve } = yield* open(path, { readonly: existsSync(`${path}-wal`), pragmas: ["schema_version"] })
    const database = makeDatabase(sqliteDriver(`The database ${path}`, sql, () => reserve))
    const [version, tables] = yield* database.use("read", (session) =>
      Effect.all([storedVersion(session), tableNames(session)])
    )
    if (version === 0 && tables.length > 0) {
      return yield* cannotOpen(path, "it is a SQLite database, but not one of Firebreak's")
    }
  }).pipe(Effect.scoped)

/** A SQLite file of Firebreak's own, opened but not migrated. Several processes may have it open at once. */
export const sqliteDatabase = (options: SqliteOptions): Layer.Layer<Database, StorageError> =>
  Layer.scoped(
    Database,
    Effect.gen(function* () {
      checkOptions(options, { filename: true, create: true })
      const { filename, create = true } = options
      if (!filename || filename === ":memory:") {
        return yield* new StorageError({ message: "SQLite storage needs the name of a file" })
      }
      const path = resolve(filename)
      yield* prepareFile(path, create)
      yield* inspect(path)
      // Without a limit, the log would stay as large as the largest write made it.
      const pragmas = ["journal_mode = wal", "synchronous = full", "fullfsync = on", "journal_size_limit = 67108864"]
      const connect = open(path, { readonly: false, pragmas })
      // Reads have a connection of their own, so they never wait for a write, and a backup keeps neither waiting.
      const [writer, reader] = yield* Effect.all([connect, connect])
      const another = Effect.flatMap(connect, ({ reserve }) => reserve)
      const driver = sqliteDriver(`The database ${path}`, sql, (mode) =>
        mode === "long_read" ? another : (writes(mode) ? writer : reader).reserve
      )
      // A statement runs to its end without a pause, so all that need no transaction can share one connection.
      const shared = yield* connect
      return makeDatabase({ ...driver, query: shared.execute })
    })
  ).pipe(Layer.merge(threadedReader))

/** Storage in one SQLite file, migrated as the layer is built. A write is on disk before it is acknowledged. */
export const sqliteStorage = (options: SqliteOptions): Layer.Layer<Storage, StorageError> =>
  Layer.provide(sqlStorage({ migrate: true }), sqliteDatabase(options))
