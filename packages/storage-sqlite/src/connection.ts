import { SqlError } from "@effect/sql/SqlError"
import type { Link, Rows } from "@firebreak/storage-sql/driver"
import { Effect, type Scope } from "effect"
import { longestCachedText, waitingForLocks } from "./driver.js"
import { openHandle, type SqliteStatement } from "./library.js"

const cachedStatements = 200

/** One connection to a file. */
export interface Connection {
  /** Runs a statement, whoever has reserved the connection. */
  readonly execute: Link["execute"]
  /** Waits until nobody else has reserved the connection, and keeps it for the scope. */
  readonly reserve: Effect.Effect<Link["execute"], never, Scope.Scope>
}

export const openConnection = (path: string, readonly: boolean): Effect.Effect<Connection, SqlError, Scope.Scope> =>
  Effect.gen(function* () {
    const database = yield* Effect.acquireRelease(
      Effect.try({ try: () => openHandle(path, readonly), catch: (cause) => new SqlError({ cause }) }),
      (database) => Effect.sync(() => database.close())
    )

    // A map keeps its order, so the first statement is the one that has been unused for longest.
    const statements = new Map<string, SqliteStatement>()
    const prepared = (text: string): SqliteStatement => {
      if (text.length > longestCachedText) return database.prepare(text)
      const statement = statements.get(text) ?? database.prepare(text)
      statements.delete(text)
      statements.set(text, statement)
      if (statements.size > cachedStatements) statements.delete(statements.keys().next().value ?? text)
      return statement
    }

    const run = (statement: SqliteStatement, parameters: ReadonlyArray<unknown>): Rows => {
      if (statement.reader) return statement.all(parameters)
      statement.run(parameters)
      return []
    }

    const execute: Link["execute"] = (text, parameters) =>
      waitingForLocks(
        Effect.try({ try: () => run(prepared(text), parameters), catch: (cause) => new SqlError({ cause }) })
      )
    const lock = yield* Effect.makeSemaphore(1)
    const reserve = Effect.uninterruptibleMask((restore) =>
      Effect.zipRight(
        restore(lock.take(1)),
        Effect.addFinalizer(() => lock.release(1))
      )
    )
    return { execute, reserve: Effect.as(reserve, execute) }
  })
