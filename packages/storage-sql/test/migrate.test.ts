import { it } from "@effect/vitest"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Effect } from "effect"
import { describe, expect } from "vitest"
import { temporaryFile } from "../../../test-support/folder.js"
import { Database } from "../src/database/Database.js"
import {
  applyMigrations,
  formatVersion,
  migrate,
  migrations,
  storedVersion,
  tableNames
} from "../src/schema/migrate.js"

const later = (...statements) => [...migrations, { name: "later", statements: () => statements }]

describe("a later migration", () => {
  it.scopedLive("runs alone, all or nothing, and shuts the earlier release out", () =>
    Effect.flatMap(temporaryFile, (filename) =>
      Effect.gen(function* () {
        const { use } = yield* Database
        const apply = (steps) => use("long_write", (session) => applyMigrations(session, steps))
        yield* migrate
        yield* Effect.flip(apply(later("create table later (n integer)", "no such statement")))
        expect(yield* use("read", storedVersion)).toBe(formatVersion)
        expect(yield* use("read", tableNames)).not.toContain("later")
        yield* apply(later("create table later (n integer)"))
        expect(yield* use("read", tableNames)).toContain("later")
        expect((yield* Effect.flip(migrate)).message).toContain("newer release")
      }).pipe(Effect.provide(sqliteDatabase({ filename })))
    )
  )
})
