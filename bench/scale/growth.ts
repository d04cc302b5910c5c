import { Array as Arr } from "effect"
import { nearLimits } from "../limits/measure.js"
import { type Benchmark, type Figure, median, type Options } from "../measure.js"
import { Child } from "./Child.js"
import { copyOfEstate } from "./estate.js"
import type { Probes } from "./probes.js"
import { shapes } from "./shapes.js"

type Pair = readonly [tenth: Child<Probes>, full: Child<Probes>]
type Timed = { [K in keyof Probes]: ReturnType<Probes[K]> extends Promise<number> ? K : never }[keyof Probes]

const withPair = async <A>({ workloads, keep }: Options, shape: string, use: (pair: Pair) => Promise<A>) => {
  const start = async (size: number): Promise<Child<Probes>> =>
    Child.start(new URL("probes.ts", import.meta.url), [await copyOfEstate(size, keep), shape], { ready: /^ready/ })
  const pair = [await start(workloads / 10), await start(workloads)] as const
  return use(pair).finally(() => Promise.all(pair.map((child) => child.stop())))
}

/** The two sizes take turns, so that a busy machine slows both alike, and the first turn only warms up. */
const compare = async (
  [tenth, full]: Pair,
  probe: Timed,
  { name, rounds, atMost }: { readonly name: string; readonly rounds: number; readonly atMost: number }
): Promise<[cost: Figure, growth: Figure]> => {
  const turns = []
  for (const _ of Arr.range(0, rounds)) turns.push({ small: await tenth.ask(probe), large: await full.ask(probe) })
  const [small, large] = [turns.slice(1).map(({ small }) => small), turns.slice(1).map(({ large }) => large)]
  return [
    { name, value: median(large), unit: "ms" },
    { name: "  against a tenth of the size", value: median(large) / median(small), unit: "×", atMost }
  ]
}

/** Two rules name a whole environment, so a workload that enters or leaves production changes nearly every policy. */
const relabelling = async (estate: Child<Probes>, rebuildMillis: number): Promise<Array<Figure>> => {
  const moves = []
  for (const _ of Arr.range(1, 11)) moves.push(await estate.ask("relabel"))
  const [narrow, wide] = Arr.partition(moves, ({ affectedShare }) => affectedShare > 0.5)
  return Object.entries({ "some hosts": narrow, "most hosts": wide }).flatMap(([whom, found]) => {
    const cost = median(found.map(({ millis }) => millis))
    return [
      { name: `A relabelling that affects ${whom}, until their policies are ready`, value: cost, unit: "ms" },
      { name: "  hosts affected", value: 100 * median(found.map(({ affectedShare }) => affectedShare)), unit: "%" },
      { name: "  against every host's policy from nothing", value: (100 * cost) / rebuildMillis, unit: "%", atMost: 3 }
    ]
  })
}

const rebuilds = [
  ["policies", "Every host's policy after a provision"],
  ["summary", "The ransomware summary after a provision"],
  ["provision", "Provisioning one ruleset"]
] as const

const singles = [
  ["workloadWrite", "One workload write"],
  ["ruleEdit", "One rule edit"],
  ["heartbeat", "One heartbeat"],
  ["readById", "One read by id"],
  ["readByReference", "One read by external reference"]
] as const

/** What each kind of work costs in the whole estate, and how that compares with a tenth of it. */
export const scale: Benchmark = (options) =>
  withPair(options, "", async (pair) => {
    const figures: Array<Figure> = await compare(pair, "start", { name: "Start-up", rounds: 3, atMost: 12 })
    for (const [probe, name] of rebuilds) figures.push(...(await compare(pair, probe, { name, rounds: 3, atMost: 12 })))
    const first = await compare(pair, "firstPolicies", {
      name: "Every host's policy from nothing",
      rounds: 1,
      atMost: 12
    })
    figures.push(...first, ...(await relabelling(pair[1], first[0].value)))
    for (const [probe, name] of singles) figures.push(...(await compare(pair, probe, { name, rounds: 21, atMost: 2 })))
    return figures
  })

/** Quadratic work would cost a hundred times as much at ten times the size. */
const nearLinear = 15

/** The work that takes in the whole estate, in each of the awkward shapes, and then input near the limits. */
export const awkward: Benchmark = async (options) => {
  const figures: Array<Figure> = []
  for (const shape of Object.keys(shapes).filter((name) => name.includes(options.only ?? ""))) {
    await withPair(options, shape, async (pair) => {
      await pair[1].ask("watchStalls")
      const older = shape === "Many versions" ? ([["oldVersion", "Reading the oldest version"]] as const) : []
      for (const [probe, work] of [...older, ...rebuilds]) {
        figures.push(...(await compare(pair, probe, { name: `${shape}: ${work}`, rounds: 1, atMost: nearLinear })))
      }
      const value = await pair[1].ask("longestStallMillis")
      figures.push({ name: `${shape}: Longest wait of other requests`, value, unit: "ms", atMost: 1000 })
    })
  }
  return [...figures, ...(await nearLimits(options))]
}
