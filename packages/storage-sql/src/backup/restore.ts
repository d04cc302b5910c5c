import { StorageError } from "@firebreak/core"
import { Array as Arr, Chunk, Effect, Option, Predicate, Record, Schema, type Scope, Stream } from "effect"
import { createHash, randomUUID } from "node:crypto"
import type { Columns, ColumnType, Row, Value } from "../database/columns.js"
import { Database, type Session } from "../database/Database.js"
import { insert } from "../database/table.js"
import { advanceTip, lockTip } from "../ports/head.js"
import { applyMigrations, refuseNewer } from "../schema/migrate.js"
import { createHourlyFlows, moveHourlyFlows } from "../schema/moveHourlyFlows.js"
import { hourlyFlows } from "../schema/trafficTables.js"
import { type BackedUp, backedUp, countRows, type TrafficOptions } from "./contents.js"
import { Header, progressOf, type ProgressOptions, refusal, Signature, splitLines, trailer } from "./format.js"

const batchRows = 1000

const restorable: ReadonlyArray<BackedUp> = [...backedUp, { table: hourlyFlows, isTraffic: true }]

const damaged = (): StorageError => refusal("is damaged or has been altered")

/** Makes a function that takes the next lines: at least one and at most `limit`, or none at the end. */
const lineReader = <E, R>(
  source: Stream.Stream<Uint8Array, E, R>
): Effect.Effect<(limit: number) => Effect.Effect<Array<Buffer>, E | StorageError, R>, never, R | Scope.Scope> =>
  Effect.map(Stream.toPull(Stream.rechunk(splitLines(source), batchRows)), (pull) => {
    let waiting: Array<Buffer> = []
    return (limit) =>
      Effect.gen(function* () {
        while (waiting.length === 0) {
          const next = yield* Effect.catchAll(
            Effect.asSome(pull),
            Option.match({ onNone: () => Effect.succeedNone, onSome: Effect.fail })
          )
          if (Option.isNone(next)) break
          waiting = Chunk.toArray(next.value)
        }
        return waiting.splice(0, limit)
      })
  })

const parse = Option.liftThrowable((line: Buffer): unknown => JSON.parse(line.toString()))

const decodeHeader = (line: Buffer): Effect.Effect<Header, StorageError> =>
  Effect.gen(function* () {
    const json = Option.getOrNull(parse(line))
    if (!Schema.is(Signature)(json)) return yield* refusal("does not begin as a Firebreak backup does")
    yield* refuseNewer("The backup", json.format)
    return Schema.is(Header)(json) ? json : yield* damaged()
  })

/** Our table, narrowed to the columns that the backup has. Names from the backup reach SQL only if they are ours. */
const targetOf = ({ name, columns }: Header["tables"][number]): Option.Option<BackedUp> =>
  Option.gen(function* () {
    const { table, ...rest } = yield* Arr.findFirst(restorable, (entry) => entry.table.name === name)
    const types = yield* Option.all(columns.map((column) => Record.get(table.columns, column)))
    return { ...rest, table: { ...table, columns: Object.fromEntries(Arr.zip(columns, types)) } }
  })

const fits = (type: ColumnType, value: unknown): value is Value =>
  type === "integer" ? Number.isSafeInteger(value) : Predicate.isString(value) || (type !== "text" && value === null)

const decodeRow = (columns: ReadonlyArray<[string, ColumnType]>, line: Buffer): Option.Option<Row<Columns>> =>
  Option.flatMap(parse(line), (values) => {
    if (!Array.isArray(values) || values.length !== columns.length) return Option.none()
    const row: Record<string, Value> = {}
    for (const [index, [name, type]] of columns.entries()) {
      const value: unknown = values[index]
      if (!fits(type, value)) return Option.none()
      row[name] = value
    }
    return Option.some(row)
  })

const prepare = (session: Session, name: string): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    yield* applyMigrations(session)
    const { head } = yield* lockTip(session)
    if (
      head.revision > 0 ||
      (yield* Effect.exists(backedUp, (entry) => Effect.map(countRows(session, entry), Boolean)))
    ) {
      return yield* new StorageError({ message: `The ${name} is not empty, so nothing was restored` })
    }
  })

/**
 * Fills an empty database from a backup, keeping its revision, ordinals and event positions. It all happens in one
 * transaction, migration included, which commits only once the checksum has matched. A traffic database has its own
 * transaction, which commits just before.
 */
export const restore = <E, R>(
  source: Stream.Stream<Uint8Array, E, R>,
  options: ProgressOptions & TrafficOptions = {}
): Effect.Effect<{ readonly revision: number }, E | StorageError, R | Database> =>
  Effect.gen(function* () {
    const database = yield* Database
    const read = yield* lineReader(source)
    const hash = createHash("sha256")
    const take = (limit: number): Effect.Effect<Arr.NonEmptyArray<Buffer>, E | StorageError, R> =>
      Effect.flatMap(read(limit), (lines) => {
        const isWhole = Arr.isNonEmptyArray(lines) && lines.at(-1)?.at(-1) === 0x0a
        if (!isWhole) return refusal("is incomplete")
        for (const line of lines) hash.update(line)
        return Effect.succeed(lines)
      })

    const header = yield* decodeHeader((yield* take(1))[0])
    const { revision, eventPosition } = header
    const advance = progressOf(header, options)

    const fill = (session: Session, traffic: Session): Effect.Effect<void, E | StorageError, R> =>
      Effect.gen(function* () {
        if (traffic !== session) yield* prepare(traffic, "traffic database")
        const hasHourlyFlows = header.tables.some(({ name }) => name === hourlyFlows.name)
        if (hasHourlyFlows) yield* createHourlyFlows(traffic)
        yield* advance(0)
        for (const listed of header.tables) {
          const { table, isTraffic } = yield* Effect.mapError(targetOf(listed), damaged)
          const columns = Object.entries(table.columns)
          for (let left = listed.rows; left > 0;) {
            const lines = yield* take(left)
            const rows = yield* Effect.mapError(Option.all(lines.map((line) => decodeRow(columns, line))), damaged)
            yield* insert(isTraffic ? traffic : session, table, rows)
            yield* advance(rows.length)
            left -= rows.length
          }
        }
        const expected = `${trailer(hash.copy().digest("hex"))}\n`
        const [last] = yield* take(1)
        if (last.toString() !== expected || (yield* read(1)).length > 0) return yield* damaged()
        if (hasHourlyFlows) yield* moveHourlyFlows(traffic)
        // The token is new, so no server takes this history for the one that it holds.
        if (revision > 0) yield* advanceTip(session, { head: { revision, token: randomUUID() }, eventPosition })
      })

    yield* database.use("long_write", (session) =>
      Effect.zipRight(
        prepare(session, "database"),
        options.traffic?.use("long_write", (traffic) => fill(session, traffic)) ?? fill(session, session)
      )
    )
    return { revision }
  }).pipe(Effect.scoped)
