// The simplest `FlowStore` that keeps the rules: one row for each bucket, with nothing but the public entries.
import type { EndSelection, FlowBatchId, FlowBucket, FlowSelection, FlowStore, StoredFlow } from "@firebreak/core/ports"
import { Array as Arr, Effect, Order, Stream } from "effect"

interface Row extends FlowBucket {
  readonly importId: number | undefined
}

interface Org {
  readonly rows: Map<string, Row>
  readonly batches: Map<string, FlowBatchId>
}

const kindOf = (flow: StoredFlow): string =>
  JSON.stringify([flow.source, flow.destination, flow.proto, flow.port, flow.decision, flow.traits])

const dayOf = ({ hour }: Row): number => Math.floor(hour / 24)

// flows/order
const order: Order.Order<StoredFlow> = Order.combineAll<StoredFlow>([
  Order.mapInput(Order.number, ({ lastSeconds }) => -lastSeconds),
  Order.mapInput(Order.number, ({ state }) => -state),
  Order.mapInput(Order.number, ({ port }) => port),
  Order.mapInput(Order.string, ({ source }) => source),
  Order.mapInput(Order.string, ({ destination }) => destination),
  Order.mapInput(Order.number, ({ proto }) => proto),
  Order.mapInput(Order.string, ({ decision }) => decision),
  Order.mapInput(Order.string, ({ traits }) => traits)
])

// flows/merge
const merge = (a: Row, b: Row): Row => {
  const sum = (field: "connections" | "bytesIn" | "bytesOut") => Math.min(a[field] + b[field], Number.MAX_SAFE_INTEGER)
  const counts = { connections: sum("connections"), bytesIn: sum("bytesIn"), bytesOut: sum("bytesOut") }
  return { ...(order(a, b) < 0 ? a : b), firstSeconds: Math.min(a.firstSeconds, b.firstSeconds), ...counts }
}

const isAmong = (ends: EndSelection | null, end: string): boolean =>
  ends === null || ends.points.includes(end) || ends.ranges.some(([first, last]) => first <= end && end <= last)

// flows/window and flows/selection
const isSelected = (row: Row, selection: FlowSelection): boolean => {
  const ends = [isAmong(selection.sources, row.source), isAmong(selection.destinations, row.destination)]
  return (
    row.lastSeconds >= selection.fromSeconds &&
    row.firstSeconds <= selection.toSeconds &&
    (selection.eitherEnd ? ends.includes(true) : !ends.includes(false)) &&
    (selection.ports?.some(([first, last]) => first <= row.port && row.port <= last) ?? true) &&
    (selection.decisions?.includes(row.decision) ?? true)
  )
}

const byKind = (rows: Iterable<Row>) => Object.values(Arr.groupBy(rows, kindOf))

const deleteWhere = <V>(map: Map<string, V>, isGone: (value: V) => boolean): void =>
  map.forEach((value, key) => isGone(value) && map.delete(key))

export const plainFlowStore = (): FlowStore["Type"] => {
  const orgs = new Map<number, Org>()
  const inOrg = <A>(orgId: number, work: (org: Org) => A): Effect.Effect<A> =>
    Effect.sync(() => {
      const org = orgs.get(orgId) ?? { rows: new Map(), batches: new Map() }
      orgs.set(orgId, org)
      return work(org)
    })

  return {
    record: (orgId, buckets, batch) =>
      inOrg(orgId, ({ rows, batches }) => {
        const importId = batch?.importId
        if (batch !== null) {
          if (batches.has(`${importId} ${batch.id}`)) return false
          batches.set(`${importId} ${batch.id}`, batch)
        }
        for (const bucket of buckets) {
          const [key, row] = [`${kindOf(bucket)} ${bucket.hour} ${bucket.span} ${importId}`, { ...bucket, importId }]
          const held = rows.get(key)
          rows.set(key, held ? merge(held, row) : row)
        }
        return true
      }),

    read: (selection) =>
      Stream.fromEffect(
        inOrg(selection.orgId, ({ rows }) =>
          byKind([...rows.values()].filter((row) => isSelected(row, selection)))
            .map((own) => {
              const { hour: _hour, span: _span, importId: _importId, ...flow } = own.reduce(merge)
              return selection.withDays ? { ...flow, days: Arr.dedupe(own.map(dayOf)).sort(Order.number) } : flow
            })
            .sort(order)
        )
      ),

    // It folds nothing, so no record is one that `detailDay` could take away.
    census: (orgId) =>
      inOrg(orgId, ({ rows }) => {
        const lastHours = byKind(rows.values()).map((own) => own.reduce(merge).hour)
        return {
          oldestDay: Array.from(rows.values(), dayOf).sort(Order.number)[0] ?? null,
          kinds: Object.values(Arr.groupBy(lastHours, String)).map((same) => ({ hour: same[0], count: same.length })),
          dailyRecords: rows.size,
          hourlyRecords: []
        }
      }),

    prune: (orgId, { bucketHour, batchHour }) =>
      inOrg(orgId, ({ rows, batches }) => {
        deleteWhere(rows, ({ hour }) => hour < bucketHour)
        deleteWhere(batches, ({ hour, importId }) => hour < (importId === undefined ? batchHour : bucketHour))
      }),

    forget: (orgId, importId) =>
      inOrg(orgId, ({ rows, batches }) => {
        deleteWhere(rows, (row) => row.importId === importId)
        deleteWhere(batches, (batch) => batch.importId === importId)
      })
  }
}
