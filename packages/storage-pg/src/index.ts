// `pgStorage` is all that an engine needs. The two databases are for backups, and for a host's own client.
export { pgDatabase, pgDatabaseFromClient, type PgOptions, pgStorage, type PgTimeout } from "./database.js"

// Where the database is, and the lag of its replication, for a `DatabaseProbe`.
export { pgHosts, pgOwnAddresses } from "./hosts.js"
export { pgMachine, pgStandbys } from "./standbys.js"

// For the regions of a supercluster.
export { pgPromote, pgRecovery } from "./recovery.js"
