// `sqliteStorage` is all that an engine needs. The two databases are for backups, and for a host's own client.
export { sqliteDatabase, type SqliteOptions, sqliteStorage } from "./file.js"
export { sqliteDatabaseFromClient } from "./hostClient.js"
