import { Context, type Effect } from "effect"
import type { StorageError } from "../../base/errors.js"

export interface Standby {
  readonly primaryFqdn: string
  readonly replicaFqdn: string
  /** Null when the standby is not connected, or when the database will not say. */
  readonly lagSeconds: number | null
}

export interface DatabaseReading {
  /** The stored format is not the one that this release uses, as when a newer server has migrated it. */
  readonly upgradePending: boolean
  readonly standbys: ReadonlyArray<Standby>
  /** What a database server says of its own machine. */
  readonly machine?: { readonly ipAddress: string | null; readonly uptimeSeconds: number } | undefined
}

export interface WatchedDatabase {
  /** `agent` holds the policy, and `traffic` the flows where they have a database of their own, as a region's do. */
  readonly name: "agent" | "traffic"
  /** The machine that it is on. A database in a file has none but the server's. */
  readonly hostname?: string | undefined
  readonly read: Effect.Effect<DatabaseReading, StorageError>
  /** Those of the machines that it is on. No workload that has one can be quarantined. */
  readonly addresses?: Effect.Effect<ReadonlyArray<string>>
}

/** The port that asks each database about itself. */
export class DatabaseProbe extends Context.Reference<DatabaseProbe>()("firebreak/DatabaseProbe", {
  defaultValue: (): ReadonlyArray<WatchedDatabase> => []
}) {}
