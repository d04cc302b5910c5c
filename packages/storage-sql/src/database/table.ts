import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { Array as Arr, Effect, identity, Option, Predicate, Stream } from "effect"
import type { Columns, Row, Value } from "./columns.js"
import type { Session } from "./Database.js"
import { pause } from "./pause.js"

export interface Table<C extends Columns = Columns> {
  readonly name: string
  readonly columns: C
  /** The primary key. */
  readonly key: ReadonlyArray<string>
}

export const table = <const C extends Columns>(
  name: string,
  columns: C,
  key: ReadonlyArray<keyof C & string>
): Table<C> => ({ name, columns, key })

// SQLite binds at most 32,766 values to a statement, which leaves room for 32 columns.
const batchRows = 1000
const batchCharacters = 4_000_000

export type Tuple = ReadonlyArray<Value>

/** Makes one statement's worth of tuples at a time, so that a large write is never held twice in memory. */
const inBatches = <A>(
  items: Iterable<A>,
  toTuple: (item: A) => Tuple,
  run: (batch: ReadonlyArray<Tuple>) => Effect.Effect<unknown, StorageError>
): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    let batch: Array<Tuple> = []
    let characters = 0
    for (const item of items) {
      if (batch.length === batchRows || characters > batchCharacters) {
        yield* Effect.zipRight(run(batch), pause)
        batch = []
        characters = 0
      }
      const tuple = toTuple(item)
      batch.push(tuple)
      for (const value of tuple) characters += Predicate.isString(value) ? value.length : 0
    }
    if (batch.length > 0) yield* run(batch)
  })

export const tupleOf = (names: ReadonlyArray<string>, row: Row<Columns>): Tuple =>
  names.map((name) => row[name] ?? null)

const write = <A>(
  { sql, dialect, run }: Session,
  { name, columns }: Table,
  items: Iterable<A>,
  toTuple: (item: A) => Tuple,
  onConflict: string
): Effect.Effect<void, StorageError> => {
  const into = sql.literal(`${name} (${Object.keys(columns).join(", ")})`)
  return inBatches(items, toTuple, (batch) =>
    run(sql`insert into ${into} ${dialect.rows(Object.values(columns), batch)} ${sql.literal(onConflict)}`)
  )
}

const writeRows =
  (onConflict: (table: Table) => string) =>
  <C extends Columns>(session: Session, table: Table<C>, rows: Iterable<Row<C>>): Effect.Effect<void, StorageError> => {
    const names = Object.keys(table.columns)
    return write(session, table, rows, (row) => tupleOf(names, row), onConflict(table))
  }

const replacing = ({ columns, key }: Table): string => {
  const assignments = Arr.difference(Object.keys(columns), key).map((name) => `${name} = excluded.${name}`)
  return `on conflict (${key.join(", ")}) do update set ${assignments.join(", ")}`
}

/** Fails if a key is taken. */
export const insert = writeRows(() => "")

/** Replaces the rows that have the same keys. No two of the new rows may share a key. */
export const upsert = writeRows(replacing)

/** Like `upsert`, for rows whose values are in the order of the table's columns. */
export const upsertTuples = (
  session: Session,
  table: Table,
  tuples: Iterable<Tuple>
): Effect.Effect<void, StorageError> => write(session, table, tuples, identity, replacing(table))

/** Deletes the rows that have these values in these columns. */
export const remove = (
  { sql, dialect, run }: Session,
  { name }: Table,
  columns: Columns,
  tuples: Iterable<Tuple>
): Effect.Effect<void, StorageError> => {
  const names = sql.literal(Object.keys(columns).join(", "))
  return inBatches(tuples, identity, (batch) => {
    const unwanted = sql`with unwanted (${names}) as (${dialect.rows(Object.values(columns), batch)})`
    return run(sql`${unwanted} delete from ${sql.literal(name)} where (${names}) in (select ${names} from unwanted)`)
  })
}

/** Runs `use` on each batch of the values, given as the right-hand side of an `in`. */
export const amongTexts = (
  { sql, dialect }: Session,
  values: Iterable<string>,
  use: (list: Fragment) => Effect.Effect<unknown, StorageError>
): Effect.Effect<void, StorageError> =>
  inBatches(values, Arr.of, (batch) => use(sql`(${dialect.rows(["text"], batch)})`))

/** Reads the rows that meet a condition, a page at a time in key order. The session must hold them still. */
export const scan = <C extends Columns>(
  { sql, rows }: Session,
  { name, columns, key }: Table<C>,
  condition: string
): Stream.Stream<ReadonlyArray<Row<C>>, StorageError> => {
  const order = sql.literal(key.join(", "))
  const select = sql.literal(`select ${Object.keys(columns).join(", ")} from ${name} where (${condition})`)
  const after = (row: Row<C>): Fragment =>
    sql`and (${order}) > (${sql.csv(tupleOf(key, row).map((value) => sql`${value}`))})`
  return Stream.paginateEffect(sql.literal(""), (rest) =>
    Effect.flatMap(rows(columns, sql`${select} ${rest} order by ${order} limit ${batchRows}`), (page) => {
      const next = Option.map(Arr.get(page, batchRows - 1), after)
      return Effect.as(Option.isSome(next) ? pause : Effect.void, [page, next] as const)
    })
  )
}
