import type { Fragment, Statement } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import type { EndSelection, FlowBucket, FlowSelection, FlowStore, StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Chunk, Effect, Stream } from "effect"
import { createHash } from "node:crypto"
import { clampInteger, type Row, type Value } from "../database/columns.js"
import type { Database, Session } from "../database/Database.js"
import type { LongQuery } from "../database/longQuery.js"
import { pause } from "../database/realTime.js"
import type { Table } from "../database/table.js"
import * as tables from "../schema/trafficTables.js"

type Composer = Pick<Session, "sql" | "dialect">

const statementRows = 1000
const states = 8

const added = (column: string): string => {
  const [sum, most] = [`held.${column} + excluded.${column}`, Number.MAX_SAFE_INTEGER]
  return `${column} = case when ${sum} > ${most} then ${most} else ${sum} end`
}

const outermost = (column: string, beyond: "<" | ">"): string =>
  `${column} = case when excluded.${column} ${beyond} held.${column} then excluded.${column} else held.${column} end`

const into = `firebreak_flows as held (${Object.keys(tables.flows.columns).join(", ")})`
const merging = `on conflict (${tables.flows.key.join(", ")}) do update set
  ${outermost("first_seconds", "<")}, ${outermost("latest", ">")},
  ${added("connections")}, ${added("bytes_in")}, ${added("bytes_out")}`

/** Two writers lock their rows in this one order, so they cannot deadlock. */
const inKeyOrder = (a: ReadonlyArray<Value>, b: ReadonlyArray<Value>): number => {
  for (let index = 1; index < tables.flows.key.length; index++) {
    if (a[index] !== b[index]) return (a[index] ?? 0) < (b[index] ?? 0) ? -1 : 1
  }
  return 0
}

const tuplesOf = (orgId: number, buckets: ReadonlyArray<FlowBucket>): Array<ReadonlyArray<Value>> => {
  const variants = new Map<string, number>()
  const tuples = buckets.map((bucket) => {
    const { hour, span, source, destination, proto, port, decision, traits } = bucket
    const text = decision + traits
    const variant = variants.get(text) ?? createHash("sha256").update(text).digest().readUIntBE(0, 6)
    variants.set(text, variant)
    const { firstSeconds, lastSeconds, state, connections, bytesIn, bytesOut } = bucket
    const latest = lastSeconds * states + state
    // prettier-ignore
    return [orgId, hour, span, source, destination, proto, port, variant, decision, traits,
      firstSeconds, latest, connections, bytesIn, bytesOut]
  })
  return tuples.sort(inKeyOrder)
}

const anyOf = ({ sql }: Composer, terms: ReadonlyArray<Fragment>): Fragment =>
  terms.length === 0 ? sql`false` : sql.or(terms)

const within = ({ sql }: Composer, column: string, ranges: ReadonlyArray<readonly [Value, Value]>): Array<Fragment> =>
  ranges.map(([first, last]) => sql`${sql.literal(column)} between ${first} and ${last}`)

const among = ({ sql }: Composer, column: string, values: ReadonlyArray<string>): Array<Fragment> =>
  values.length === 0 ? [] : [sql`${sql.literal(column)} in ${sql.in(values)}`]

const termsOf = (composer: Composer, column: string, { points, ranges }: EndSelection): Array<Fragment> => [
  ...among(composer, column, points),
  ...(ranges.length === 0 ? [] : [composer.sql.or(within(composer, column, ranges))])
]

/** Conditions on the ends, of which one must hold. They are kept apart, because SQLite uses no index for their `or`. */
const waysIn = (composer: Composer, { sources, destinations, eitherEnd }: FlowSelection): Array<Fragment> => {
  const { sql } = composer
  const [from, to] = [
    sources && termsOf(composer, "source", sources),
    destinations && termsOf(composer, "destination", destinations)
  ]
  if (eitherEnd) return from === null || to === null ? [sql`true`] : [...from, ...to]
  if (from === null || to === null) return from ?? to ?? [sql`true`]
  const [leading, other] = sources?.ranges.length === 0 ? [from, to] : [to, from]
  return leading.map((term) => sql.and([term, anyOf(composer, other)]))
}

const merged = {
  source: "text",
  destination: "text",
  proto: "integer",
  port: "integer",
  decision: "text",
  traits: "text",
  first_seen: "integer",
  last_seen: "integer",
  connections: "integer",
  bytes_in: "integer",
  bytes_out: "integer"
} as const

const selecting = (composer: Composer, selection: FlowSelection): Statement<unknown> => {
  const { sql } = composer
  const { orgId, ports, decisions } = selection
  const [from, to] = [clampInteger(selection.fromSeconds), clampInteger(selection.toSeconds)]
  // A bucket is filed under its last hour, so one that began within the window may lie as far past it as any spans.
  const longest = sql`(select coalesce(max(span), 0) from firebreak_flows where org_id = ${orgId} and span > 0)`
  const bucketsWith = (ends: Fragment): Fragment => sql`
    select * from firebreak_flows
    where org_id = ${orgId} and hour between ${Math.floor(from / 3600)} and ${Math.floor(to / 3600)} + ${longest}
      and latest >= ${clampInteger(from * states)} and first_seconds <= ${to} and ${ends}
      and ${ports === null ? sql`true` : anyOf(composer, within(composer, "port", ports))}
      and ${decisions === null ? sql`true` : anyOf(composer, among(composer, "decision", decisions))}`
  const [way = sql`false`, ...others] = waysIn(composer, selection)
  const buckets = others.reduce((all, other) => sql`${all} union ${bucketsWith(other)}`, bucketsWith(way))
  // The sums are in floating point, which is exact for safe integers and cannot overflow.
  return sql`
    select source, destination, proto, port, decision, traits,
      min(first_seconds) as first_seen, max(latest) as last_seen,
      sum(cast(connections as double precision)) as connections,
      sum(cast(bytes_in as double precision)) as bytes_in, sum(cast(bytes_out as double precision)) as bytes_out
    from (${buckets}) as buckets
    group by port, source, destination, proto, decision, traits
    order by last_seen desc, port, source, destination, proto, decision, traits`
}

const flowOf = (row: Row<typeof merged>): StoredFlow => ({
  source: row.source,
  destination: row.destination,
  proto: row.proto,
  port: row.port,
  decision: row.decision,
  traits: row.traits,
  firstSeconds: row.first_seen,
  lastSeconds: Math.floor(row.last_seen / states),
  state: row.last_seen % states,
  connections: clampInteger(row.connections),
  bytesIn: clampInteger(row.bytes_in),
  bytesOut: clampInteger(row.bytes_out)
})

export const makeFlows = (database: Database["Type"], longQuery: LongQuery): FlowStore["Type"] => {
  /** Deletes in many short transactions, so that other writes get their turn. */
  const deleteBefore = (target: Table, orgId: number, hour: number): Effect.Effect<void, StorageError> => {
    const step = database.use("write", ({ sql, rows }) => {
      const [table, columns] = [sql.literal(target.name), sql.literal(target.key.join(", "))]
      const old = sql`select ${columns} from ${table} where org_id = ${orgId} and hour < ${hour} limit ${statementRows}`
      return rows({ hour: "integer" }, sql`delete from ${table} where (${columns}) in (${old}) returning hour`)
    })
    return Effect.flatMap(step, (deleted) =>
      deleted.length < statementRows ? Effect.void : Effect.zipRight(pause, deleteBefore(target, orgId, hour))
    )
  }

  return {
    record: (orgId, buckets, batch) =>
      database.use("write", ({ sql, dialect, run, rows }) =>
        Effect.gen(function* () {
          if (batch !== null) {
            const claim = sql`
              insert into firebreak_flow_batches values (${orgId}, ${batch.id}, ${batch.hour})
              on conflict do nothing returning hour`
            if ((yield* rows({ hour: "integer" }, claim)).length === 0) return false
          }
          for (const [index, tuples] of Arr.chunksOf(tuplesOf(orgId, buckets), statementRows).entries()) {
            if (index > 0) yield* pause
            const values = dialect.rows(Object.values(tables.flows.columns), tuples)
            yield* run(sql`insert into ${sql.literal(into)} ${values} ${sql.literal(merging)}`)
          }
          return true
        })
      ),

    read: (selection) =>
      Stream.map(
        longQuery(merged, (composer) => selecting(composer, selection)),
        (page) => page.map(flowOf)
      ),

    census: (orgId) =>
      longQuery(
        { hour: "integer", buckets: "integer" },
        ({ sql }) =>
          sql`select hour, count(*) as buckets from firebreak_flows where org_id = ${orgId} group by hour order by hour`
      ).pipe(Stream.flattenIterables, Stream.runCollect, Effect.map(Chunk.toReadonlyArray)),

    prune: (orgId, { bucketHour, batchHour }) =>
      Effect.zipRight(deleteBefore(tables.flows, orgId, bucketHour), deleteBefore(tables.flowBatches, orgId, batchHour))
  }
}
