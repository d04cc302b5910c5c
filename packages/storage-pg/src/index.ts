// `pgStorage` is all that an engine needs. The two databases are for backups, and for a host's own client.
export { pgDatabase, pgDatabaseFromClient, type PgOptions, pgStorage, type PgTimeout } from "./database.js"

// The lag of replication, for a `DatabaseProbe`.
export { pgStandbys } from "./standbys.js"
