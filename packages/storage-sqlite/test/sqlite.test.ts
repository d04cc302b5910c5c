import { SqlClient } from "@effect/sql"
import { SqliteClient } from "@effect/sql-sqlite-node"
import { describe, expect, it } from "@effect/vitest"
import { origin, rememberedCommits } from "@firebreak/core/ports"
import { Database, migrate, sqlStorage } from "@firebreak/storage-sql"
import { sqliteDatabase, sqliteDatabaseFromClient, sqliteStorage } from "@firebreak/storage-sqlite"
import { Array as Arr, Context, Effect, Layer } from "effect"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { temporaryFile } from "../../../test-support/folder.js"
import { connect, record, write } from "../../../test-support/storage.js"
import { openConnection } from "../src/connection.js"

const runSql = (filename, text) =>
  Effect.scoped(Effect.flatMap(openConnection(filename, false), ({ execute }) => execute(text, [])))

// The root package.json gives this client libsql in the place of better-sqlite3, of which it wants a release that may need a compiler.
const hosted = (filename) =>
  Effect.gen(function* () {
    const client = yield* Layer.build(SqliteClient.layer({ filename }))
    const database = Layer.provide(sqliteDatabaseFromClient, Layer.succeedContext(client))
    const storage = Layer.provide(sqlStorage({ migrate: false }), database)
    expect((yield* Effect.flip(connect(storage))).message).toMatch(/run Firebreak's migrations first/)
    yield* Effect.provide(migrate, database)
    return { sql: Context.get(client, SqlClient.SqlClient), store: yield* connect(storage) }
  })

const newerRelease = (filename) => runSql(filename, "insert into firebreak_migrations values (999, 'future')")

describe("sqliteStorage", () => {
  it.scopedLive.each([
    ["garbage", (file) => Effect.sync(() => writeFileSync(file, "garbage ".repeat(999))), /not a database/],
    ["a single byte", (file) => Effect.sync(() => writeFileSync(file, "\n")), /not a database/],
    ["somebody else's database", (file) => runSql(file, "create table notes (text)"), /not one of Firebreak's/],
    [
      "a newer release's database",
      (filename) => Effect.zipRight(Effect.scoped(connect(sqliteStorage({ filename }))), newerRelease(filename)),
      /newer release/
    ]
  ])("refuses %s in one line, and leaves it untouched", ([, arrange, message]) =>
    Effect.gen(function* () {
      const filename = yield* temporaryFile
      yield* arrange(filename)
      const before = readFileSync(filename)
      const error = yield* Effect.flip(connect(sqliteStorage({ filename })))
      expect(error.message).toMatch(message)
      expect(error.message).not.toContain("\n")
      expect(readFileSync(filename).equals(before)).toBe(true)
      expect(readdirSync(dirname(filename))).toEqual(["firebreak.db"])
    })
  )

  it.scopedLive("refuses a place where it cannot write, and a missing file that it may not create", () =>
    Effect.gen(function* () {
      const file = yield* temporaryFile
      for (const options of [
        { filename: join(file, "db") },
        { filename: dirname(file) },
        { filename: file, create: false }
      ]) {
        expect((yield* Effect.flip(connect(sqliteStorage(options)))).message).toMatch(/^Cannot open the database .+$/)
      }
      expect(readdirSync(dirname(file))).toEqual([])
    })
  )

  it.scopedLive("writes through a log that is synced on every commit", () =>
    Effect.gen(function* () {
      const database = Context.get(yield* Layer.build(sqliteDatabase({ filename: yield* temporaryFile })), Database)
      const settings = yield* database.use("write", ({ sql, rows }) =>
        rows(
          { journal_mode: "text", synchronous: "integer" },
          sql`select * from pragma_journal_mode, pragma_synchronous`
        )
      )
      expect(settings).toEqual([{ journal_mode: "wal", synchronous: 2 }])
    })
  )

  it.scopedLive("migrates once when opened together, and stops when a newer release migrates", () =>
    Effect.gen(function* () {
      const filename = yield* temporaryFile
      const [store] = yield* Effect.replicateEffect(connect(sqliteStorage({ filename })), 4, { concurrency: 4 })
      yield* write(store, {})
      yield* newerRelease(filename)
      expect((yield* Effect.flip(write(store, {}))).message).toMatch(/newer release/)
    })
  )

  it.scopedLive("clears a mass deletion's tombstones a few at a time, once they are forgotten", () =>
    Effect.gen(function* () {
      const filename = yield* temporaryFile
      const store = yield* connect(sqliteStorage({ filename }))
      yield* write(store, { records: [record("kept"), ...Arr.makeBy(150, (index) => record(String(index), null))] })
      yield* runSql(filename, `update firebreak_head set revision = ${rememberedCommits}`)
      for (const left of [51, 1]) {
        yield* write(store, {})
        expect(yield* runSql(filename, "select id from firebreak_records")).toHaveLength(left)
      }
      expect(yield* runSql(filename, "select * from firebreak_commits where revision = 1")).toEqual([])
    })
  )
})

describe("sqliteDatabaseFromClient", () => {
  it.scopedLive("refuses a call inside the host's transaction, and works after it", () =>
    Effect.gen(function* () {
      const filename = yield* temporaryFile
      yield* runSql(filename, "create table records (id)")
      const { sql, store } = yield* hosted(filename)
      expect((yield* Effect.flip(sql.withTransaction(write(store, {})))).message).toMatch(/inside a transaction/)
      expect((yield* write(store, {})).revision).toBe(1)
    })
  )

  it.scopedLive("fails a write to a full database, and loses nothing", () =>
    Effect.gen(function* () {
      const { sql, store } = yield* hosted(yield* temporaryFile)
      const head = yield* write(store, { records: [record("1")] })
      const large = { records: [record("1", null), record("2", "9".repeat(2_000_000))] }
      yield* sql`pragma max_page_count = 100`
      expect((yield* Effect.flip(write(store, large))).message).toMatch(/disk is full/)
      expect(yield* store.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [record("1")] })
      yield* sql`pragma max_page_count = 100000`
      expect((yield* write(store, large)).revision).toBe(2)
    })
  )

  it.scopedLive("leaves no transaction open when the commit statement itself fails", () =>
    Effect.gen(function* () {
      const { sql, store } = yield* hosted(yield* temporaryFile)
      yield* sql`create table orphans (revision references firebreak_commits deferrable initially deferred)`
      yield* sql`create trigger orphan after insert on firebreak_records begin insert into orphans values (-1); end`
      const { message, mayBeStored } = yield* Effect.flip(write(store, { records: [record("1")] }))
      expect([message, mayBeStored]).toEqual([expect.stringMatching(/did not confirm/), true])
      expect((yield* write(store, {})).revision).toBe(1)
    })
  )
})
