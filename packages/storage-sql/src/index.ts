export { Database } from "./database/Database.js"
export { sqlStorage } from "./ports/storage.js"
export { formatVersion, migrate } from "./schema/migrate.js"
