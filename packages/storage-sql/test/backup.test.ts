import { describe, expect, it } from "@effect/vitest"
import { origin } from "@firebreak/core/ports"
import { pgDatabase } from "@firebreak/storage-pg"
import { backup, Database, restore, sqlStorage } from "@firebreak/storage-sql"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Array as Arr, Context, Effect, Layer, Stream } from "effect"
import { temporaryFile } from "../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { allEvents, awkwardTexts, connect, event, record, sorted, write } from "../../../test-support/storage.js"
import { backedUp, leftOut } from "../src/backup/contents.js"
import { tableNames } from "../src/schema/migrate.js"

const opened = (layer) =>
  Effect.map(Layer.build(layer), (context) => ({
    use: Context.get(context, Database).use,
    storage: connect(Layer.provide(sqlStorage({ migrate: true }), Layer.succeedContext(context))),
    backup: (options?) =>
      Effect.map(Effect.provide(Stream.runCollect(backup(options)), context), (parts) => Buffer.concat([...parts])),
    // Pieces of an odd size split lines and characters.
    restore: (bytes, options?) => {
      const pieces = Arr.makeBy(Math.ceil(bytes.length / 997), (at) => bytes.subarray(at * 997, (at + 1) * 997))
      return Effect.provide(restore(Stream.fromIterable(pieces), options), context)
    }
  }))

const sqlite = Effect.flatMap(temporaryFile, (filename) => opened(sqliteDatabase({ filename })))

const records = [...awkwardTexts, ...Arr.makeBy(2100, (index) => `n${index}`)].map((id, ordinal) =>
  record(id, JSON.stringify({ id }), { ordinal })
)

const filled = (make) =>
  Effect.gen(function* () {
    const database = yield* make
    const store = yield* database.storage
    const events = [event("a", { status: null }), event("b"), event("pruned", { timestampMillis: 1 })]
    yield* write(store, { records: [...records, record("gone")], archived: records, events })
    const head = yield* write(store, { records: [record("gone", null)] })
    yield* store.events.prune(1, 2)
    return { ...database, store, head }
  })

const backupTests = (make) => {
  it.scopedLive("lists every table and column, or leaves the table out on purpose", () =>
    Effect.gen(function* () {
      const { use, storage } = yield* make
      yield* storage
      const declared = [...backedUp.map(({ table }) => table.name), ...Object.keys(leftOut)]
      expect((yield* use("read", tableNames)).toSorted()).toEqual(declared.sort())
      for (const { table } of backedUp) {
        const columns = yield* use("read", ({ sql, rows }) =>
          rows(
            { name: "text" },
            sql.onDialectOrElse({
              sqlite: () => sql`select name from pragma_table_info(${table.name})`,
              orElse: () => sql`select attname as name from pg_attribute
                where attrelid = ${table.name}::regclass and attnum > 0 and not attisdropped`
            })
          )
        )
        expect(columns.map(({ name }) => name).sort()).toEqual(Object.keys(table.columns).sort())
      }
    })
  )

  it.scopedLive("moves everything from SQLite and back, and makes a server with the old head reload", () =>
    Effect.gen(function* () {
      const source = yield* filled(sqlite)
      const target = yield* make
      const bytes = yield* source.backup()
      const progress = []
      yield* target.restore(bytes, { onProgress: (step) => Effect.sync(() => progress.push(step)) })
      const totalRows = 2 * records.length + 2
      expect([progress[0], progress.at(-1)]).toEqual([0, totalRows].map((rows) => ({ rows, totalRows })))
      const back = yield* sqlite
      yield* back.restore(yield* target.backup())
      expect((yield* back.backup()).equals(bytes)).toBe(true)

      const store = yield* target.storage
      const changes = yield* store.catalog.changesSince(source.head)
      expect(changes).toMatchObject({ reset: true, head: { revision: 2 } })
      expect(sorted(changes.records)).toEqual(sorted(records))
      expect((yield* store.catalog.readArchive("label", 1, awkwardTexts)).size).toBe(awkwardTexts.length)
      yield* write(store, { events: [event("c")] })
      expect((yield* store.events.read({}, allEvents)).map(({ position }) => position)).toEqual([1, 2, 4])
      expect((yield* store.catalog.changesSince(changes.head)).reset).toBe(false)
    })
  )

  it.scopedLive("keeps how far syslog has got, and nothing else that is only present", () =>
    Effect.gen(function* () {
      const [source, target] = [yield* filled(make), yield* make]
      yield* source.store.presence.write(
        "syslog",
        new Map([
          ["a/position", "2"],
          ["a/events", "a fault"]
        ])
      )
      yield* target.restore(yield* source.backup())
      const kept = yield* (yield* target.storage).presence.read("syslog", ["a/position", "a/events"])
      expect([...kept]).toEqual([["a/position", "2"]])
    })
  )

  it.scopedLive("reads one snapshot while a server writes", () =>
    Effect.gen(function* () {
      const source = yield* filled(make)
      const quiet = yield* source.backup()
      const onProgress = ({ rows }) =>
        write(source.store, {
          records: [record(`z${rows}`)],
          archived: [record("n999", null)],
          events: [event(`${rows}`)]
        })
      expect((yield* source.backup({ onProgress })).equals(quiet)).toBe(true)
      expect((yield* source.store.catalog.changesSince(origin)).head.revision).toBeGreaterThan(5)
    })
  )

  it.scopedLive("refuses a database that is not empty", () =>
    Effect.gen(function* () {
      const source = yield* filled(make)
      expect((yield* Effect.flip(source.restore(yield* source.backup()))).message).toMatch(/not empty/)
    })
  )

  it.scopedLive("refuses a truncated or altered backup, and leaves not even a table behind", () =>
    Effect.gen(function* () {
      const text = (yield* (yield* filled(sqlite)).backup()).toString()
      const target = yield* make
      for (const [damaged, message] of [
        ["", /incomplete/],
        ["hello\n", /does not begin/],
        [text.slice(0, text.length / 2), /incomplete/],
        [text.slice(0, text.lastIndexOf('{"sha256"')), /incomplete/],
        [text.slice(0, -1), /incomplete/],
        [`${text}more`, /altered/],
        [text.replace('"n2000"', '"m2000"'), /altered/],
        [text.replace('"revision":2', '"revision":3'), /altered/],
        [text.replace("firebreak_archive", "firebreak_leases"), /altered/],
        [text.replace('"org_id"', '"constructor"'), /altered/],
        [text.replace(/"format":\d+/, '"format":999'), /newer release/]
      ]) {
        expect((yield* Effect.flip(target.restore(Buffer.from(damaged)))).message).toMatch(message)
        expect(yield* target.use("read", tableNames)).toEqual([])
      }
      expect(yield* target.restore(Buffer.from(text))).toEqual({ revision: 2 })
    })
  )
}

describe("backup on SQLite", () => backupTests(sqlite))

describeWith(anyPostgres, "backup on PostgreSQL", () =>
  backupTests(Effect.flatMap(usePostgres(), (url) => opened(pgDatabase({ url }))))
)
