import type { StorageError } from "@firebreak/core"
import { DatabaseProbe, type WatchedDatabase } from "@firebreak/core/ports"
import { pgDatabase, pgStandbys } from "@firebreak/storage-pg"
import { Database, formatVersion } from "@firebreak/storage-sql"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Context, Effect, Layer, Record, Redacted, type Scope } from "effect"
import type { Location } from "../database/Location.js"

const hostIn = (url: Redacted.Redacted): string =>
  URL.canParse(Redacted.value(url)) ? new URL(Redacted.value(url)).hostname || "localhost" : "localhost"

const isUpgradePending = (database: Database["Type"]): Effect.Effect<boolean, StorageError> =>
  database.use("query", ({ sql, rows }) =>
    Effect.map(
      rows({ version: "integer" }, sql`select version from firebreak_migrations order by version desc limit 1`),
      ([latest]) => latest?.version !== formatVersion
    )
  )

const watch = (
  name: WatchedDatabase["name"],
  location: Exclude<Location, { readonly type: "memory" }>
): Effect.Effect<WatchedDatabase, StorageError, Scope.Scope> =>
  Effect.gen(function* () {
    const layer =
      location.type === "postgres"
        ? pgDatabase({ url: location.url, poolSize: 1 })
        : sqliteDatabase({ filename: location.filename, create: false })
    const database = Context.get(yield* Layer.build(layer), Database)
    const standbys = location.type === "postgres" ? pgStandbys(database, hostIn(location.url)) : Effect.succeed([])
    return { name, read: Effect.all({ upgradePending: isUpgradePending(database), standbys }) }
  })

/** Asks each database about itself, on a connection that no request can be holding. Build the storage first. */
export const databaseProbe = (
  locations: Readonly<Record<WatchedDatabase["name"], Location | null>>
): Layer.Layer<never, StorageError> =>
  Layer.scoped(
    DatabaseProbe,
    Effect.all(
      Record.toEntries(locations).flatMap(([name, location]) =>
        location === null || location.type === "memory" ? [] : [watch(name, location)]
      )
    )
  )
