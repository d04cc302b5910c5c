import { createEngine, type Engine, firstOrg, onBehalfOf, systemCaller } from "@firebreak/core"
import { type FlowBucket, FlowStore } from "@firebreak/core/ports"
import { buildEstateOn, generateEstate } from "@firebreak/testing"
import { Array as Arr, Context, Effect, Layer, ManagedRuntime, Runtime, Stream, Struct } from "effect"
import { Numbering } from "../packages/core/src/evaluator/classes/Numbering.js"
import { Store } from "../packages/core/src/store/catalog/Store.js"
import type { FlowEnd } from "../packages/core/src/traffic/model.js"
import { flowsIn, readTraffic } from "../packages/core/src/traffic/read.js"
import { remember } from "../packages/core/src/traffic/remember.js"
import { flowDays, flowHours, flowKinds } from "../packages/storage-sql/src/schema/trafficTables.js"
import { type Bare, onEachDatabase, type Tuple } from "./drivers.js"
import { fill, keyOf, plainTable, ports, scanOfFlows } from "./flows.js"
import { type Benchmark, clocks, type Figure, median, microsecondsEach, race } from "./measure.js"

const distinct = Number(process.env["FIREBREAK_BENCH_FLOWS"] ?? 1_000_000)
const recurring = distinct / 100
const nowHour = Math.floor(Date.now() / 3_600_000)

const estate = generateEstate({ seed: 1, workloads: 1000, rules: 200, managed: 1 })
const hosts = Object.values(estate.workloads ?? {}).flatMap(({ address = [] }) => Arr.ensure(address).slice(0, 1))
const keys = hosts.map(keyOf)

interface Site {
  readonly bare: Bare
  readonly engine: Engine
  readonly flows: FlowStore["Type"]
  /** Previews the last so many hours, or all that is stored. */
  readonly preview: (hours?: number, flows?: number) => Promise<number>
}

const withSite = async <A>(bare: Bare, use: (site: Site) => Promise<A>): Promise<A> => {
  const storage = ManagedRuntime.make(bare.storage)
  const { context } = await storage.runtime()
  const engine = await createEngine({ storage: Layer.succeedContext(context) })
  try {
    const ids = await buildEstateOn(engine, estate)
    const suppose = [{ matching: [ids.label("app=app1")], enforcementMode: "full" }] as const
    const preview = async (hours?: number, flows = recurring): Promise<number> => {
      const window = hours === undefined ? {} : { startDate: new Date((nowHour - hours) * 3_600_000).toISOString() }
      const { judgedFlows, unjudgedFlows } = await engine.previews.preview(firstOrg, { suppose, ...window })
      if (judgedFlows + unjudgedFlows !== flows) throw new Error("The preview did not replay every flow")
      return 1
    }
    return await use({ bare, engine, flows: Context.get(context, FlowStore), preview })
  } finally {
    await engine.close()
    await storage.dispose()
  }
}

/** Connections whose numbers differ by this are seen at the same times. */
const timings = 600

const bucketOf = (connection: number, hour: number): FlowBucket => ({
  hour,
  span: 0,
  source: keys[connection % hosts.length] ?? "",
  destination: keys[(connection * 7 + 1) % hosts.length] ?? "",
  proto: 6,
  port: 8000 + Math.floor(connection / hosts.length),
  decision: "allowed",
  traits: '{"direction":"inbound","processName":"java"}',
  firstSeconds: hour * 3600 + (connection % timings),
  lastSeconds: hour * 3600 + 3000 + (connection % timings),
  state: 6,
  connections: 30,
  bytesIn: 1200,
  bytesOut: 48_000
})

/** Gives each further connection the rows of the one that has its times. */
const copyConnections = async (bare: Bare): Promise<void> => {
  const [text, integer] = bare.types
  const endsOf = (connection: number): Tuple =>
    Object.values(Struct.pick(bucketOf(connection, 0), "source", "destination", "port"))
  await bare.query(`create table bench_copies (to_source ${text}, to_destination ${text}, to_port ${integer},
    source ${text}, destination ${text}, port ${integer})`)
  const copies = Arr.range(timings, recurring - 1).map((each) => [...endsOf(each), ...endsOf(each % timings)])
  await bare.upsert("insert into bench_copies", copies, "")
  for (const { name, columns, key } of [flowKinds, flowDays, flowHours]) {
    const names = Object.keys(columns)
    const copied = (column: string): string =>
      ["source", "destination", "port"].includes(column) ? `to_${column}` : column
    await bare.query(`
      insert into ${name} (${names.join()}) select ${names.map(copied).join()}
      from ${name} join bench_copies using (source, destination, port) order by ${key.map(copied).join()}`)
  }
}

const record = async ({ flows }: Site, count: number, hours: ReadonlyArray<number>): Promise<void> => {
  for (const connections of Arr.chunksOf(Arr.range(0, count - 1), 1000)) {
    const buckets = connections.flatMap((connection) => hours.map((hour) => bucketOf(connection, hour)))
    await Effect.runPromise(flows.record(firstOrg, buckets, null))
  }
}

/** Every connection in every hour. To save time, only one of each timing goes through the port from the start. */
const recur = async (site: Site, days: number): Promise<void> => {
  const hours = Arr.range(nowHour - days * 24, nowHour - 1)
  for (const some of Arr.chunksOf(hours.slice(0, -10), 72)) await record(site, Math.min(timings, recurring), some)
  if (recurring > timings) await copyConnections(site.bare)
  // The last hours come one by one, so that the store is left as agents would leave it.
  for (const hour of hours.slice(-10)) await record(site, recurring, [hour])
}

/** Two stores, of one day and of 90. A window that leaves out part of what is stored cannot be answered from totals. */
const previews = async (short: Site, long: Site): Promise<Array<Figure>> => {
  await recur(short, 1)
  await recur(long, 90)
  const cost = await race(
    {
      one: () => short.preview(),
      ninety: () => long.preview(),
      lastDay: () => long.preview(24),
      nearlyAll: () => long.preview(89 * 24)
    },
    { rounds: 3, clock: clocks.wall }
  )
  const ratio = (name: string, value: number): Figure => ({ name, value, unit: "×", atMost: 3 })
  return [
    {
      name: `a preview of ${recurring.toLocaleString("en")} hourly connections, 1 day`,
      value: cost("one") / 1000,
      unit: "ms"
    },
    ratio("90 days stored, against 1 day stored", cost("ninety") / cost("one")),
    { name: "a window of the last day of 90", value: cost("lastDay") / 1000, unit: "ms" },
    ratio("a window of 89 of those days, against that", cost("nearlyAll") / cost("lastDay"))
  ]
}

const timed = (work: () => Promise<unknown>): Promise<number> =>
  microsecondsEach(() => work().then(() => 1), clocks.wall)

/** The driver deletes one day of the same connections from a plain hourly table, which holds only that day. */
const plainDrop = async (bare: Bare): Promise<number> => {
  for (const statement of plainTable(...bare.types)) await bare.query(statement)
  await bare.query(`
    with recursive hours(hour) as (select 0 union all select hour + 1 from hours where hour < 23)
    insert into bench_flows select org_id, hour, 0, source, destination, proto, port, variant, decision, traits,
      first_seconds, latest, connections, bytes_in, bytes_out from hours cross join ${flowKinds.name}`)
  return timed(() => bare.query("delete from bench_flows where org_id = 1 and hour < 24"))
}

/** A full store drops a day for each that it takes in. */
const turnover = async (site: Site): Promise<Array<Figure>> => {
  const storing = await timed(async () => {
    for (const hour of Arr.range(nowHour, nowHour + 23)) await record(site, recurring, [hour])
  })
  const drops: Array<number> = []
  for (const days of [89, 88, 87]) {
    const horizon = { bucketHour: nowHour - days * 24, detailDay: 0, batchHour: 0 }
    drops.push(await timed(() => Effect.runPromise(site.flows.prune(firstOrg, horizon))))
  }
  const { oldestDay } = await Effect.runPromise(site.flows.census(firstOrg))
  if (oldestDay !== Math.floor(nowHour / 24) - 87) throw new Error("The oldest days were not dropped")
  const dropping = median(drops)
  return [
    { name: "dropping the oldest day", value: dropping / 1e6, unit: "s" },
    { name: "against storing a day", value: dropping / storing, unit: "×", atMost: 0.5 },
    { name: "against the driver's delete of hourly rows", value: dropping / (await plainDrop(site.bare)), unit: "×" }
  ]
}

/** Adds up connections by the labels of both ends and the port, for flows that are tied to their workloads as a preview's are. */
const foldByLabel = Effect.gen(function* () {
  const reading = yield* (yield* Store).read(firstOrg, readTraffic)
  const labelSets = new Numbering<string | undefined>()
  const groupOf = remember(({ workload }: FlowEnd) => labelSets.of(workload?.labels.toSorted().join()))
  const sums = new Map<number, number>()
  let folded = 0
  yield* Stream.runForEach(flowsIn(reading, { fromSeconds: 0, toSeconds: Infinity }, { inAnyOrder: true }), (flows) =>
    Effect.sync(() => {
      for (const { source, destination, port, connections } of flows) {
        const key = (groupOf(source) * (hosts.length + 1) + groupOf(destination)) * ports + (port - 8000)
        sums.set(key, (sums.get(key) ?? 0) + connections)
      }
      folded += flows.length
    })
  )
  return folded
})

const fold = async (bare: Bare, { engine, flows, preview }: Site): Promise<Array<Figure>> => {
  await fill(bare, hosts, distinct)
  const all = (count: number): number => {
    if (count !== distinct) throw new Error(`${count} connections were read`)
    return 1
  }
  const folding = Effect.provideService(onBehalfOf(systemCaller)(foldByLabel), FlowStore, flows)
  const cost = await race(
    {
      ours: async () => all(await Runtime.runPromise(engine.runtime, folding)),
      driver: async () => all((await bare.query(scanOfFlows)).length)
    },
    { rounds: 3, clock: clocks.wall }
  )
  const previewing = await microsecondsEach(() => preview(undefined, distinct), clocks.wall)
  return [
    { name: `folding ${distinct.toLocaleString("en")} connections by label`, value: cost("ours") / 1e6, unit: "s" },
    { name: "the driver's scan", value: cost("driver") / 1e6, unit: "s" },
    { name: "the fold, as a multiple of the scan", value: cost("ours") / cost("driver"), unit: "×", atMost: 2 },
    { name: "a preview of them all", value: previewing / 1e6, unit: "s" }
  ]
}

/** What analysis costs as the days of traffic grow, and as its distinct connections do. */
export const summaries: Benchmark = ({ only }) =>
  onEachDatabase(only, (bare, open) =>
    withSite(bare, async (short) => {
      const other = await open()
      const overDays = await withSite(other, async (long) => [
        ...(await previews(short, long)),
        ...(await turnover(long))
      ]).finally(other.close)
      return [...overDays, ...(await fold(bare, short))]
    })
  )
