import { Array as Arr } from "effect"

/** One line of a benchmark's report. A line with a target fails the run when it misses. */
export interface Figure {
  readonly name: string
  readonly value: number
  readonly unit: string
  readonly atLeast?: number
  readonly atMost?: number
}

/** What the benchmarks on the large estate can be told. */
export interface Options {
  readonly workloads: number
  /** How long the mixed load lasts. */
  readonly seconds: number
  /** A folder in which built estates are kept for later runs. */
  readonly keep: string | undefined
  /** Runs only the cases whose names hold this text. */
  readonly only: string | undefined
}

export type Benchmark = (options: Options) => Promise<ReadonlyArray<Figure>>

/** Does some work, and returns how many operations that was. */
export type Round = () => number | Promise<number>

const cpuMicroseconds = (): number => {
  const { user, system } = process.cpuUsage()
  return user + system
}

export const clocks = { cpu: cpuMicroseconds, wall: (): number => performance.now() * 1000 }

export const microsecondsEach = async (round: Round, clock: () => number = clocks.cpu): Promise<number> => {
  const start = clock()
  const operations = await round()
  return (clock() - start) / operations
}

export const median = (values: ReadonlyArray<number>): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN

/**
 * The median cost in microseconds of one operation of each contender. They take turns, so that a busy machine slows
 * all alike, and the first turn only warms up.
 */
export const race = async <Name extends string>(
  contenders: Readonly<Record<Name, Round>>,
  { rounds, clock }: { readonly rounds: number; readonly clock?: () => number }
): Promise<(name: Name) => number> => {
  const costs = new Map<string, Array<number>>()
  for (const _ of Arr.range(0, rounds)) {
    for (const [name, round] of Object.entries<Round>(contenders)) {
      costs.set(name, [...(costs.get(name) ?? []), await microsecondsEach(round, clock)])
    }
  }
  return (name) => median(costs.get(name)?.slice(1) ?? [])
}

/**
 * Gives the function that ends the watch, with the longest time in milliseconds for which this process kept its event
 * loop from turning. Time that the machine gave to other processes does not count.
 */
export const watchStalls = (): (() => number) => {
  let [longest, cpu, wall] = [0, clocks.cpu(), clocks.wall()]
  const timer = setInterval(() => {
    longest = Math.max(longest, Math.min(clocks.cpu() - cpu, clocks.wall() - wall))
    ;[cpu, wall] = [clocks.cpu(), clocks.wall()]
  }, 5)
  return () => {
    clearInterval(timer)
    return longest / 1000
  }
}
