import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import type { Presence } from "@firebreak/core/ports"
import { Effect } from "effect"
import type { Database, Session } from "../database/Database.js"
import { amongTexts, upsert } from "../database/table.js"
import * as tables from "../schema/tables.js"

const write = (
  session: Session,
  space: string,
  entries: ReadonlyMap<string, string | null>
): Effect.Effect<void, StorageError> => {
  // Every key is locked by the upsert, removed ones too, and in one order, so two writers cannot deadlock.
  const rows = [...entries.keys()].sort().map((key) => ({ space, key, value: entries.get(key) ?? null }))
  const removed = rows.filter(({ value }) => value === null).map(({ key }) => key)
  return Effect.zipRight(
    upsert(session, tables.presence, rows),
    amongTexts(session, removed, (keys) =>
      session.run(session.sql`delete from firebreak_presence where space = ${space} and key in ${keys}`)
    )
  )
}

export const makePresence = (database: Database["Type"]): Presence["Type"] => ({
  read: (space, keys) =>
    database.use(keys?.length === 1 ? "query" : "read", (session) => {
      const { sql, rows } = session
      const values = new Map<string, string>()
      const collect = (condition: Fragment): Effect.Effect<void, StorageError> =>
        Effect.map(
          rows(
            { key: "text", value: "text" },
            sql`select key, value from firebreak_presence where space = ${space} ${condition}`
          ),
          (found) => found.forEach(({ key, value }) => values.set(key, value))
        )
      return Effect.as(
        keys === undefined ? collect(sql``) : amongTexts(session, keys, (list) => collect(sql`and key in ${list}`)),
        values
      )
    }),

  write: (space, entries) =>
    entries.size === 0 ? Effect.void : database.use("write", (session) => write(session, space, entries)),

  update: (space, key, change) =>
    database.use("write", (session) =>
      Effect.gen(function* () {
        // Unlike a select, this also locks a key that does not exist yet.
        const lock = session.sql`
          insert into firebreak_presence as present (space, key) values (${space}, ${key})
          on conflict (space, key) do update set value = present.value returning value`
        const former = (yield* session.rows({ value: "nullable_text" }, lock))[0]?.value ?? null
        yield* write(session, space, new Map([[key, change(former)]]))
        return former
      })
    )
})
