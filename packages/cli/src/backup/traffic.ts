import type { StorageError } from "@firebreak/core"
import { Database } from "@firebreak/storage-sql"
import { Context, Effect, Layer, Redacted, type Scope } from "effect"
import type { Failure } from "../command/Failure.js"
import type { Values } from "../command/Flag.js"
import { databaseFlags, locate, type Location } from "../database/Location.js"
import { openDatabase } from "../database/open.js"
import { trafficFlags } from "../traffic/database.js"

export const backupFlags = { ...databaseFlags, ...trafficFlags }

const textOf = (location: Location): string =>
  location.type === "postgres" ? Redacted.value(location.url) : JSON.stringify(location)

/** The database that holds the flows, unless that is the main one. Flows in memory have nothing to back up. */
export const openTraffic = (
  flags: Values<typeof backupFlags>,
  options: { readonly create: boolean }
): Effect.Effect<Database["Type"] | undefined, StorageError | Failure, Scope.Scope> => {
  const { dataDir, trafficDatabase: database } = flags
  return database === null || database.type === "memory" || textOf(database) === textOf(locate(flags))
    ? Effect.succeed(undefined)
    : Effect.map(Layer.build(openDatabase({ dataDir, database }, options)), Context.get(Database))
}
