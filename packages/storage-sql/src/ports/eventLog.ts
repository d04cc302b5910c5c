import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import type { EncodedEvent, EventLog, EventSelection, StoredEvent } from "@firebreak/core/ports"
import { Effect, Iterable } from "effect"
import { clampInteger } from "../database/columns.js"
import type { Database, Session } from "../database/Database.js"
import { pause } from "../database/pause.js"
import { insert } from "../database/table.js"
import * as tables from "../schema/tables.js"

/** Pruning deletes this many events in each transaction, so that it never keeps a policy write waiting for long. */
const pruneBatch = 2000

/** A search looks at the rows of this many positions in each statement, since SQLite works on the event loop. */
const windowPositions = 10_000

/** A page ends with the event that brings it to this size, since that of one bulk call can take a megabyte. */
const pageBytes = 500_000

export const appendEvents = (
  session: Session,
  lastPosition: number,
  events: ReadonlyArray<EncodedEvent>
): Effect.Effect<void, StorageError> =>
  insert(
    session,
    tables.events,
    Iterable.map(events, ({ orgId, timestampMillis, ...event }, index) => ({
      ...event,
      org_id: orgId,
      timestamp_millis: timestampMillis,
      position: lastPosition + index + 1
    }))
  )

const matching = ({ sql }: Session, selection: EventSelection, time = "timestamp_millis"): Fragment => {
  const test = (comparison: string, value: string | number | undefined): Array<Fragment> =>
    value === undefined ? [] : [sql`${sql.literal(comparison)} ${value}`]
  const bound = (comparison: string, value: number | undefined, round: (value: number) => number): Array<Fragment> =>
    value === undefined ? [] : test(comparison, clampInteger(round(value)))
  const conditions: Record<keyof EventSelection, Array<Fragment>> = {
    orgId: test("org_id =", selection.orgId),
    id: test("id =", selection.id),
    type: test("type =", selection.type),
    severity: test("severity =", selection.severity),
    status: test("status =", selection.status),
    author: test("author =", selection.author),
    // The two databases name their searches for text differently, and `like` ignores case in one of them.
    containing: selection.containing
      ? [sql.or(selection.containing.map((text) => sql`replace(body, ${text}, '') <> body`))]
      : [],
    fromMillis: bound(`${time} >=`, selection.fromMillis, Math.ceil),
    toMillis: bound(`${time} <=`, selection.toMillis, Math.floor),
    afterPosition: bound("position >", selection.afterPosition, Math.floor),
    beforePosition: bound("position <", selection.beforePosition, Math.ceil)
  }
  return sql.and(Object.values(conditions).flat())
}

/** The unary plus keeps the planner off the index of times, through which each window would cost a whole scan. */
const inWindow = (session: Session, selection: EventSelection, last: number): Fragment => {
  const afterPosition = Math.max(selection.afterPosition ?? 0, last - windowPositions)
  return matching(session, { ...selection, afterPosition, beforePosition: last + 1 }, "+timestamp_millis")
}

const integerOf = (session: Session, value: string, where: Fragment): Effect.Effect<number, StorageError> => {
  const query = session.sql`select coalesce(${session.sql.literal(value)}, 0) as value from firebreak_events where ${where}`
  return Effect.map(session.rows({ value: "integer" }, query), ([row]) => row?.value ?? 0)
}

/** The last position of each window in which a selection's events can lie, newest first. An index alone tells this. */
const windowsOf = (session: Session, selection: EventSelection): Effect.Effect<Array<number>, StorageError> => {
  const {
    type: _type,
    severity: _severity,
    status: _status,
    author: _author,
    containing: _containing,
    ...indexed
  } = selection
  // SQLite finds a lone `min` or `max` without a scan, but not the two together.
  const events = session.sql`firebreak_events where ${matching(session, indexed)}`
  const span = session.sql`
    select coalesce((select min(position) from ${events}), 1) as low,
      coalesce((select max(position) from ${events}), 0) as high`
  return Effect.map(session.rows({ low: "integer", high: "integer" }, span), (rows) =>
    rows.flatMap(({ low, high }) =>
      Array.from({ length: Math.ceil((high - low + 1) / windowPositions) }, (_, n) => high - n * windowPositions)
    )
  )
}

type Page = Parameters<EventLog["Type"]["read"]>[1]

const pageOf = (
  session: Session,
  where: Fragment,
  { order, limit }: Page
): Effect.Effect<Array<StoredEvent>, StorageError> => {
  const inOrder = session.sql.literal(`order by position ${order === "newest_first" ? "desc" : "asc"}`)
  const page = session.sql`
    with found as (
      select position, octet_length(body) as bytes from firebreak_events
      where ${where} ${inOrder} limit ${clampInteger(limit)}
    ), placed as (select position, sum(bytes) over (${inOrder}) - bytes as start from found)
    select * from firebreak_events where position in (select position from placed where start < ${pageBytes}) ${inOrder}`
  return Effect.map(session.rows(tables.events.columns, page), (rows) =>
    rows.map(({ org_id, timestamp_millis, ...event }) => ({
      ...event,
      orgId: org_id,
      timestampMillis: timestamp_millis
    }))
  )
}

/** Most searches end in the newest window. Any other gives the events of the first window that has some. */
const search = (database: Database["Type"], selection: EventSelection, page: Page) =>
  Effect.gen(function* () {
    const { beforePosition = Infinity } = selection
    const newest = yield* database.use("read", (session) =>
      Effect.flatMap(integerOf(session, "max(position)", matching(session, { beforePosition })), (last) =>
        pageOf(session, inWindow(session, selection, last), page)
      )
    )
    if (newest.length > 0 || page.limit === 0) return newest
    for (const last of yield* database.use("read", (session) => windowsOf(session, selection))) {
      yield* pause
      const found = yield* database.use("read", (session) => pageOf(session, inWindow(session, selection, last), page))
      if (found.length > 0) return found
    }
    return []
  })

export const makeEventLog = (database: Database["Type"]): EventLog["Type"] => ({
  read: (selection, page) =>
    page.order === "newest_first" && selection.id === undefined
      ? search(database, selection, page)
      : database.use("read", (session) => pageOf(session, matching(session, selection), page)),

  count: (selection) =>
    Effect.gen(function* () {
      const count = (where: (session: Session) => Fragment): Effect.Effect<number, StorageError> =>
        database.use("read", (session) => integerOf(session, "count(*)", where(session)))
      const { type, severity, status, author, containing } = selection
      if ((type ?? severity ?? status ?? author ?? containing) === undefined)
        return yield* count((session) => matching(session, selection))
      let total = 0
      for (const last of yield* database.use("read", (session) => windowsOf(session, selection))) {
        yield* pause
        total += yield* count((session) => inWindow(session, selection, last))
      }
      return total
    }),

  prune: (orgId, beforeMillis) =>
    Effect.gen(function* () {
      const deleteBatch = database.use("write", ({ sql, rows }) =>
        rows(
          {},
          sql`
            delete from firebreak_events where position in (
              select position from firebreak_events
              where org_id = ${orgId} and timestamp_millis < ${clampInteger(Math.ceil(beforeMillis))}
              order by timestamp_millis limit ${pruneBatch}
            ) returning position`
        )
      )
      let total = 0
      while (true) {
        const { length } = yield* deleteBatch
        total += length
        if (length < pruneBatch) return total
        yield* pause
      }
    })
})
