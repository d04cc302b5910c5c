import { StorageError } from "@firebreak/core"
import { Effect } from "effect"
import { Database, type Session } from "../database/Database.js"
import type { Migration } from "./Migration.js"
import { foundation } from "./migrations/001-foundation.js"
import { enforcement } from "./migrations/002-enforcement.js"
import { flowSummaries } from "./migrations/003-flow-summaries.js"
import { moveHourlyFlows } from "./moveHourlyFlows.js"

/** A migration's version is its place in this list, counted from 1. New ones go at the end. */
export const migrations: ReadonlyArray<Migration> = [foundation, enforcement, flowSummaries]

/** The version of the stored format that this release reads and writes. */
export const formatVersion: number = migrations.length

export const refuseNewer = (subject: string, version: number): Effect.Effect<void, StorageError> =>
  version <= formatVersion
    ? Effect.void
    : new StorageError({
        message: `${subject} is from a newer release of Firebreak: it has format ${version}, and this release reads up to format ${formatVersion}`
      })

export const tableNames = ({ sql, dialect, rows }: Session): Effect.Effect<ReadonlyArray<string>, StorageError> =>
  Effect.map(rows({ name: "text" }, sql.unsafe(dialect.tableNames)), (tables) => tables.map(({ name }) => name))

/** Zero for a database without Firebreak's tables. A database from a newer release is refused. */
export const storedVersion = (session: Session): Effect.Effect<number, StorageError> =>
  Effect.gen(function* () {
    if (!(yield* tableNames(session)).includes("firebreak_migrations")) return 0
    const latest = session.sql`select version from firebreak_migrations order by version desc limit 1`
    const version = (yield* session.rows({ version: "integer" }, latest))[0]?.version ?? 0
    yield* refuseNewer("The database", version)
    return version
  })

export const requireCurrentFormat = (session: Session): Effect.Effect<void, StorageError> =>
  Effect.flatMap(storedVersion(session), (version) => {
    if (version === formatVersion) return Effect.void
    const state = version === 0 ? "has no Firebreak tables" : `has format ${version}, not ${formatVersion}`
    return new StorageError({ message: `The database ${state}: run Firebreak's migrations first` })
  })

/** The session must be a `long_write`, which keeps rivals out until all steps have committed together. */
export const applyMigrations = (session: Session, steps = migrations): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const { sql, dialect, run } = session
    const applied = yield* storedVersion(session)
    if (applied === 0) {
      const columns = `version ${dialect.integerType} primary key, name ${dialect.textType} not null`
      yield* run(sql.unsafe(`create table firebreak_migrations (${columns}) ${dialect.tableOptions}`))
    }
    for (const [index, { name, statements }] of [...steps.entries()].slice(applied)) {
      for (const statement of statements(dialect)) yield* run(sql.unsafe(statement))
      yield* run(sql`insert into firebreak_migrations values (${index + 1}, ${name})`)
    }
    const hasHourlyFlows = steps.includes(flowSummaries) && applied <= steps.indexOf(flowSummaries)
    if (hasHourlyFlows) yield* moveHourlyFlows(session)
  })

/** Brings the database to this release's format, all or nothing. When it is there already, this only reads. */
export const migrate: Effect.Effect<void, StorageError, Database> = Effect.flatMap(Database, (database) =>
  Effect.flatMap(database.use("read", storedVersion), (version) =>
    version === formatVersion ? Effect.void : database.use("long_write", applyMigrations)
  )
)
