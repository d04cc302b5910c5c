// Flows of formats 1 and 2, from a database or from its backup, are recorded afresh by the code that records any flow.
import type { StorageError } from "@firebreak/core"
import { inRealTime } from "@firebreak/core/internal"
import type { StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Effect, Stream } from "effect"
import type { Row } from "../database/columns.js"
import type { Session } from "../database/Database.js"
import { scan } from "../database/table.js"
import { states } from "../ports/flows/packing.js"
import { recordFlows } from "../ports/flows/record.js"
import { hourlyFlows } from "./trafficTables.js"

const { name, columns, key } = hourlyFlows

/** A kind's hours are recorded together where they fit, so that its rows are written few times. */
const rowsAtOnce = 20_000

const reportMillis = 5000

const flowOfRow = (row: Row<typeof columns>): StoredFlow => ({
  source: row.source,
  destination: row.destination,
  proto: row.proto,
  port: row.port,
  decision: row.decision,
  traits: row.traits,
  firstSeconds: row.first_seconds,
  lastSeconds: Math.floor(row.latest / states),
  state: row.latest % states,
  connections: row.connections,
  bytesIn: row.bytes_in,
  bytesOut: row.bytes_out
})

/** Makes the table for a restore to fill. */
export const createHourlyFlows = ({ sql, dialect, run }: Session): Effect.Effect<void, StorageError> => {
  const typed = Object.entries(columns).map(
    ([column, type]) => `${column} ${type === "integer" ? dialect.integerType : dialect.textType} not null`
  )
  return run(sql.unsafe(`create table ${name} (${typed.join(", ")}) ${dialect.tableOptions}`))
}

/** Moves every row and drops the table, in the session's transaction. It logs how far it has got. */
export const moveHourlyFlows = (session: Session): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const { sql, run, rows } = session
    // On PostgreSQL, a server of the earlier release may still be writing.
    if (sql.onDialectOrElse({ pg: () => true, orElse: () => false })) yield* run(sql.unsafe(`lock table ${name}`))
    const [counted] = yield* rows({ total: "integer" }, sql.unsafe(`select count(*) as total from ${name}`))
    const total = counted?.total ?? 0
    let [moved, reportedMillis] = [0, -Infinity]
    const report = Effect.suspend(() => {
      if (total === 0 || (moved < total && performance.now() - reportedMillis < reportMillis)) return Effect.void
      reportedMillis = performance.now()
      const share = Math.floor((100 * moved) / total)
      return Effect.logInfo(`Migrating flows: ${moved} of ${total} hourly records (${share}%)`)
    })

    yield* report
    // SQLite holds the thread while it makes the index, and a logger may need a moment to write the first line.
    if (total > rowsAtOnce) yield* inRealTime(Effect.sleep(100))
    yield* run(sql.unsafe(`create unique index ${name}_by_kind on ${name} (${key.join(", ")})`))
    const pages = Stream.chunks(Stream.rechunk(Stream.flattenIterables(scan(session, hourlyFlows, "true")), rowsAtOnce))
    yield* Stream.runForEach(pages, (page) =>
      Effect.gen(function* () {
        for (const [org, own] of Object.entries(Arr.groupBy(page, (row) => `${row.org_id}`))) {
          yield* recordFlows(session, Number(org), own.map(flowOfRow), 0)
        }
        moved += page.length
        yield* report
      })
    )
    yield* run(sql.unsafe(`drop table ${name}`))
  })
