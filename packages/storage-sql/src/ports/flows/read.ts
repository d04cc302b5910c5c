import type { Fragment, Statement } from "@effect/sql/Statement"
import type { StorageError } from "@firebreak/core"
import { dayOf, ensure, isWithin, newestFirst } from "@firebreak/core/internal"
import type { EndSelection, FlowSelection, StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Effect, Stream } from "effect"
import { clampInteger, type Value } from "../../database/columns.js"
import type { Session } from "../../database/Database.js"
import type { Beside, LongQuery } from "../../database/longQuery.js"
import { pause } from "../../database/pause.js"
import { historiesAtOnce, loadHistories } from "./histories.js"
import { flowOfText, flowText, flowWithDaysOfText, states, talliesText } from "./packing.js"

type Composer = Pick<Session, "sql" | "dialect">
type End = readonly [column: string, selection: EndSelection]
type Pages = Stream.Stream<ReadonlyArray<StoredFlow>, StorageError>

const pageRows = 1000

const anyOf = ({ sql }: Composer, terms: ReadonlyArray<Fragment>): Fragment =>
  terms.length === 0 ? sql`false` : sql.or(terms)

const within = ({ sql }: Composer, column: string, ranges: ReadonlyArray<readonly [Value, Value]>): Array<Fragment> =>
  ranges.map(([first, last]) => sql`${sql.literal(column)} between ${first} and ${last}`)

const among = ({ sql }: Composer, column: string, values: ReadonlyArray<string>): Array<Fragment> =>
  values.length === 0 ? [] : [sql`${sql.literal(column)} in ${sql.in(values)}`]

/** Each way in repeats the other end's list, and SQLite binds at most 32,766 values. */
const rangesTakenSingly = 3

/**
 * The days on which kinds were last seen, from the given one on, each found in one step down the index. With this list SQLite
 * goes straight to a port within each day, and with a range it would read the whole index.
 */
const lastDaysSince = ({ sql }: Composer, orgId: number, firstDay: number): Fragment => {
  const latest = sql`
    select max(last_day) from firebreak_flow_kinds where org_id = ${orgId} and proto >= 0 and last_day >= ${firstDay}`
  return sql`
    with recursive days (day) as (${latest} union all select (${latest} and last_day < day) from days where day is not null)
    select day from days`
}

/**
 * Conditions of which one must hold, each for one index. They are kept apart, because SQLite uses no index for their `or`.
 * The index of days serves only where no end's does, since SQLite would prefer it.
 */
const waysIn = (
  composer: Composer,
  { orgId, sources, destinations, eitherEnd, ports, fromSeconds }: FlowSelection
): Array<Fragment> => {
  const { sql } = composer
  const firstDay = dayOf(clampInteger(fromSeconds))
  const byDay = sql`last_day >= ${firstDay}`
  const byEnd = ([column, { points, ranges }]: End): Array<Fragment> => {
    const each = within(composer, column, ranges)
    return [
      ...among(composer, column, points),
      ...(each.length > rangesTakenSingly ? [sql.and([byDay, sql.or(each)])] : each)
    ]
  }
  const [from, to] = [
    sources && (["source", sources] as const),
    destinations && (["destination", destinations] as const)
  ]
  if (from === null || to === null) {
    const only = from ?? to
    if (only !== null && !eitherEnd) return byEnd(only)
    const listsDays = ports !== null && sql.onDialectOrElse({ sqlite: () => true, orElse: () => false })
    return [listsDays ? sql`last_day in (${lastDaysSince(composer, orgId, firstDay)})` : byDay]
  }
  if (eitherEnd) return [...byEnd(from), ...byEnd(to)]
  const [leading, [column, { points, ranges }]] = from[1].ranges.length === 0 ? [from, to] : [to, from]
  const other = anyOf(composer, [...among(composer, column, points), ...within(composer, column, ranges)])
  return byEnd(leading).map((way) => sql.and([way, other]))
}

/** The totals of the selected kinds whose time overlaps the window. */
const selecting = (composer: Composer, selection: FlowSelection): Statement<unknown> => {
  const { sql } = composer
  const { orgId, ports, decisions, withDays } = selection
  const [from, to] = [clampInteger(selection.fromSeconds), clampInteger(selection.toSeconds)]
  // The indexes hold only the rows that meet the condition on `proto`, which all do.
  const kindsWith = (ends: Fragment): Fragment => sql`
    select source, destination, proto, port, decision, traits, first_seconds, latest, connections, bytes_in, bytes_out,
      last_day ${sql.literal(withDays ? ", org_id, variant, recent" : "")}
    from firebreak_flow_kinds
    where org_id = ${orgId} and proto >= 0
      and latest >= ${clampInteger(from * states)} and first_seconds <= ${to} and ${ends}
      and ${ports === null ? sql`true` : anyOf(composer, within(composer, "port", ports))}
      and ${decisions === null ? sql`true` : anyOf(composer, among(composer, "decision", decisions))}`
  const [way = sql`false`, ...others] = waysIn(composer, selection)
  const kinds = others.reduce((all, other) => sql`${all} union ${kindsWith(other)}`, kindsWith(way))
  // With the day first, a database can sort one day at a time, and a search with a limit can stop early. But SQLite would
  // give up an end's index for that.
  const day = selection.sources === null && selection.destinations === null ? "last_day desc," : ""
  const order = sql.literal(
    selection.inAnyOrder ? "" : `order by ${day} latest desc, port, source, destination, proto, decision, traits`
  )
  // Sorting in the subquery has PostgreSQL make each text as it is fetched, and not all of them before the first.
  const text = withDays ? `concat(${talliesText}, ' ', ${flowText})` : flowText
  return sql`select ${sql.literal(text)} as flow from (${kinds} ${order}) as kinds ${order}`
}

/** A page in two parts: the flows that were seen again after the window, and those that were not. */
type Narrowed = readonly [outlasting: ReadonlyArray<StoredFlow>, ended: ReadonlyArray<StoredFlow>]

/** Replaces each total that reaches beyond the window by what its history has within it. */
const narrowed = (
  beside: Beside,
  selection: FlowSelection,
  page: ReadonlyArray<StoredFlow>
): Effect.Effect<Narrowed, StorageError> =>
  Effect.gen(function* () {
    const partial = page.filter((total) => !isWithin(total, selection))
    if (partial.length === 0) return [[], page]
    const parts = new Map<StoredFlow, StoredFlow | undefined>(partial.map((total) => [total, undefined]))
    for (const kinds of Arr.chunksOf(partial, historiesAtOnce)) {
      const loaded = yield* beside((session) =>
        loadHistories(session, selection.orgId, kinds, "read", (history) => history.daysCutBy(selection))
      )
      for (const { kind, history } of loaded) parts.set(kind, history.flow(kind, selection))
      yield* pause
    }
    const [outlasting, ended] = [Arr.empty<StoredFlow>(), Arr.empty<StoredFlow>()]
    for (const total of page) {
      const flow = parts.has(total) ? parts.get(total) : total
      if (flow !== undefined) (total.lastSeconds > selection.toSeconds ? outlasting : ended).push(flow)
    }
    return [outlasting, ended]
  })

/** Sorts one second's flows at a time, as they are taken, so that no one step is long. */
function* sorted(bySecond: ReadonlyMap<number, Array<StoredFlow>>): Generator<StoredFlow, undefined> {
  for (const second of Float64Array.from(bySecond.keys()).sort().toReversed()) {
    yield* bySecond.get(second)?.sort(newestFirst) ?? []
  }
}

/**
 * The database sorts by when a kind was last seen at all. For those that outlast the window that is the wrong time, but
 * it puts them first. So they are held back, sorted here, and set in among the rest.
 */
const inOrder = (pages: Stream.Stream<Narrowed, StorageError>, { onHeld }: FlowSelection): Pages =>
  Stream.suspend(() => {
    const held = new Map<number, Array<StoredFlow>>()
    const waiting = sorted(held)
    let count = 0
    let next: IteratorResult<StoredFlow, undefined> | undefined

    function* withHeld(ended: ReadonlyArray<StoredFlow | null>): Generator<Array<StoredFlow>> {
      const page: Array<StoredFlow> = []
      for (const flow of ended) {
        for (
          next ??= waiting.next();
          next.value && (!flow || newestFirst(next.value, flow) < 0);
          next = waiting.next()
        ) {
          if (page.push(next.value) >= pageRows) yield page.splice(0)
        }
        if (flow && page.push(flow) >= pageRows) yield page.splice(0)
      }
      if (page.length > 0) yield page
    }
    const release = (ended: ReadonlyArray<StoredFlow | null>): Pages => Stream.fromIteratorSucceed(withHeld(ended), 1)

    return Stream.flatMap(pages, ([outlasting, ended]) => {
      for (const flow of outlasting) ensure(held, flow.lastSeconds, Arr.empty<StoredFlow>).push(flow)
      if (outlasting.length > 0) onHeld?.((count += outlasting.length))
      return held.size === 0 ? Stream.succeed(ended) : release(ended)
    }).pipe(Stream.concat(Stream.suspend(() => release([null]))))
  })

export const readFlows = (longQuery: LongQuery, selection: FlowSelection): Pages => {
  const pages = Stream.mapEffect(
    longQuery({ flow: "text" }, (composer) => selecting(composer, selection)),
    ({ rows, beside }) =>
      narrowed(
        beside,
        selection,
        rows.map(({ flow }) => (selection.withDays ? flowWithDaysOfText : flowOfText)(flow))
      )
  )
  const flows = selection.inAnyOrder
    ? Stream.map(pages, ([some, others]) => some.concat(others))
    : inOrder(pages, selection)
  return Stream.filter(flows, (page) => page.length > 0)
}
