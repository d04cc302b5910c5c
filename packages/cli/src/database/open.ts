import { memoryStorage, type StorageError } from "@firebreak/core"
import type { Storage } from "@firebreak/core/ports"
import { pgDatabase } from "@firebreak/storage-pg"
import { type Database, sqlStorage } from "@firebreak/storage-sql"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Effect, Layer } from "effect"
import { existsSync, mkdirSync } from "node:fs"
import { resolve } from "node:path"
import { attempt, Failure } from "../command/Failure.js"
import { type DatabaseFlags, locate } from "./Location.js"

export const makeDataFolder = (dataDir: string): Effect.Effect<void, Failure> =>
  attempt(`make the data folder ${resolve(dataDir)}`, () => void mkdirSync(dataDir, { recursive: true, mode: 0o700 }))

/** The SQL database that the flags name, not migrated. With `create`, a missing SQLite file is made. */
export const openDatabase = (
  flags: DatabaseFlags,
  { create }: { readonly create: boolean }
): Layer.Layer<Database, StorageError | Failure> => {
  const location = locate(flags)
  switch (location.type) {
    case "memory":
      return Layer.fail(new Failure({ message: "This command needs SQLite or PostgreSQL: memory keeps nothing" }))
    case "postgres":
      return pgDatabase({ url: location.url })
    case "sqlite": {
      if (!create && !existsSync(location.filename)) {
        const message = `Cannot open the database ${location.filename}: there is no such file. Give the server's --database or --data-dir`
        return Layer.fail(new Failure({ message }))
      }
      const folder = create && flags.database === null ? makeDataFolder(flags.dataDir) : Effect.void
      return Layer.unwrapEffect(Effect.as(folder, sqliteDatabase({ filename: location.filename, create })))
    }
  }
}

/** The storage that the flags name, created and migrated as needed. */
export const anyStorage = (flags: DatabaseFlags): Layer.Layer<Storage, StorageError | Failure> =>
  locate(flags).type === "memory"
    ? memoryStorage
    : Layer.provide(sqlStorage({ migrate: true }), openDatabase(flags, { create: true }))
