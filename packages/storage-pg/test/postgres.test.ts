import { SqlClient } from "@effect/sql"
import { PgClient } from "@effect/sql-pg"
import { expect, it } from "@effect/vitest"
import { origin } from "@firebreak/core/ports"
import { pgDatabase, pgDatabaseFromClient, pgStorage } from "@firebreak/storage-pg"
import { Database, migrate, sqlStorage } from "@firebreak/storage-sql"
import { Array as Arr, Context, Deferred, Effect, Fiber, Layer, Redacted, Schedule, String as Str } from "effect"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { connect as dial, createServer } from "node:net"
import { emptySchema, ownPostgres, runSql, useOwnPostgres } from "../../../test-support/postgres.js"
import { PostgresServer } from "../../../test-support/PostgresServer.js"
import { describeWith } from "../../../test-support/requirement.js"
import { connect, record, write } from "../../../test-support/storage.js"

const eventually = Effect.retry(Schedule.spaced(50).pipe(Schedule.upTo("20 seconds")))

/** A URL that leads through a relay, which hands each piece that the client sends to `forward`. */
const relayed = (url, forward) =>
  Effect.gen(function* () {
    const target = new URL(url)
    const port = Number(target.port)
    const sockets = []
    const relay = createServer((client) => {
      const upstream = dial(port, "127.0.0.1")
      for (const socket of [client, upstream]) sockets.push(socket.on("error", () => {}))
      upstream.pipe(client)
      client.on("data", (bytes) => forward(bytes, upstream, client))
    }).listen(0, "127.0.0.1")
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        relay.close()
        for (const socket of sockets) socket.destroy()
      })
    )
    yield* Effect.promise(() => once(relay, "listening"))
    target.port = String(relay.address().port)
    return target.href
  })

describeWith(ownPostgres, "PostgreSQL storage", () => {
  const server = useOwnPostgres()
  const newUrl = Effect.suspend(() => emptySchema(server().url))
  const seeded = (options = {}) =>
    Effect.gen(function* () {
      const url = yield* newUrl
      const store = yield* connect(pgStorage({ url, ...options }))
      const head = yield* write(store, { records: [record("1")] })
      const expectIntact = Effect.map(eventually(store.catalog.changesSince(origin)), (changes) =>
        expect(changes).toEqual({ head, reset: true, records: [record("1")] })
      )
      return { url, store, head, expectIntact }
    })
  const hosted = (config) =>
    Effect.gen(function* () {
      const client = yield* Layer.build(PgClient.layer({ url: Redacted.make(yield* newUrl), ...config }))
      const database = Layer.provide(pgDatabaseFromClient(), Layer.succeedContext(client))
      yield* Effect.provide(migrate, database)
      const store = yield* connect(Layer.provide(sqlStorage({ migrate: false }), database))
      return { sql: Context.get(client, SqlClient.SqlClient), store }
    })

  it.scopedLive("migrates once when servers start together, and refuses a newer release's database", () =>
    Effect.gen(function* () {
      const url = yield* newUrl
      yield* Effect.replicateEffect(connect(pgStorage({ url })), 5, { concurrency: 5 })
      yield* runSql(url, "insert into firebreak_migrations values (999, 'future')")
      expect((yield* Effect.flip(connect(pgStorage({ url })))).message).toMatch(/newer release/)
    })
  )

  it.scopedLive("keeps the password out of its errors", () =>
    Effect.gen(function* () {
      for (const password of ["hunter2", "1/hunter2", "hunter2#", "1?hunter2"]) {
        const url = server().url.replace(PostgresServer.password, password)
        const error = yield* Effect.flip(connect(pgStorage({ url })))
        expect(error.message).toMatch(/password authentication failed|percent-encoded/)
        expect(`${error.message} ${JSON.stringify(error)}`).not.toContain("hunter2")
      }
    })
  )

  it.scopedLive("does not join the host's transaction, or take on its renaming of columns", () =>
    Effect.gen(function* () {
      const { sql, store } = yield* hosted({ transformResultNames: Str.snakeToCamel })
      const rolledBack = sql.withTransaction(Effect.flatMap(write(store, { records: [record("1")] }), Effect.fail))
      const head = yield* Effect.flip(rolledBack)
      expect(yield* store.catalog.changesSince(origin)).toEqual({ head, reset: true, records: [record("1")] })
    })
  )

  it.scopedLive("refuses a call inside a transaction that holds the host's only connection", () =>
    Effect.gen(function* () {
      const { sql, store } = yield* hosted({ maxConnections: 1 })
      expect((yield* Effect.flip(sql.withTransaction(write(store, {})))).message).toMatch(/only connection/)
      expect((yield* write(store, {})).revision).toBe(1)
    })
  )

  it.scopedLive.each([
    ["down", () => server().stop({ crash: true }), () => server().start()],
    ["hung", async () => server().pause(), async () => server().resume()]
  ])("fails while the database is %s, and then recovers", ([, breakIt, mendIt]) =>
    Effect.gen(function* () {
      const { url, store, head, expectIntact } = yield* seeded({ timeoutMillis: 700 })
      const calls = [
        store.catalog.changesSince(head),
        store.catalog.changesSince(head),
        write(store, {}),
        store.leases.acquire("job", 1000),
        connect(pgStorage({ url, timeoutMillis: 700 }))
      ]
      yield* Effect.promise(breakIt)
      const errors = yield* Effect.forEach(calls, Effect.flip, { concurrency: "unbounded" }).pipe(
        Effect.ensuring(Effect.promise(mendIt))
      )
      for (const error of errors) expect(error.message).toMatch(/^PostgreSQL (is unavailable|failed): .+$/)
      yield* expectIntact
      expect((yield* eventually(write(store, {}))).revision).toBe(2)
    })
  )

  it.scopedLive("takes the lock from a writer that falls silent, which then stores nothing", () =>
    Effect.gen(function* () {
      const { url, store } = yield* seeded()
      const database = Context.get(yield* Layer.build(pgDatabase({ url, timeoutMillis: 500 })), Database)
      const [locked, resumed] = [yield* Deferred.make(), yield* Deferred.make()]
      const silent = yield* Effect.fork(
        database.use("write", ({ sql, run }) =>
          Effect.all([run(sql`update firebreak_head set revision = 50`), Deferred.succeed(locked, null), resumed])
        )
      )
      yield* locked
      expect((yield* write(store, {})).revision).toBe(2)
      yield* Deferred.succeed(resumed, null)
      expect((yield* Effect.flip(Fiber.join(silent)))._tag).toBe("StorageError")
    })
  )

  it.scopedLive("takes the lock from a writer that stalls halfway through a statement", () =>
    Effect.gen(function* () {
      const { url, store } = yield* seeded({ timeoutMillis: 500 })
      const stalled = yield* Deferred.make()
      const stalling = yield* relayed(url, (bytes, upstream, client) => {
        const at = bytes.indexOf("stall here")
        upstream.write(at === -1 ? bytes : bytes.subarray(0, at))
        if (at === -1) return
        client.pause()
        Deferred.unsafeDone(stalled, Effect.void)
      })
      const victim = yield* connect(pgStorage({ url: stalling }))
      const writing = yield* Effect.fork(write(victim, { records: [record("stall here")] }))
      yield* stalled
      expect((yield* Effect.retry(write(store, {}), { times: 1 })).revision).toBe(2)
      expect((yield* Effect.flip(Fiber.join(writing)))._tag).toBe("StorageError")
    })
  )

  it.scopedLive("says when a commit is in doubt, and then settles it", () =>
    Effect.gen(function* () {
      const { url, store } = yield* seeded()
      let armed = false
      const cutting = yield* relayed(url, (bytes, upstream, client) => {
        if (!armed || !bytes.includes("commit\0")) return upstream.write(bytes)
        client.destroy()
        setTimeout(() => upstream.end(bytes), 200)
      })
      const victim = yield* connect(pgStorage({ url: cutting }))
      armed = true
      const head = { revision: 2, token: "in doubt" }
      expect((yield* Effect.flip(write(victim, { head }))).message).toMatch(/unknown whether the write was stored/)
      expect(yield* store.catalog.contains(head)).toBe(true)
    })
  )

  it.scopedLive("resets readers and repeats no fence when replaced by an older copy", () =>
    Effect.gen(function* () {
      const { store, head } = yield* seeded()
      const goBack = yield* Effect.promise(() => server().saveCopy())
      const lost = yield* eventually(write(store, { records: [record("lost")] }))
      const lease = yield* Effect.flatten(store.leases.acquire("job", 60_000))
      yield* Effect.promise(goBack)
      yield* Effect.flatten(eventually(store.leases.acquire("job", 60_000)))
      expect((yield* Effect.flip(write(store, { lease }, head)))._tag).toBe("LeaseLost")
      expect((yield* write(store, {})).revision).toBe(lost.revision)
      expect(yield* eventually(store.catalog.changesSince(lost))).toMatchObject({ reset: true, records: [record("1")] })
    })
  )

  it.scopedLive("fails a write when its files cannot grow, and loses nothing", () =>
    Effect.gen(function* () {
      const { store, expectIntact } = yield* seeded()
      const large = { records: Arr.makeBy(4000, (index) => record(String(index), randomBytes(500).toString("hex"))) }
      yield* Effect.promise(() => server().restart({ fileLimitBytes: 2 * 1024 * 1024 }))
      yield* eventually(store.catalog.contains(origin))
      expect((yield* Effect.flip(write(store, large))).message).toMatch(/could not extend file/)
      yield* expectIntact
      yield* Effect.promise(() => server().restart({ crash: true }))
      yield* expectIntact
      expect((yield* eventually(write(store, large))).revision).toBe(2)
    })
  )
})
