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
}

export interface WatchedDatabase {
  /** `agent` holds the policy, and `traffic` the flows where they have a database of their own. */
  readonly name: "agent" | "traffic"
  readonly read: Effect.Effect<DatabaseReading, StorageError>
  /** Those of the machines that it is on. No workload that has one can be quarantined. */
  readonly addresses?: Effect.Effect<ReadonlyArray<string>>
}

/** The port that asks each database about itself. */
export class DatabaseProbe extends Context.Reference<DatabaseProbe>()("firebreak/DatabaseProbe", {
  defaultValue: (): ReadonlyArray<WatchedDatabase> => []
}) {}
