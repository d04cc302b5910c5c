/** What a map and the suggestions cost on the large estate, against a preview of the same connections. */
import { createRequire } from "node:module"
import { join } from "node:path"
import { type Engine, firstOrg } from "@firebreak/core"
import { Array as Arr } from "effect"
import { groupBy } from "../../packages/core/src/base/runtime/groupBy.js"
import { keyOf as rowKeyOf, kindTuple, pack } from "../../packages/storage-sql/src/ports/flows/packing.js"
import { flowDays, flowKinds } from "../../packages/storage-sql/src/schema/trafficTables.js"
import type { Sqlite, Tuple } from "../drivers.js"
import { keyOf } from "../flows.js"
import { type Benchmark, type Figure, microsecondsEach, watchStalls } from "../measure.js"
import { copyOfEstate, engineOn, estateOf } from "../scale/estate.js"
import { Chance } from "./Chance.js"

type Connection = readonly [source: string, destination: string, proto: number, port: number, days: number]

const tiers: Readonly<Record<string, ReadonlyArray<readonly [role: string, port: number]>>> = {
  web: [
    ["api", 8443],
    ["cache", 6379]
  ],
  api: [
    ["db", 5432],
    ["queue", 5672]
  ],
  worker: [
    ["db", 5432],
    ["queue", 5672]
  ],
  db: [
    ["db", 5432],
    ["db", 8008]
  ],
  cache: [
    ["cache", 6379],
    ["cache", 16_379]
  ],
  queue: [
    ["queue", 4369],
    ["queue", 25_672]
  ]
}

/**
 * Eight for each host: DNS, monitoring, two servers of each of two tiers of its application, one of another application,
 * and one with the outside. In the place of the last, every tenth host is probed by one scanner.
 */
export function* connectionsOf(size: number): Generator<Connection> {
  const dice = new Chance(1, 1)
  const hosts = Object.values(estateOf(size).workloads ?? {}).map(({ labels = {}, address = [] }) => ({
    app: Number(labels["app"]?.slice(3)),
    env: labels["env"],
    role: labels["role"] ?? "",
    address: Arr.ensure(address)[0] ?? ""
  }))
  const groups = groupBy(hosts, ({ app, env, role }) => `${app} ${env} ${role}`)
  const [dns = "", monitor = "", scanner = ""] = hosts.map(({ address }) => address)
  for (const [index, { app, env, role, address }] of hosts.entries()) {
    const to = (group: string, count: number, port: number): Array<Connection> =>
      dice
        .some(groups.get(group) ?? [], count + 1)
        .filter((server) => server.address !== address)
        .slice(0, count)
        .map((server) => [address, server.address, 6, port, dice.between(3, 7)])
    yield [address, dns, 17, 53, 7]
    yield [monitor, address, 6, 9100, 7]
    for (const [server, port] of tiers[role] ?? []) yield* to(`${app} ${env} ${server}`, 2, port)
    yield* to(`${dice.spread(1, Math.min(8, app))} ${env} web`, 1, 443)
    if (index % 10 === 0) yield [scanner, address, 6, 445, 1]
    else if (role === "web") yield [`192.168.${dice.below(40)}.${dice.between(1, 254)}`, address, 6, 443, 5]
    else yield [address, `203.0.${app % 250}.${dice.between(1, 4)}`, 6, 443, 7]
  }
}

/** Writes them straight into the store's tables, each with a tally for each of its days, and gives their number. */
const fill = (folder: string, size: number): number => {
  const database: Sqlite = new (createRequire(import.meta.url)("better-sqlite3"))(join(folder, "firebreak.db"))
  const [kinds, histories] = [flowKinds, flowDays].map(({ name, columns }) => {
    const names = Object.keys(columns)
    return database.prepare(`insert or ignore into ${name} (${names.join()}) values (${names.map(() => "?").join()})`)
  })
  const yesterday = Math.floor(Date.now() / 86_400_000) - 1
  const seen = (firstDay: number, lastDay: number) => {
    const times = { firstSeconds: firstDay * 86_400 + 36_000, lastSeconds: lastDay * 86_400 + 36_900 }
    return { ...times, state: 6, connections: 30 * (lastDay - firstDay + 1), bytesIn: 1200, bytesOut: 48_000 }
  }
  database.prepare("pragma cache_size = -1000000").run()
  database.transaction(() => {
    for (const [from, to, proto, port, numDays] of connectionsOf(size)) {
      const traits = '{"direction":"inbound","processName":"java"}'
      const kind = { source: keyOf(from), destination: keyOf(to), proto, port, decision: "allowed", traits }
      const firstDay = yesterday - numDays + 1
      const tallies = Arr.range(firstDay, yesterday).map((day) => pack(seen(day, day), 0, 1 << 10))
      kinds?.run(kindTuple(firstOrg, kind, seen(firstDay, yesterday), firstDay, "") as Tuple)
      histories?.run([...(rowKeyOf(firstOrg, kind) as Tuple), numDays, tallies.join("")])
    }
  })()
  const { length } = database.prepare(`select 1 from ${flowKinds.name}`).all()
  database.close()
  return length
}

const figuresOf = async (engine: Engine, policy: string): Promise<Array<Figure>> => {
  const { items } = await engine.labels.list(firstOrg, { key: "app", value: "app1", limit: 1 })
  const suppose = [{ matching: items.map(({ id }) => id), enforcementMode: "full" }] as const
  const contenders = [
    (window: object) => engine.previews.preview(firstOrg, { suppose, ...window }),
    (window: object) => engine.trafficMap.draw(firstOrg, window),
    (window: object) => engine.suggestions.suggest(firstOrg, window)
  ]
  const costs: Array<{ readonly seconds: number; readonly stall: number }> = []
  // A window without flows compiles the policy, which all three share.
  for (const run of contenders) await run({ startDate: new Date().toISOString() })
  for (const run of contenders) {
    const stop = watchStalls()
    const microseconds = await microsecondsEach(() => run({}).then(() => 1))
    costs.push({ seconds: microseconds / 1e6, stall: stop() })
  }
  const [{ seconds } = { seconds: NaN }, ...ours] = costs
  return [
    { name: `${policy}: a preview`, value: seconds, unit: "s" },
    ...Arr.zip(["map", "suggestions"], ours).flatMap(([name, cost]) => [
      { name: `… the ${name}, against that`, value: cost.seconds / seconds, unit: "×", atMost: 2 },
      { name: `… the longest stall of the ${name}`, value: cost.stall, unit: "ms", atMost: 250 }
    ])
  ]
}

/** On the first day nothing has a rule. Later the suggestions also look for rules to narrow. */
export const suggestSpeed: Benchmark = async ({ workloads, keep, only = "" }) => {
  const folder = await copyOfEstate(workloads, keep)
  const figures: Array<Figure> = [{ name: "Distinct connections", value: fill(folder, workloads), unit: "" }]
  const engine = await engineOn(folder)
  try {
    if ("With rules".includes(only)) figures.push(...(await figuresOf(engine, "With rules")))
    if (!"With no rules".includes(only)) return figures
    for (const { id } of (await engine.ruleSets.list(firstOrg, { limit: 10_000 })).items) {
      await engine.ruleSets.delete(firstOrg, id)
    }
    await engine.provisioning.provision(firstOrg, {})
    return [...figures, ...(await figuresOf(engine, "With no rules"))]
  } finally {
    await engine.close()
  }
}
