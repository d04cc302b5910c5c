import { mkdtempSync, rmSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { EngineOptions } from "@firebreak/core"
import { pgStorage } from "@firebreak/storage-pg"
import { sqliteStorage } from "@firebreak/storage-sqlite"
import { postgresBinaries, PostgresServer } from "../test-support/PostgresServer.js"
import type { Figure } from "./measure.js"

export type Tuple = ReadonlyArray<string | number>

/** An empty database, both as Firebreak's storage and through its bare driver. */
export interface Bare {
  readonly storage: NonNullable<EngineOptions["storage"]>
  readonly types: readonly [text: string, integer: string]
  readonly query: (sql: string) => Promise<ReadonlyArray<unknown>>
  /** Runs `insert <rows> conflict` in one transaction, in the quickest way that the driver has. */
  readonly upsert: (insert: string, rows: ReadonlyArray<Tuple>, conflict: string) => Promise<unknown>
  readonly close: () => Promise<void>
}

// Neither driver ships types.
export interface Sqlite {
  prepare(sql: string): { readonly reader: boolean; all(): Array<unknown>; run(values?: Tuple): unknown }
  transaction(body: () => void): () => void
  close(): void
}

interface PgClient {
  connect(): Promise<void>
  query(sql: string, values?: ReadonlyArray<unknown>): Promise<{ readonly rows: Array<unknown> }>
  end(): Promise<void>
}

const require = createRequire(import.meta.url)

const sqlite = async (): Promise<Bare> => {
  const folder = mkdtempSync(join(tmpdir(), "firebreak-bench-"))
  const filename = join(folder, "bench.db")
  const database: Sqlite = new (require("better-sqlite3"))(filename)
  return {
    storage: sqliteStorage({ filename }),
    types: ["text", "integer"],
    query: async (sql) => {
      const statement = database.prepare(sql)
      return statement.reader ? statement.all() : [statement.run()]
    },
    upsert: async (insert, rows, conflict) => {
      database.prepare("pragma synchronous = full").run()
      const statement = database.prepare(`${insert} values (${rows[0]?.map(() => "?").join()}) ${conflict}`)
      database.transaction(() => rows.forEach((row) => statement.run(row)))()
    },
    close: async () => {
      database.close()
      rmSync(folder, { recursive: true })
    }
  }
}

const postgres = async (): Promise<Bare> => {
  const server = await PostgresServer.create()
  const client: PgClient = new (require("pg").Client)(server.url)
  await client.connect()
  // The throwaway server's own limit is 64 MB, at which it would do little but write checkpoints.
  for (const sql of ["alter system set max_wal_size = '1GB'", "select pg_reload_conf()"]) await client.query(sql)
  return {
    storage: pgStorage({ url: server.url }),
    types: ['text collate "C"', "bigint"],
    query: async (sql) => (await client.query(sql)).rows,
    upsert: (insert, rows, conflict) => {
      const first = rows[0] ?? []
      const arrays = first.map((value, index) => `$${index + 1}::${typeof value === "number" ? "bigint" : "text"}[]`)
      const columns = first.map((_, index) => rows.map((row) => row[index]))
      return client.query(`${insert} select * from unnest(${arrays.join()}) ${conflict}`, columns)
    },
    close: async () => {
      await client.end()
      await server.destroy()
    }
  }
}

/** PostgreSQL is left out where it is not installed. */
export const databases: Readonly<Record<string, () => Promise<Bare>>> = {
  SQLite: sqlite,
  ...(postgresBinaries !== undefined && { PostgreSQL: postgres })
}

/** Takes the same figures on an empty database of each kind, or of those whose names hold `only`. */
export const onEachDatabase = async (
  only: string | undefined,
  measure: (bare: Bare, open: () => Promise<Bare>) => Promise<ReadonlyArray<Figure>>
): Promise<Array<Figure>> => {
  const figures: Array<Figure> = []
  for (const [database, open] of Object.entries(databases).filter(([name]) => name.includes(only ?? ""))) {
    const bare = await open()
    const measured = await measure(bare, open).finally(bare.close)
    figures.push(...measured.map((figure) => ({ ...figure, name: `${database}: ${figure.name}` })))
  }
  return figures
}
