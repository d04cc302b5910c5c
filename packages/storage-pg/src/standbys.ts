import type { StorageError } from "@firebreak/core"
import type { DatabaseReading, Standby } from "@firebreak/core/ports"
import type { Database } from "@firebreak/storage-sql"
import { Effect } from "effect"

// PostgreSQL leaves `replay_lag` null once a standby has caught up and nothing is written, and hides `replay_lsn` from a
// role that lacks pg_monitor. A standby that has gone is known only by the slot that it left behind.
const query = `
  select coalesce(client_hostname, host(client_addr), application_name) as name,
    case when replay_lsn is not null then coalesce(floor(extract(epoch from replay_lag)), 0)::text end as lag
  from pg_stat_replication
  where state is distinct from 'backup'
    and pid not in (select active_pid from pg_replication_slots where slot_type = 'logical' and active)
  union all
  select slot_name::text, null from pg_replication_slots where slot_type = 'physical' and not active
  order by name`

/** The streaming standbys of a PostgreSQL database, as its primary sees them. `primaryFqdn` names that primary. */
export const pgStandbys = (
  database: Database["Type"],
  primaryFqdn: string
): Effect.Effect<ReadonlyArray<Standby>, StorageError> =>
  database
    .use("query", ({ sql, rows }) => rows({ name: "text", lag: "nullable_text" }, sql.unsafe(query)))
    .pipe(
      Effect.map((found) =>
        found.map(({ name, lag }) => ({
          primaryFqdn,
          replicaFqdn: name,
          lagSeconds: lag === null ? null : Number(lag)
        }))
      )
    )

const machineQuery = `
  select host(inet_server_addr()) as address, floor(extract(epoch from now() - pg_postmaster_start_time()))::bigint as uptime`

/** What PostgreSQL says of the machine that it runs on. The uptime is its own. */
export const pgMachine = (database: Database["Type"]): Effect.Effect<DatabaseReading["machine"], StorageError> =>
  database
    .use("query", ({ sql, rows }) => rows({ address: "nullable_text", uptime: "integer" }, sql.unsafe(machineQuery)))
    .pipe(Effect.map(([row]) => row && { ipAddress: row.address, uptimeSeconds: row.uptime }))
