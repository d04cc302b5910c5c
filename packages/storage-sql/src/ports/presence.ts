import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { freshRun } from "@firebreak/core/internal"
import type { Presence } from "@firebreak/core/ports"
import { Array as Arr, Effect, Exit, Fiber } from "effect"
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

interface Update {
  readonly space: string
  readonly key: string
  readonly change: (current: string | null) => string | null
  /** The key's former value, or what `change` threw. */
  outcome?: Exit.Exit<string | null, StorageError>
}

const keysAtOnce = 500

/** Unlike a select, this also locks a key that does not exist yet. The keys are in order, as those of `write` are. */
const lock = ({ sql, dialect, rows }: Session, space: string, keys: ReadonlyArray<string>) =>
  rows(
    { key: "text", value: "nullable_text" },
    sql`
      insert into firebreak_presence as present (space, key)
      ${dialect.rows(
        ["text", "text"],
        keys.map((key) => [space, key])
      )}
      on conflict (space, key) do update set value = present.value returning key, value`
  )

const apply = (session: Session, updates: ReadonlyArray<Update>): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    for (const space of [...new Set(updates.map((update) => update.space))].sort()) {
      const own = updates.filter((update) => update.space === space)
      const values = new Map<string, string | null>()
      for (const keys of Arr.chunksOf([...new Set(own.map(({ key }) => key))].sort(), keysAtOnce)) {
        for (const { key, value } of yield* lock(session, space, keys)) values.set(key, value)
      }
      for (const update of own) {
        const former = values.get(update.key) ?? null
        update.outcome = yield* Effect.exit(Effect.sync(() => (values.set(update.key, update.change(former)), former)))
      }
      yield* write(session, space, values)
    }
  })

/** A commit waits for the disk, and a fleet sends hundreds of heartbeats a second. So updates that wait share one. */
const updatingTogether = (database: Database["Type"]): Presence["Type"]["update"] => {
  const waiting = new Set<Update>()
  const commit = Effect.suspend(() => {
    const updates = [...waiting]
    waiting.clear()
    if (updates.length === 0) return Effect.void
    return Effect.catchAllCause(
      database.use("write", (session) => apply(session, updates)),
      (cause) => Effect.sync(() => updates.forEach((update) => (update.outcome = Exit.failCause(cause))))
    )
  })
  // The caller that runs it acts for the others too, so it goes on even if that one leaves. It has a fiber of its own,
  // because a driver's timeouts work only where they can interrupt.
  const started = Effect.forkDaemon(Effect.interruptible(commit))
  const nextCommit = freshRun(Effect.uninterruptible(Effect.flatMap(started, Fiber.join)))
  return (space, key, change) =>
    Effect.suspend(() => {
      const update: Update = { space, key, change }
      waiting.add(update)
      return nextCommit.pipe(
        Effect.flatMap(() => update.outcome ?? Effect.dieMessage("A commit left out an update that was waiting")),
        Effect.ensuring(Effect.sync(() => waiting.delete(update)))
      )
    })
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

  update: updatingTogether(database)
})
