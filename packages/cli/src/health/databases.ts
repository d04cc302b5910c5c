import type { StorageError } from "@firebreak/core"
import { DatabaseProbe, type WatchedDatabase } from "@firebreak/core/ports"
import { pgDatabase, pgHosts, pgOwnAddresses, pgStandbys } from "@firebreak/storage-pg"
import { Database, formatVersion } from "@firebreak/storage-sql"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Context, Effect, Layer, Record, Redacted, type Scope } from "effect"
import { lookup } from "node:dns/promises"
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

/** A look-up that fails or is slow must not hold up a quarantine, so its last answer serves in its place. */
const remembering = (find: Effect.Effect<ReadonlyArray<string>, unknown>): Effect.Effect<ReadonlyArray<string>> => {
  let last: ReadonlyArray<string> = []
  return Effect.disconnect(Effect.interruptible(find)).pipe(
    Effect.timeout("1 second"),
    Effect.match({ onFailure: () => last, onSuccess: (found) => (last = found) })
  )
}

const addressesOf = (database: Database["Type"], url: Redacted.Redacted): Effect.Effect<ReadonlyArray<string>> => {
  const named = pgHosts(url).map((host) =>
    Effect.tryPromise(async () => (await lookup(host, { all: true })).map(({ address }) => address))
  )
  const all = Effect.all([...named, pgOwnAddresses(database)].map(remembering), { concurrency: "unbounded" })
  return Effect.map(all, (found) => found.flat())
}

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
    const addresses = location.type === "postgres" ? addressesOf(database, location.url) : Effect.succeed([])
    // This gives each look-up a first answer to remember.
    yield* Effect.forkScoped(Effect.interruptible(addresses))
    return { name, addresses, read: Effect.all({ upgradePending: isUpgradePending(database), standbys }) }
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
