import { describe, expect, it } from "@effect/vitest"
import { FlowStore } from "@firebreak/core/ports"
import { pgDatabase } from "@firebreak/storage-pg"
import { Database, migrate, restore, sqlStorage } from "@firebreak/storage-sql"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Array as Arr, Chunk, Context, Effect, Layer, Logger, Stream } from "effect"
import { createHash } from "node:crypto"
import { temporaryFile } from "../../../test-support/folder.js"
import { anyPostgres, usePostgres } from "../../../test-support/postgres.js"
import { describeWith } from "../../../test-support/requirement.js"
import { insert } from "../src/database/table.js"
import { applyMigrations, migrations, storedVersion, tableNames } from "../src/schema/migrate.js"
import { hourlyFlows } from "../src/schema/trafficTables.js"

const firstHour = 480_000

/** Port 1 is seen in every hour of 4 days, port 2 in every other, and so on. Some buckets began a day before. */
const rows = [1, 2, -1].flatMap((org) =>
  Arr.range(1, 12).flatMap((port) =>
    Arr.makeBy(Math.floor(96 / port), (index) => {
      const [hour, span] = [firstHour + index * port, index % 7 === 0 ? 24 : 0]
      const kind = { source: "00a000001", destination: "00a000002", proto: 6, port, variant: 5, decision: "allowed" }
      const times = { first_seconds: (hour - span) * 3600 + 10, latest: (hour * 3600 + 99 + port) * 8 + (index % 7) }
      const counts = { connections: index + org + 1, bytes_in: port, bytes_out: 0 }
      return { org_id: org, hour, span, ...kind, traits: '{"userName":"Zoë \\"Z\\" \\\\"}', ...times, ...counts }
    })
  )
)

/** What format 1 answered: the rows that overlap the window, merged by kind, the last seen first. */
const formerAnswer = ({ orgId, fromSeconds, toSeconds }) => {
  const found = rows.filter(
    (row) => row.org_id === orgId && row.latest >= fromSeconds * 8 && row.first_seconds <= toSeconds
  )
  const flows = Object.values(Arr.groupBy(found, ({ port }) => `${port}`)).map((own) => {
    const { source, destination, proto, port, decision, traits, latest } = own.at(-1)
    const sum = (column) => own.reduce((total, row) => total + row[column], 0)
    const firstSeconds = Math.min(...own.map((row) => row.first_seconds))
    const times = { firstSeconds, lastSeconds: Math.floor(latest / 8), state: latest % 8 }
    const counts = { connections: sum("connections"), bytesIn: sum("bytes_in"), bytesOut: 0 }
    return { source, destination, proto, port, decision, traits, ...times, ...counts }
  })
  return flows.sort((a, b) => b.lastSeconds - a.lastSeconds)
}

const anything = { sources: null, destinations: null, eitherEnd: false, ports: null, decisions: null }
const start = firstHour * 3600
const windows = [
  [0, 2 ** 32],
  [start + 30 * 3600, start + 31 * 3600 - 1],
  [start + 5 * 3600 + 105, start + 70 * 3600 + 9],
  [start - 7200, start - 3600]
]

const expectWhole = (context) =>
  Effect.gen(function* () {
    const storage = yield* Layer.build(Layer.provide(sqlStorage({ migrate: false }), Layer.succeedContext(context)))
    const flows = Context.get(storage, FlowStore)
    for (const [orgId, [fromSeconds, toSeconds]] of Arr.cartesian([1, -1], windows)) {
      const selection = { ...anything, orgId, fromSeconds, toSeconds }
      const found = yield* Stream.runCollect(Stream.flattenIterables(flows.read(selection)))
      expect(Chunk.toArray(found)).toEqual(formerAnswer(selection))
    }
    expect(yield* flows.record(1, [], { id: "agent/batch", hour: firstHour })).toBe(false)
    expect(yield* Context.get(context, Database).use("read", tableNames)).not.toContain("firebreak_flows")
  })

const formerBackup = () => {
  const columns = Object.keys(rows[0])
  const tables = [
    { name: "firebreak_flows", columns, rows: rows.length },
    { name: "firebreak_flow_batches", columns: ["org_id", "id", "hour"], rows: 1 }
  ]
  const header = { firebreak: "backup", format: 1, revision: 0, eventPosition: 0, tables }
  const text = [header, ...rows.map(Object.values), [1, "agent/batch", firstHour]]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("")
  return Stream.make(Buffer.from(`${text}{"sha256":"${createHash("sha256").update(text).digest("hex")}"}\n`))
}

const sqlite = Effect.flatMap(temporaryFile, (filename) => Layer.build(sqliteDatabase({ filename })))

const migrationTests = (empty) => {
  const former = Effect.tap(empty, (context) =>
    Context.get(context, Database).use("long_write", (session) =>
      Effect.all([
        applyMigrations(session, migrations.slice(0, 1)),
        insert(session, hourlyFlows, rows),
        session.run(session.sql`insert into firebreak_flow_batches values (1, 'agent/batch', ${firstHour})`)
      ])
    )
  )

  it.scopedLive("gives the answers that it gave before, and logs its progress", () =>
    Effect.gen(function* () {
      const [context, lines] = [yield* former, []]
      const logger = Logger.make(({ message }) => lines.push(String(message)))
      yield* migrate.pipe(Effect.provide(context), Effect.provide(Logger.replace(Logger.defaultLogger, logger)))
      expect([lines[0], lines.at(-1)]).toEqual([
        `Migrating flows: 0 of ${rows.length} hourly records (0%)`,
        `Migrating flows: ${rows.length} of ${rows.length} hourly records (100%)`
      ])
      yield* expectWhole(context)
    })
  )

  it.scopedLive("is left in its format by a migration that does not commit", () =>
    Effect.gen(function* () {
      const context = yield* former
      const { use } = Context.get(context, Database)
      yield* Effect.flip(
        use("long_write", (session) => Effect.zipRight(applyMigrations(session), Effect.fail("killed")))
      )
      expect(yield* use("read", storedVersion)).toBe(1)
      yield* Effect.zipRight(Effect.provide(migrate, context), expectWhole(context))
    })
  )

  it.scopedLive("is restored from its backup, also into a traffic database", () =>
    Effect.gen(function* () {
      const [whole, main, traffic] = [yield* empty, yield* sqlite, yield* empty]
      yield* Effect.provide(restore(formerBackup()), whole)
      yield* Effect.provide(restore(formerBackup(), { traffic: Context.get(traffic, Database) }), main)
      yield* Effect.forEach([whole, traffic], expectWhole)
    })
  )
}

describe("traffic of format 1 on SQLite", () => migrationTests(sqlite))

// With one connection for reads, a search that needed a second for its histories would never end.
describeWith(anyPostgres, "traffic of format 1 on PostgreSQL", () =>
  migrationTests(Effect.flatMap(usePostgres(), (url) => Layer.build(pgDatabase({ url, poolSize: 1 }))))
)
