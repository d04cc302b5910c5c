export { pgDatabase, pgDatabaseFromClient, type PgOptions, pgStorage, type PgTimeout } from "./database.js"
export { pgStandbys } from "./standbys.js"
