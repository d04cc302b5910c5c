export { sqliteDatabase, type SqliteOptions, sqliteStorage } from "./file.js"
export { sqliteDatabaseFromClient } from "./hostClient.js"
