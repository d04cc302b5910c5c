import { join } from "node:path"
import { scratchFolder } from "../../../../test-support/folder.js"

export const newSqliteFile = () => join(scratchFolder(), "firebreak.db")

/** The flags of a server that needs nothing but this database. */
export const on = (database: string) => ["--no-tls", "--database", database]
