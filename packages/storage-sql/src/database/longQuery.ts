import type { Statement } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { Array as Arr, Context, Effect, Option, Stream } from "effect"
import { type Columns, encodeParameter, type Row, rowDecoder } from "./columns.js"
import type { Database, Session } from "./Database.js"

const pageRows = 1000

/** PostgreSQL makes the next pages while the last is being used. */
const pagesAhead = 2

/** Each long query holds a connection or a thread, so the rest wait rather than starve other requests. */
const concurrentQueries = 3

export type ReadFile = (query: {
  readonly path: string
  readonly text: string
  readonly parameters: ReadonlyArray<unknown>
  readonly pageRows: number
}) => Stream.Stream<ReadonlyArray<Readonly<Record<string, unknown>>>, StorageError>

/** Queries a SQLite file away from the event loop. Without one, a long query runs on the database's own connection. */
export class SqliteReader extends Context.Reference<SqliteReader>()("firebreak/SqliteReader", {
  defaultValue: (): ReadFile | null => null
}) {}

/** Runs short queries beside a long one. It never waits for a connection that long queries hold. */
export type Beside = <A>(body: (session: Session) => Effect.Effect<A, StorageError>) => Effect.Effect<A, StorageError>

export interface Page<C extends Columns> {
  readonly rows: ReadonlyArray<Row<C>>
  readonly beside: Beside
}

/** Streams the rows of a query that may take minutes, in pages from one snapshot. */
export type LongQuery = <C extends Columns>(
  columns: C,
  compose: (session: Pick<Session, "sql" | "dialect">) => Statement<unknown>
) => Stream.Stream<Page<C>, StorageError>

const throughCursor =
  (database: Database["Type"]): LongQuery =>
  (columns, compose) =>
    Stream.unwrapScoped(
      Effect.gen(function* () {
        const session = yield* database.snapshot
        const { sql } = session
        // The rows are all wanted, so the planner should not favour a quick first one.
        yield* session.run(sql`set local cursor_tuple_fraction = 1`)
        // With the default of 4 MB, merging and sorting a large result would go through files.
        yield* session.run(sql`set local work_mem = '64MB'`)
        yield* session.run(sql`declare long_query no scroll cursor for ${compose(session)}`)
        // Pages are fetched ahead, and a connection runs one statement at a time.
        const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
        const beside: Beside = (body) => inTurn(body(session))
        return Stream.repeatEffectOption(
          inTurn(session.rows(columns, sql.unsafe(`fetch ${pageRows} from long_query`))).pipe(
            Effect.asSomeError,
            Effect.filterOrFail(Arr.isNonEmptyReadonlyArray, () => Option.none()),
            Effect.map((rows) => ({ rows, beside }))
          )
        ).pipe(Stream.buffer({ capacity: pagesAhead }))
      })
    )

const pageOn =
  (database: Database["Type"]) =>
  <C extends Columns>(rows: ReadonlyArray<Row<C>>): Page<C> => ({ rows, beside: (body) => database.use("read", body) })

const allAtOnce =
  (database: Database["Type"]): LongQuery =>
  (columns, compose) =>
    Stream.flatMap(
      database.use("read", (session) => session.rows(columns, compose(session))),
      (rows) => Stream.rechunk(Stream.fromIterable(Arr.chunksOf(rows, pageRows).map(pageOn(database))), 1)
    )

export const makeLongQuery = (database: Database["Type"]): Effect.Effect<LongQuery, StorageError> =>
  Effect.gen(function* () {
    const readFile = yield* SqliteReader
    const permits = yield* Effect.makeSemaphore(concurrentQueries)
    const run = yield* database.use("query", ({ sql, dialect, rows }): Effect.Effect<LongQuery, StorageError> => {
      if (sql.onDialectOrElse({ pg: () => true, orElse: () => false })) return Effect.succeed(throughCursor(database))
      const files = rows({ file: "text" }, sql`select file from pragma_database_list where name = 'main'`)
      return Effect.map(files, ([main]): LongQuery => {
        if (readFile === null || !main?.file) return allAtOnce(database)
        return (columns, compose) => {
          const [text, given] = compose({ sql, dialect }).compile(true)
          const pages = readFile({ path: main.file, text, parameters: given.map(encodeParameter), pageRows })
          return Stream.map(Stream.map(pages, Arr.map(rowDecoder(columns))), pageOn(database))
        }
      })
    })
    const permit = Effect.uninterruptibleMask((restore) =>
      Effect.zipRight(
        restore(permits.take(1)),
        Effect.addFinalizer(() => permits.release(1))
      )
    )
    return (columns, compose) => Stream.unwrapScoped(Effect.map(permit, () => run(columns, compose)))
  })
