// SQLite is an optional dependency, which is loaded only when a file is opened. Release 13 of better-sqlite3 comes compiled,
// but needs Node 22. On Node 20 npm takes 12.9, the last one that can download a build for that.
import type { Rows } from "@firebreak/storage-sql/driver"
import { createRequire } from "node:module"

export interface SqliteStatement {
  /** Whether it gives rows. */
  readonly reader: boolean
  all(parameters: ReadonlyArray<unknown>): Rows
  run(parameters: ReadonlyArray<unknown>): unknown
}

export interface SqliteHandle {
  prepare(text: string): SqliteStatement
  close(): void
}

const require = createRequire(import.meta.url)

const findLibrary = (): string => {
  try {
    const { version }: { readonly version: string } = require("better-sqlite3/package.json")
    // Release 13 would crash a process that lacks version 10 of Node's API for addons.
    if (version.startsWith("12.") || Number(process.versions["napi"]) >= 10) {
      new (require("better-sqlite3"))(":memory:").close()
      return require.resolve("better-sqlite3")
    }
  } catch {
    // npm leaves out an optional package that it can neither download nor compile, and may not have run its script.
  }
  throw new Error(
    "SQLite is not installed for this Node. Install Firebreak again under Node 22.14 or newer, or on Node 20 with " +
      "install scripts allowed and either GitHub or a C++ compiler at hand. Memory and PostgreSQL work without it"
  )
}

let found: string | undefined

/** Every thread must load this file: a second copy of SQLite in the process would drop the first one's file locks. */
export const libraryPath = (): string => (found ??= findLibrary())

export const openHandle = (path: string, readonly: boolean): SqliteHandle =>
  new (require(libraryPath()))(path, { readonly })
