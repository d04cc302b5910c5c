import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import type { EncodedEvent, EventLog, EventSelection } from "@firebreak/core/ports"
import { Effect, Iterable } from "effect"
import { clampInteger } from "../database/columns.js"
import type { Database, Session } from "../database/Database.js"
import { pause } from "../database/realTime.js"
import { insert } from "../database/table.js"
import * as tables from "../schema/tables.js"

/** Pruning deletes this many events in each transaction, so that it never keeps a policy write waiting for long. */
const pruneBatch = 2000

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

const matching = ({ sql }: Session, selection: EventSelection): Fragment => {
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
    fromMillis: bound("timestamp_millis >=", selection.fromMillis, Math.ceil),
    toMillis: bound("timestamp_millis <=", selection.toMillis, Math.floor),
    afterPosition: bound("position >", selection.afterPosition, Math.floor),
    beforePosition: bound("position <", selection.beforePosition, Math.ceil)
  }
  return sql.and(Object.values(conditions).flat())
}

export const makeEventLog = (database: Database["Type"]): EventLog["Type"] => ({
  read: (selection, { order, limit }) =>
    database.use("read", (session) => {
      const direction = session.sql.literal(order === "newest_first" ? "desc" : "asc")
      const page = session.sql`
        select * from firebreak_events where ${matching(session, selection)}
        order by position ${direction} limit ${clampInteger(limit)}`
      return Effect.map(session.rows(tables.events.columns, page), (rows) =>
        rows.map(({ org_id, timestamp_millis, ...event }) => ({
          ...event,
          orgId: org_id,
          timestampMillis: timestamp_millis
        }))
      )
    }),

  count: (selection) =>
    database.use("read", (session) => {
      const count = session.sql`select count(*) as total from firebreak_events where ${matching(session, selection)}`
      return Effect.map(session.rows({ total: "integer" }, count), ([row]) => row?.total ?? 0)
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
