import type { StorageError } from "@firebreak/core"
import { Effect } from "effect"
import type { Database, Session } from "../database/Database.js"
import type { Table } from "../database/table.js"
import * as tables from "../schema/tables.js"
import { flowBatches, flowDays, flowHours, flowKinds } from "../schema/trafficTables.js"

export interface BackedUp {
  readonly table: Table
  /** A SQL condition that picks the rows worth keeping. */
  readonly where?: string
  /** Whether its rows are in the traffic database, where there is one. */
  readonly isTraffic?: boolean
}

export interface TrafficOptions {
  /** The other database that holds the flows, if they are kept apart. The backup is the same either way. */
  readonly traffic?: Database["Type"] | undefined
}

/** Every table is either here or in `leftOut`. A table comes after any table that it refers to. */
export const backedUp: ReadonlyArray<BackedUp> = [
  // Tombstones serve only readers who hold an earlier head, and after a restore those reload.
  { table: tables.records, where: "body is not null" },
  { table: tables.archive },
  { table: tables.events },
  // How far each syslog destination has got, so that it is not sent every event again, the certificate authority,
  // and what each org's flows have lost to its limit.
  // The rest of this table says when something was last heard from, which is stale by the time of a restore.
  {
    table: tables.presence,
    where:
      "(space = 'syslog' and key like '%/position' or space like 'authority%' or space = 'flow_limit') and value is not null"
  },
  { table: flowKinds, isTraffic: true },
  { table: flowDays, isTraffic: true },
  { table: flowHours, isTraffic: true },
  { table: flowBatches, isTraffic: true }
]

/** The tables whose rows a backup does not hold, each with the reason. */
export const leftOut: Readonly<Record<string, string>> = {
  firebreak_migrations: "A restore migrates its target.",
  firebreak_head: "Its counters are in the backup's header.",
  firebreak_commits: "Without the old tokens, a server that holds a head from before the restore reloads.",
  firebreak_leases: "They belong to running servers.",
  firebreak_jobs: "They last a day, and their clients can ask again.",
  firebreak_job_parts: "They go with their jobs."
}

export const countRows = (
  { sql, rows }: Session,
  { table, where = "true" }: BackedUp
): Effect.Effect<number, StorageError> =>
  Effect.map(
    rows({ total: "integer" }, sql.unsafe(`select count(*) as total from ${table.name} where ${where}`)),
    ([row]) => row?.total ?? 0
  )
