// This entry point serves Firebreak's own database packages, and may change in any release.
export { makeDatabase } from "./database/Database.js"
export { type Dialect, type Driver, type Link, type Mode, type Rows, writes } from "./database/Driver.js"
export { failure } from "./database/failure.js"
export { type ReadFile, SqliteReader } from "./database/longQuery.js"
export { storedVersion, tableNames } from "./schema/migrate.js"
