import type { StorageError } from "@firebreak/core"
import { DatabaseProbe, type WatchedDatabase } from "@firebreak/core/ports"
import { pgDatabase, pgHosts, pgMachine, pgOwnAddresses, pgStandbys } from "@firebreak/storage-pg"
import { Database, formatVersion } from "@firebreak/storage-sql"
import { sqliteDatabase } from "@firebreak/storage-sqlite"
import { Context, Effect, Layer, Record, type Redacted, type Scope } from "effect"
import { lookup } from "node:dns/promises"
import type { Location } from "../database/Location.js"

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
  location: Exclude<Location, { readonly type: "memory" }>,
  isRegional: boolean
): Effect.Effect<WatchedDatabase, StorageError, Scope.Scope> =>
  Effect.gen(function* () {
    const layer =
      location.type === "postgres"
        ? pgDatabase({ url: location.url, poolSize: 1, readsStandby: () => isRegional })
        : sqliteDatabase({ filename: location.filename, create: false })
    const database = Context.get(yield* Layer.build(layer), Database)
    const upgradePending = isUpgradePending(database)
    if (location.type === "sqlite") return { name, read: Effect.all({ upgradePending, standbys: Effect.succeed([]) }) }
    const [hostname = "localhost"] = pgHosts(location.url)
    const addresses = addressesOf(database, location.url)
    // This gives each look-up a first answer to remember.
    yield* Effect.forkScoped(Effect.interruptible(addresses))
    const read = Effect.all({ upgradePending, standbys: pgStandbys(database, hostname), machine: pgMachine(database) })
    return { name, hostname, addresses, read }
  })

/** Asks each database about itself, on a connection that no request can be holding. Build the storage first. */
export const databaseProbe = (
  locations: Readonly<Record<WatchedDatabase["name"], Location | null>>,
  isRegional: boolean
): Layer.Layer<never, StorageError> =>
  Layer.scoped(
    DatabaseProbe,
    Effect.all(
      Record.toEntries(locations).flatMap(([name, location]) =>
        location === null || location.type === "memory" ? [] : [watch(name, location, isRegional)]
      )
    )
  )
