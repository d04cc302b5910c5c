import type { Connection } from "@effect/sql/SqlConnection"
import type { SqlError } from "@effect/sql/SqlError"
import type { Constructor, Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import type { Effect, Scope } from "effect"
import type { ColumnType, Value } from "./columns.js"

/**
 * What a connection is taken for. A `query` is one quick statement, a `read` sees one snapshot, and a `write` sees
 * whatever was committed before its locks were granted. `long_read` and `long_write` are those two without time
 * limits, for backups, restores and migrations. Only one `long_write` runs at a time.
 */
export type Mode = "query" | "read" | "write" | "long_read" | "long_write"

export const writes = (mode: Mode): boolean => mode === "write" || mode === "long_write"

/** The SQL that differs between databases. */
export interface Dialect {
  readonly textType: string
  readonly integerType: string
  /** Follows the column list of `create table`. */
  readonly tableOptions: string
  /** Follows a `select` in a write, to keep other writers from its rows. */
  readonly forUpdate: string
  /** Whether a row is changed where it lies. Otherwise a change to any column that an index tests is written to every index. */
  readonly updatesInPlace: boolean
  /** The database's clock, in whole milliseconds since 1970. */
  readonly nowMillis: string
  /** Selects the `name` of every table that an unqualified name can reach. */
  readonly tableNames: string
  /** A query that yields these rows, in order. */
  readonly rows: (types: ReadonlyArray<ColumnType>, rows: ReadonlyArray<ReadonlyArray<Value>>) => Fragment
}

/** A connection that belongs to one caller until its scope closes. */
export interface Link {
  readonly execute: (text: string, parameters: ReadonlyArray<unknown>) => Effect.Effect<Rows, SqlError>
  readonly begin: Effect.Effect<unknown, SqlError>
  /** Ends the transaction, if one is still open, so that the connection's next user cannot inherit it. */
  readonly rollback: Effect.Effect<void>
}

export type Rows = Effect.Effect.Success<ReturnType<Connection["execute"]>>

/** Everything that is special to one database. */
export interface Driver {
  /** Names the database at the start of a message, as in "PostgreSQL". It holds no secret. */
  readonly name: string
  /** Only composes statements. Running one through it would join a transaction that the host has open. */
  readonly sql: Constructor
  readonly dialect: Dialect
  readonly connect: (mode: Mode) => Effect.Effect<Link, SqlError | StorageError, Scope.Scope>
  /** Runs the statement of a `query`, where that needs no connection to be taken and given back. */
  readonly query?: Link["execute"]
}
