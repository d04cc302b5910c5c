// Storage on a `Database`, which the SQLite and PostgreSQL packages provide. Only its tag is public, not its members.
export { Database } from "./database/Database.js"
export { sqlStorage } from "./ports/storage.js"
export { formatVersion, migrate } from "./schema/migrate.js"

// Backups, in one format for both databases.
export { backup } from "./backup/backup.js"
export type { Progress, ProgressOptions } from "./backup/format.js"
export { restore } from "./backup/restore.js"
