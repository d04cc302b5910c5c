import { Option, Redacted } from "effect"
import { join, resolve } from "node:path"
import { optional, type Syntax, text, type Values, withDefault } from "../command/Flag.js"

/** Where the data is kept. */
export type Location =
  | { readonly type: "sqlite"; readonly filename: string }
  | { readonly type: "postgres"; readonly url: Redacted.Redacted }
  | { readonly type: "memory" }

const location: Syntax<Location> = {
  placeholder: "DATABASE",
  expected: "the path of a SQLite file, a postgres:// URL or the word memory",
  parse: (value) => {
    if (value === "memory") return Option.some({ type: "memory" })
    if (/^postgres(ql)?:/.test(value)) return Option.some({ type: "postgres", url: Redacted.make(value) })
    // Another database's URL, or a connection string, would otherwise become the name of a new file.
    const isFile = value !== "" && value !== ":memory:" && !/:\/\/|\b(host|dbname|password)=/.test(value)
    return isFile ? Option.some({ type: "sqlite", filename: resolve(value) }) : Option.none()
  }
}

/** The flags by which every command finds the database. */
export const databaseFlags = {
  dataDir: withDefault(text("FOLDER"), ".firebreak", "The folder for the default database, certificate and secret key"),
  database: optional(location, "A SQLite file, a postgres:// URL, or memory (default: SQLite in the data folder)")
}

export type DatabaseFlags = Values<typeof databaseFlags>

export const locate = ({ database, dataDir }: DatabaseFlags): Location =>
  database ?? { type: "sqlite", filename: resolve(join(dataDir, "firebreak.db")) }

/** The file that clients are given to trust. */
export const trustFileIn = (dataDir: string): string => resolve(dataDir, "certificate.pem")

/** Names a database without its credentials. */
export const describe = (location: Location): string => {
  switch (location.type) {
    case "sqlite":
      return `SQLite, in ${location.filename}`
    case "postgres":
      return `PostgreSQL, at ${Redacted.value(location.url)
        .replace(/\?.*/s, "")
        .replace(/^.*(@|:\/\/)/s, "")}`
    case "memory":
      return "memory, which is lost when the server stops"
  }
}
