/**
 * Flows in SQL. A connection that recurs every hour for months is one row to a preview, and one row to write for a report.
 *
 * 1. Each kind of flow has a row in `flowKinds`, with its total. A report adds to that, and appends its bucket to the row's
 *    list of recent tallies (`record.ts`).
 * 2. When the list has grown long, the same transaction files it in the kind's `FlowHistory`, which is one row of `flowDays`
 *    and a row of `flowHours` for each day (`histories.ts`). A kind that is seldom seen never has those.
 * 3. A read scans the totals, and loads a history only where the window cuts through it (`read.ts`).
 * 4. Expiry cuts the oldest days off a history (`expire.ts`), and the undoing of an import rewrites those that it touches.
 *    Both work out the totals afresh.
 */
import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { dayOf, type FlowKind } from "@firebreak/core/internal"
import type { FlowCensus, FlowStore } from "@firebreak/core/ports"
import { Array as Arr, Chunk, Effect, Stream } from "effect"
import type { Columns, Row } from "../../database/columns.js"
import type { Database, Session } from "../../database/Database.js"
import type { LongQuery } from "../../database/longQuery.js"
import { pause } from "../../database/pause.js"
import type { Table } from "../../database/table.js"
import { flowBatches, flowDays, flowHours, flowKinds } from "../../schema/trafficTables.js"
import { expireKinds } from "./expire.js"
import { historiesAtOnce, rewriteHistories } from "./histories.js"
import { flowKindFields, states, withImport } from "./packing.js"
import { readFlows } from "./read.js"
import { recordFlows } from "./record.js"

type Condition = (sql: Session["sql"]) => Fragment

const rowsDeletedAtOnce = 1000
const kindsListedAtOnce = 100_000

export const makeFlows = (database: Database["Type"], longQuery: LongQuery): FlowStore["Type"] => {
  const all = <C extends Columns>(
    columns: C,
    compose: Parameters<LongQuery>[1]
  ): Effect.Effect<ReadonlyArray<Row<C>>, StorageError> =>
    longQuery(columns, compose).pipe(
      Stream.mapConcat(({ rows }) => rows),
      Stream.runCollect,
      Effect.map(Chunk.toReadonlyArray)
    )

  /** Deletes in many short transactions, so that other writes get their turn. */
  const deleteWhere = (target: Table, orgId: number, condition: Condition): Effect.Effect<void, StorageError> => {
    const step = database.use("write", ({ sql, rows }) => {
      const [table, columns] = [sql.literal(target.name), sql.literal(target.key.join(", "))]
      const some = sql`
        select ${columns} from ${table} where org_id = ${orgId} and ${condition(sql)} limit ${rowsDeletedAtOnce}`
      return rows({ org_id: "integer" }, sql`delete from ${table} where (${columns}) in (${some}) returning org_id`)
    })
    return Effect.flatMap(step, (deleted) =>
      deleted.length < rowsDeletedAtOnce ? Effect.void : Effect.zipRight(pause, deleteWhere(target, orgId, condition))
    )
  }

  /** Rewrites in many short transactions too. A kind that has been rewritten must not meet the condition again. */
  const rewriteWhere = (
    orgId: number,
    condition: Condition,
    rewrite: (session: Session, kinds: ReadonlyArray<FlowKind>) => Effect.Effect<void, StorageError>
  ): Effect.Effect<void, StorageError> =>
    Effect.gen(function* () {
      const kinds = yield* all(
        flowKindFields,
        ({ sql }) => sql`
          select ${sql.literal(Object.keys(flowKindFields).join(", "))} from firebreak_flow_kinds as kind
          where org_id = ${orgId} and (${condition(sql)}) limit ${kindsListedAtOnce}`
      )
      for (const some of Arr.chunksOf(kinds, historiesAtOnce)) {
        yield* database.use("write", (session) => rewrite(session, some))
        yield* pause
      }
      if (kinds.length === kindsListedAtOnce) yield* rewriteWhere(orgId, condition, rewrite)
    })

  const census = (orgId: number): Effect.Effect<FlowCensus, StorageError> =>
    Effect.gen(function* () {
      const counts = yield* all(
        { part: "text", period: "integer", oldest: "integer", count: "integer" },
        ({ sql }) => sql`
          select 'kinds' as part, latest / ${sql.literal(`${states * 3600}`)} as period, min(oldest_day) as oldest,
            count(*) as count from firebreak_flow_kinds where org_id = ${orgId} group by 2
          union all select 'days', 0, 0, coalesce(sum(records), 0) from firebreak_flow_days where org_id = ${orgId}
          union all select 'hours', day, 0, sum(records) from firebreak_flow_hours where org_id = ${orgId} group by day
          order by period`
      )
      const { kinds = [], days = [], hours = [] } = Arr.groupBy(counts, ({ part }) => part)
      return {
        oldestDay: kinds.length === 0 ? null : Math.min(...kinds.map(({ oldest }) => oldest)),
        kinds: kinds.map(({ period, count }) => ({ hour: period, count })),
        dailyRecords: days[0]?.count ?? 0,
        hourlyRecords: hours.map(({ period, count }) => ({ day: period, count }))
      }
    })

  return {
    record: (orgId, buckets, batch) =>
      database.use("write", (session) =>
        Effect.gen(function* () {
          const importId = batch?.importId ?? 0
          if (batch !== null) {
            const claim = session.sql`
              insert into firebreak_flow_batches values (${orgId}, ${batch.id}, ${batch.hour}, ${importId})
              on conflict do nothing returning hour`
            if ((yield* session.rows({ hour: "integer" }, claim)).length === 0) return false
          }
          yield* recordFlows(session, orgId, buckets, importId)
          return true
        })
      ),

    read: (selection) => readFlows(longQuery, selection),

    census,

    prune: (orgId, { bucketHour, detailDay, batchHour }) =>
      Effect.gen(function* () {
        const firstDay = Math.floor(bucketHour / 24)
        yield* rewriteWhere(
          orgId,
          (sql) => sql`oldest_day < ${firstDay} or latest < ${bucketHour * 3600 * states}`,
          (session, kinds) => expireKinds(session, orgId, kinds, bucketHour)
        )
        yield* deleteWhere(flowHours, orgId, (sql) => sql`day < ${Math.max(firstDay, detailDay)}`)
        yield* deleteWhere(flowBatches, orgId, (sql) => sql`import_id = 0 and hour < ${batchHour}`)
        yield* deleteWhere(flowBatches, orgId, (sql) => sql`import_id > 0 and hour < ${bucketHour}`)
      }),

    forget: (orgId, importId) =>
      Effect.gen(function* () {
        const pattern = withImport(importId)
        const sameKind = flowKinds.key.map((column) => `days.${column} = kind.${column}`).join(" and ")
        const filed = `(select tallies from ${flowDays.name} as days where ${sameKind})`
        yield* rewriteWhere(
          orgId,
          (sql) => sql`recent like ${pattern} or ${sql.literal(filed)} like ${pattern}`,
          (session, kinds) =>
            rewriteHistories(session, orgId, kinds, {
              days: ({ days }) => days.filter((day) => day.importId === importId).map((day) => dayOf(day.lastSeconds)),
              change: (history) => history.forget(importId)
            })
        )
        yield* deleteWhere(flowBatches, orgId, (sql) => sql`import_id = ${importId}`)
      })
  }
}
