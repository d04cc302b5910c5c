import { StorageError } from "@firebreak/core"
import type { Head } from "@firebreak/core/ports"
import { Effect } from "effect"
import type { Session } from "../database/Database.js"
import { insert } from "../database/table.js"
import { refuseNewer } from "../schema/migrate.js"
import { commits } from "../schema/tables.js"

/** The one row that orders all writes. */
export interface Tip {
  readonly head: Head
  /** The last position given to an event, which may since have been pruned. */
  readonly eventPosition: number
}

const columns = { revision: "integer", token: "text", event_position: "integer", version: "integer" } as const

// The format is read each time, so that a server stops once a newer release has migrated the database under it.
const select = `select revision, token, event_position, (select max(version) from firebreak_migrations) as version
  from firebreak_head where id = 1`

const tipOf = ({ sql, rows }: Session, suffix: string): Effect.Effect<Tip, StorageError> =>
  Effect.flatMap(rows(columns, sql.unsafe(`${select} ${suffix}`)), ([row]) =>
    row === undefined
      ? new StorageError({ message: "The database is damaged: firebreak_head is empty" })
      : Effect.as(refuseNewer("The database", row.version), {
          head: { revision: row.revision, token: row.token },
          eventPosition: row.event_position
        })
  )

export const readTip = (session: Session): Effect.Effect<Tip, StorageError> => tipOf(session, "")

/** Takes the catalog's write lock, until the session's transaction ends. */
export const lockTip = (session: Session): Effect.Effect<Tip, StorageError> => tipOf(session, session.dialect.forUpdate)

export const advanceTip = (session: Session, { head, eventPosition }: Tip): Effect.Effect<void, StorageError> =>
  Effect.zipRight(
    insert(session, commits, [head]),
    session.run(session.sql`
      update firebreak_head set revision = ${head.revision}, token = ${head.token}, event_position = ${eventPosition}
      where id = 1`)
  )

export const isRemembered = ({ sql, rows }: Session, head: Head): Effect.Effect<boolean, StorageError> =>
  Effect.map(
    rows({ token: "text" }, sql`select token from firebreak_commits where revision = ${head.revision}`),
    ([commit]) => commit?.token === head.token
  )
