import type { Statement } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { dayOf, type FlowKind, merged, type Sightings } from "@firebreak/core/internal"
import type { StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Effect } from "effect"
import type { Session } from "../../database/Database.js"
import { pause } from "../../database/pause.js"
import { flowKinds } from "../../schema/trafficTables.js"
import { historiesAtOnce, rewriteHistories } from "./histories.js"
import { flowKindFields, inLockOrder, kindTuple, pack } from "./packing.js"

const rowsInOneTurn = 1000

/**
 * About 20 tallies. A longer list is filed less often, but makes every report and every scan move more bytes. The index
 * `firebreak_flow_kinds_due` has the same condition.
 */
const isDue = "length(recent) > 700"

const added = (column: string): string => {
  const [sum, most] = [`held.${column} + excluded.${column}`, Number.MAX_SAFE_INTEGER]
  return `${column} = case when ${sum} > ${most} then ${most} else ${sum} end`
}

const outermost = (column: string, beyond: "<" | ">"): string =>
  `${column} = case when excluded.${column} ${beyond} held.${column} then excluded.${column} else held.${column} end`

const into = `${flowKinds.name} as held (${Object.keys(flowKinds.columns).join(", ")})`
const merging = `on conflict (${flowKinds.key.join(", ")}) do update set
  ${outermost("first_seconds", "<")}, ${outermost("latest", ">")},
  ${outermost("oldest_day", "<")}, ${outermost("last_day", ">")},
  ${added("connections")}, ${added("bytes_in")}, ${added("bytes_out")}, recent = held.recent || excluded.recent`

interface Addition {
  readonly kind: StoredFlow
  total: Sightings
  oldestDay: number
  recent: string
}

/** One for each kind, since a statement can change a row only once. */
const additionsOf = (buckets: ReadonlyArray<StoredFlow>, importId: number): Array<Addition> => {
  const additions: Array<Addition> = []
  for (const bucket of buckets.toSorted(inLockOrder)) {
    const [last, day, recent] = [additions.at(-1), dayOf(bucket.lastSeconds), pack(bucket, importId)]
    if (last === undefined || inLockOrder(last.kind, bucket) !== 0) {
      additions.push({ kind: bucket, total: bucket, oldestDay: day, recent })
    } else {
      last.total = merged(last.total, bucket)
      last.oldestDay = Math.min(last.oldestDay, day)
      last.recent += recent
    }
  }
  return additions
}

/** Adds to the rows of kinds, and gives those that are then due to be filed. */
type Add = (
  session: Session,
  orgId: number,
  additions: ReadonlyArray<Addition>
) => Effect.Effect<ReadonlyArray<FlowKind>, StorageError>

const upsertOf = ({ sql, dialect }: Session, orgId: number, additions: ReadonlyArray<Addition>): Statement<unknown> => {
  const tuples = additions.map(({ kind, total, oldestDay, recent }) => kindTuple(orgId, kind, total, oldestDay, recent))
  return sql`insert into ${sql.literal(into)} ${dialect.rows(Object.values(flowKinds.columns), tuples)} ${sql.literal(merging)}`
}

const kindNames = Object.keys(flowKindFields).join(", ")

/** PostgreSQL is quickest with few round trips, and an index on `recent` would have each report write to all indexes. */
const addReturning: Add = (session, orgId, additions) => {
  const { sql, rows } = session
  const [names, due] = [sql.literal(kindNames), sql.literal(isDue)]
  return rows(
    flowKindFields,
    sql`with written as (${upsertOf(session, orgId, additions)} returning ${names}, ${due} as is_due)
      select ${names} from written where is_due`
  )
}

/** SQLite is quickest with statements that are short enough to stay prepared, and `returning` would add a quarter. */
const addThenList: Add = (session, orgId, additions) =>
  Effect.gen(function* () {
    const { sql, run, rows } = session
    for (const some of Arr.chunksOf(additions, 125)) yield* run(upsertOf(session, orgId, some))
    return yield* rows(
      flowKindFields,
      sql`select ${sql.literal(kindNames)} from firebreak_flow_kinds indexed by firebreak_flow_kinds_due
        where org_id = ${orgId} and ${sql.literal(isDue)}`
    )
  })

const filing = { days: () => [], change: () => {} }

/** Adds buckets to the rows of their kinds, and files the recent tallies of those that have gathered enough. */
export const recordFlows = (
  session: Session,
  orgId: number,
  buckets: ReadonlyArray<StoredFlow>,
  importId: number
): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const add = session.dialect.updatesInPlace ? addThenList : addReturning
    for (const [index, additions] of Arr.chunksOf(additionsOf(buckets, importId), rowsInOneTurn).entries()) {
      if (index > 0) yield* pause
      for (const due of Arr.chunksOf(yield* add(session, orgId, additions), historiesAtOnce)) {
        yield* Effect.zipRight(pause, rewriteHistories(session, orgId, due, filing))
      }
    }
  })
