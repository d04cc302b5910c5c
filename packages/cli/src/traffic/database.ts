import type { StorageError } from "@firebreak/core"
import { FlowStore, type Storage } from "@firebreak/core/ports"
import { Context, Layer } from "effect"
import type { Failure } from "../command/Failure.js"
import type { Values } from "../command/Flag.js"
import { type DatabaseFlags, databaseFlags } from "../database/Location.js"
import { anyStorage } from "../database/open.js"

export const trafficFlags = {
  trafficDatabase: {
    ...databaseFlags.database,
    help: "A database for flows alone, given as for --database (default: the main one)"
  }
}

/** The server's storage. Flows in a database of their own take no lock that a change of policy waits for. */
export const storageWithTraffic = (
  flags: DatabaseFlags & Values<typeof trafficFlags>
): Layer.Layer<Storage, StorageError | Failure> => {
  const { dataDir, trafficDatabase: database } = flags
  if (database === null) return anyStorage(flags)
  return Layer.flatMap(anyStorage(flags), (main) =>
    Layer.map(Layer.fresh(anyStorage({ dataDir, database })), (traffic) =>
      Context.add(main, FlowStore, Context.get(traffic, FlowStore))
    )
  )
}
