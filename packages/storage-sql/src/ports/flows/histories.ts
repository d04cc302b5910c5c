// Reads and rewrites the history of some kinds of flow. Whoever holds the lock on a kind's row may change its other rows.
import type { Fragment } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { dayOf, FlowHistory, type FlowKind } from "@firebreak/core/internal"
import { Array as Arr, Effect } from "effect"
import type { Session } from "../../database/Database.js"
import { remove, type Table, type Tuple, upsertTuples } from "../../database/table.js"
import { flowDays, flowHours, flowKinds, kindColumns } from "../../schema/trafficTables.js"
import { inLockOrder, keyOf, kindTuple, packDays, packHours, unpack } from "./packing.js"

/** A history of 90 days is some 5 KB, so this many take a few milliseconds. */
export const historiesAtOnce = 200

export const dayColumns = { ...kindColumns, day: "integer" } as const

/** One text column of the row with each key, in the keys' order. A subquery for each makes every planner use the index. */
export const lookUp = (
  { sql, dialect, rows }: Session,
  { name, key }: Table,
  column: string,
  keys: ReadonlyArray<Tuple>,
  lock = ""
): Effect.Effect<Array<string | null>, StorageError> =>
  Effect.gen(function* () {
    const columns = Object.entries(dayColumns).filter(([each]) => key.includes(each))
    const names = sql.literal(columns.map(([each]) => each).join(", "))
    const match = key.map((each) => `held.${each} = wanted.${each}`).join(" and ")
    const found: Fragment = sql.literal(`(select ${column} from ${name} as held where ${match} ${lock})`)
    const values = keys.map((): string | null => null)
    for (const some of Arr.chunksOf(
      Arr.map(keys, (each, place) => [...each, place]),
      1000
    )) {
      const wanted = dialect.rows([...columns.map(([, type]) => type), "integer"], some)
      const query = sql`with wanted (${names}, place) as (${wanted}) select place, ${found} as value from wanted`
      for (const { place, value } of yield* rows({ place: "integer", value: "nullable_text" }, query))
        values[place] = value
    }
    return values
  })

interface Loaded<K extends FlowKind> {
  readonly kind: K
  readonly key: Tuple
  readonly history: FlowHistory
  /** The days whose hours were read from `flowHours`. */
  readonly filedDays: ReadonlyArray<number>
}

/**
 * The histories of those kinds that are stored, with the hours of the days that `daysNeeded` picks. To write, it also locks
 * them, and loads the hours that their recent tallies will join.
 */
export const loadHistories = <K extends FlowKind>(
  session: Session,
  orgId: number,
  kinds: ReadonlyArray<K>,
  purpose: "read" | "write",
  daysNeeded: (history: FlowHistory) => ReadonlyArray<number>
): Effect.Effect<Array<Loaded<K>>, StorageError> =>
  Effect.gen(function* () {
    const keys = kinds.map((kind) => keyOf(orgId, kind))
    const recents = yield* lookUp(
      session,
      flowKinds,
      "recent",
      keys,
      purpose === "write" ? session.dialect.forUpdate : ""
    )
    const days = yield* lookUp(session, flowDays, "tallies", keys)
    const stored = Arr.zip(kinds, keys).flatMap(([kind, key], index) => {
      if (recents[index] === null) return []
      const [history, recent] = [new FlowHistory(unpack(days[index] ?? null)), unpack(recents[index] ?? null)]
      const outline = new FlowHistory([...history.days])
      for (const tally of recent) outline.addToDay(tally)
      const joined = purpose === "write" ? recent.map(({ lastSeconds }) => dayOf(lastSeconds)) : []
      const needed = [...new Set([...daysNeeded(outline), ...joined])].filter((day) => history.hasDay(day))
      return [{ kind, key, history, recent, needed }]
    })
    const wanted = stored.flatMap(({ key, history, needed }) =>
      needed.map((day) => ({ history, day, key: [...key, day] }))
    )
    const hours = yield* lookUp(
      session,
      flowHours,
      "tallies",
      wanted.map(({ key }) => key)
    )
    for (const [index, { history, day }] of wanted.entries()) {
      if (hours[index]) history.hours.set(day, unpack(hours[index]))
    }
    return stored.map(({ kind, key, history, recent }) => {
      const filedDays = [...history.hours.keys()]
      for (const tally of recent) history.add(tally)
      return { kind, key, history, filedDays }
    })
  })

interface Rewrite {
  /** The days whose hours it changes. */
  readonly days: (history: FlowHistory) => ReadonlyArray<number>
  readonly change: (history: FlowHistory) => void
}

/** Changes histories, files their recent tallies, and makes their totals match. A kind with nothing left is deleted. */
export const rewriteHistories = (
  session: Session,
  orgId: number,
  kinds: ReadonlyArray<FlowKind>,
  { days, change }: Rewrite
): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const loaded = yield* loadHistories(session, orgId, kinds.toSorted(inLockOrder), "write", days)
    const [totals, daily, hourly] = [Arr.empty<Tuple>(), Arr.empty<Tuple>(), Arr.empty<Tuple>()]
    const [goneKinds, goneDays] = [Arr.empty<Tuple>(), Arr.empty<Tuple>()]
    for (const { kind, key, history, filedDays } of loaded) {
      change(history)
      for (const day of filedDays) if (!history.hours.has(day)) goneDays.push([...key, day])
      for (const [day, tallies] of history.hours) {
        hourly.push([...key, day, tallies.length, packHours(tallies)])
      }
      const { total } = history
      if (total === undefined) goneKinds.push(key)
      else {
        totals.push(kindTuple(orgId, kind, total, history.oldestDay, ""))
        daily.push([...key, history.days.length, packDays(history.days)])
      }
    }
    yield* upsertTuples(session, flowKinds, totals)
    yield* upsertTuples(session, flowDays, daily)
    yield* upsertTuples(session, flowHours, hourly)
    yield* remove(session, flowHours, dayColumns, goneDays)
    yield* remove(session, flowDays, kindColumns, goneKinds)
    yield* remove(session, flowKinds, kindColumns, goneKinds)
  })
