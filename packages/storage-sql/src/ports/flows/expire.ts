/**
 * Drops the oldest days of some kinds of flow, without unpacking an hour or sending a history back.
 *
 * A kind's days are in order, so the database cuts the expired ones off the front of their text. The total is summed afresh
 * from the rest. The hours of those days are one range of their table, which the caller deletes for all kinds at once.
 */
import type { StorageError } from "@firebreak/core"
import { dayOf, type FlowKind, merged, type Sightings } from "@firebreak/core/internal"
import { Array as Arr, Effect } from "effect"
import type { Session } from "../../database/Database.js"
import { remove, type Tuple, upsertTuples } from "../../database/table.js"
import { flowDays, flowHours, flowKinds, kindColumns } from "../../schema/trafficTables.js"
import { dayColumns, lookUp } from "./histories.js"
import { inLockOrder, keyOf, kindTuple, packDays, packHours, unpack } from "./packing.js"

/** Each tuple is a kind's key, the number of its days that go, and the length of their text. */
const cutDays = ({ sql, dialect, run }: Session, cuts: ReadonlyArray<Tuple>): Effect.Effect<void, StorageError> => {
  if (cuts.length === 0) return Effect.void
  const rows = dialect.rows([...Object.values(kindColumns), "integer", "integer"], cuts)
  return run(sql`
    with cut (${sql.literal(flowDays.key.join(", "))}, count, length) as (${rows})
    update ${sql.literal(flowDays.name)} as held
    set records = records - cut.count, tallies = substr(tallies, cast(cut.length as integer) + 1)
    from cut where ${sql.literal(flowDays.key.map((each) => `held.${each} = cut.${each}`).join(" and "))}`)
}

/** Does what `FlowHistory.expire` does. */
export const expireKinds = (
  session: Session,
  orgId: number,
  given: ReadonlyArray<FlowKind>,
  hour: number
): Effect.Effect<void, StorageError> =>
  Effect.gen(function* () {
    const kinds = given.toSorted(inLockOrder)
    const keys = kinds.map((kind) => keyOf(orgId, kind))
    const recents = yield* lookUp(session, flowKinds, "recent", keys, session.dialect.forUpdate)
    const filed = yield* lookUp(session, flowDays, "tallies", keys)
    const firstDay = Math.floor(hour / 24)
    const isKept = ({ lastSeconds }: Sightings): boolean => dayOf(lastSeconds) >= firstDay
    const [totals, cuts, gone] = [Arr.empty<Tuple>(), Arr.empty<Tuple>(), Arr.empty<Tuple>()]
    for (const [index, [kind, key]] of Arr.zip(kinds, keys).entries()) {
      if (recents[index] === null) continue
      const [expired, days] = Arr.partition(unpack(filed[index] ?? null), isKept)
      const recent = unpack(recents[index] ?? null).filter(isKept)
      const kept: ReadonlyArray<Sightings> = [...days, ...recent]
      if (kept.every(({ lastSeconds }) => lastSeconds < hour * 3600)) gone.push(key)
      else {
        const oldestDay = dayOf(kept.reduce((least, { lastSeconds }) => Math.min(least, lastSeconds), Infinity))
        totals.push(kindTuple(orgId, kind, kept.reduce(merged), oldestDay, packHours(recent)))
        if (expired.length > 0) cuts.push([...key, expired.length, packDays(expired).length])
      }
    }
    yield* upsertTuples(session, flowKinds, totals)
    yield* cutDays(session, cuts)
    yield* remove(
      session,
      flowHours,
      dayColumns,
      gone.map((key) => [...key, firstDay])
    )
    yield* remove(session, flowDays, kindColumns, gone)
    yield* remove(session, flowKinds, kindColumns, gone)
  })
