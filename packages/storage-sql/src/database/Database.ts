import type { Constructor, Statement } from "@effect/sql/Statement"
import { StorageError } from "@firebreak/core"
import { Context, Effect, Scope } from "effect"
import { type Columns, encodeParameter, type Row, rowDecoder } from "./columns.js"
import { type Dialect, type Driver, type Link, type Mode, type Rows, writes } from "./Driver.js"
import { failure } from "./failure.js"

/** Runs statements on one connection. */
export interface Session {
  readonly sql: Constructor
  readonly dialect: Dialect
  readonly run: (statement: Statement<unknown>) => Effect.Effect<void, StorageError>
  readonly rows: <C extends Columns>(
    columns: C,
    statement: Statement<unknown>
  ) => Effect.Effect<ReadonlyArray<Row<C>>, StorageError>
}

/** An open SQLite or PostgreSQL database, which may not have Firebreak's tables yet. Its members are internal. */
export class Database extends Context.Tag("firebreak/Database")<
  Database,
  {
    readonly name: string

    /** Runs `body` on a connection of its own. A transaction commits if `body` succeeds, and otherwise rolls back. */
    readonly use: <A, E, R>(
      mode: Mode,
      body: (session: Session) => Effect.Effect<A, E, R>
    ) => Effect.Effect<A, E | StorageError, R>

    /** A snapshot that lasts as long as its scope. */
    readonly snapshot: Effect.Effect<Session, StorageError, Scope.Scope>
  }
>() {}

/**
 * Transactions are run here and not by `SqlClient.withTransaction`, which joins the host's transaction, turns a failed
 * commit into a defect and then leaves the transaction open.
 */
export const makeDatabase = ({ name, sql, dialect, connect, query }: Driver): Database["Type"] => {
  const failed = (cause: unknown): StorageError => failure(`${name} failed`, cause)
  const inDoubt = (cause: unknown): StorageError => {
    const what = `${name} did not confirm the commit, so it is unknown whether the write was stored`
    return new StorageError({ message: failure(what, cause).message, mayBeStored: true, cause })
  }

  const sessionOn = (link: Pick<Link, "execute">): Session => {
    const execute = (statement: Statement<unknown>): Effect.Effect<Rows, StorageError> => {
      const [text, parameters] = statement.compile(true)
      return Effect.mapError(link.execute(text, parameters.map(encodeParameter)), failed)
    }
    return {
      sql,
      dialect,
      run: (statement) => Effect.asVoid(execute(statement)),
      rows: (columns, statement) => Effect.map(execute(statement), (rows) => rows.map(rowDecoder(columns)))
    }
  }

  const link = (mode: Mode): Effect.Effect<Link, StorageError, Scope.Scope> =>
    Effect.mapError(connect(mode), (cause) => failure(`${name} is unavailable`, cause))

  const transaction = <A, E, R>(link: Link, mode: Mode, body: Effect.Effect<A, E, R>) =>
    Effect.mapError(link.begin, failed).pipe(
      Effect.zipRight(body),
      Effect.zipLeft(Effect.mapError(link.execute("commit", []), writes(mode) ? inDoubt : failed)),
      Effect.onError(() => link.rollback)
    )

  const shared = query && sessionOn({ execute: query })

  return {
    name,
    use: (mode, body) =>
      mode === "query" && shared
        ? Effect.suspend(() => body(shared))
        : Effect.scopedWith((scope) =>
            Effect.flatMap(Effect.provideService(link(mode), Scope.Scope, scope), (link) => {
              const work = Effect.suspend(() => body(sessionOn(link)))
              return mode === "query" ? work : transaction(link, mode, work)
            })
          ),
    snapshot: link("long_read").pipe(
      Effect.tap((link) => Effect.addFinalizer(() => link.rollback)),
      Effect.tap((link) => Effect.mapError(link.begin, failed)),
      Effect.map(sessionOn)
    )
  }
}
