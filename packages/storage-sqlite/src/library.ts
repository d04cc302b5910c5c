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

/** Every thread must load this file: a second copy of SQLite in the process would drop the first one's file locks. */
export const libraryPath = (): string => {
  try {
    const { version }: { readonly version: string } = require("better-sqlite3/package.json")
    // Release 13 would crash a process that lacks version 10 of Node's API for addons.
    if (version.startsWith("12.") || Number(process.versions["napi"]) >= 10) return require.resolve("better-sqlite3")
  } catch {
    // npm leaves out an optional package that it can neither download nor compile.
  }
  throw new Error(
    "SQLite is not installed. Install Firebreak again under Node 22.14 or newer, or with a C++ compiler and Python at hand. " +
      "Memory and PostgreSQL work without it"
  )
}

export const openHandle = (path: string, readonly: boolean): SqliteHandle =>
  new (require(libraryPath()))(path, { readonly })
