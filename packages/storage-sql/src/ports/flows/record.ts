import type { StorageError } from "@firebreak/core"
import { dayOf, merged, type Sightings } from "@firebreak/core/internal"
import type { StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Effect } from "effect"
import type { Session } from "../../database/Database.js"
import { pause } from "../../database/realTime.js"
import { flowKinds } from "../../schema/trafficTables.js"
import { historiesAtOnce, rewriteHistories } from "./histories.js"
import { inLockOrder, kindTuple, pack } from "./packing.js"

const rowsInOneTurn = 1000

/** About 20 tallies. A longer list is filed less often, but makes every report and every scan move more bytes. */
const longestRecent = 700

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
  ${added("connections")}, ${added("bytes_in")}, ${added("bytes_out")}, recent = held.recent || excluded.recent
  returning case when length(recent) > ${longestRecent}
    then source || ' ' || destination || ' ' || proto || ' ' || port || ' ' || variant end as key`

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

const filing = { days: () => [], change: () => {} }

/** Adds buckets to the rows of their kinds, and files the recent tallies of those that have gathered enough. */
export const recordFlows = (
  session: Session,
  orgId: number,
  buckets: ReadonlyArray<StoredFlow>,
  importId: number
): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const { sql, dialect, rows } = session
    const isPostgres = sql.onDialectOrElse({ pg: () => true, orElse: () => false })
    // PostgreSQL is quickest with few round trips, and SQLite with a statement that is short enough to stay prepared.
    const statementRows = isPostgres ? rowsInOneTurn : 125
    for (const [index, additions] of Arr.chunksOf(additionsOf(buckets, importId), statementRows).entries()) {
      if (index > 0 && (index * statementRows) % rowsInOneTurn === 0) yield* pause
      const tuples = additions.map(({ kind, total, oldestDay, recent }) =>
        kindTuple(orgId, kind, total, oldestDay, recent)
      )
      const values = dialect.rows(Object.values(flowKinds.columns), tuples)
      const upsert = sql`insert into ${sql.literal(into)} ${values} ${sql.literal(merging)}`
      const written = yield* rows(
        { key: "nullable_text" },
        isPostgres ? sql`with written as (${upsert}) select key from written where key is not null` : upsert
      )
      const keys = new Set(written.flatMap(({ key }) => key ?? []))
      if (keys.size === 0) continue
      const kinds = additions
        .filter((_, place) => keys.has(tuples[place]?.slice(1, 6).join(" ") ?? ""))
        .map(({ kind }) => kind)
      for (const some of Arr.chunksOf(kinds, historiesAtOnce)) {
        yield* Effect.zipRight(pause, rewriteHistories(session, orgId, some, filing))
      }
    }
  })
