import { checkOptions } from "@firebreak/core/internal"
import { FastCheck as fc, Schema } from "effect"
import { validated } from "../../input.js"
import { spelled } from "../models/Model.js"
import { type Action, stretch } from "./commands.js"
import { type Failure, run, type RunOptions } from "./run.js"

export interface SimulationOptions extends Pick<RunOptions, "catalog"> {
  /** The seed of the first run. Each further run takes the next number. The default is 1. */
  readonly seed?: number
  /** The default is 1. */
  readonly runs?: number
}

const Numbers = Schema.Struct({ seed: Schema.Int, runs: Schema.Int.pipe(Schema.positive()) })

const commandsInRun = 100

const lineOf = ({ command, on, fault, endsStep }: Action): string =>
  `  engine ${on}: ${spelled(structuredClone(command))}${fault ? ` with ${fault}` : ""}${endsStep ? ", then check" : ""}`

/** The system has departed from its model. `actions` is as short a way there as shrinking found. */
export class SimulationFailed extends Error {
  override readonly name = "SimulationFailed"
  readonly actions: ReadonlyArray<Action>

  constructor(
    readonly seed: number,
    { error, actions }: Failure
  ) {
    const heading = `The simulation failed with FIREBREAK_SEED=${seed}. After its opening:`
    super([heading, ...actions.map(lineOf), String(error)].join("\n"), { cause: error })
    this.actions = actions
  }
}

/** The promise that was broken, without the details. Shrinking keeps to it, so as not to slide to another bug. */
const promiseIn = ({ error }: Failure): string => String(error).split(":", 2).join()

/**
 * Drops ever shorter stretches of actions, and then faults, for as long as the run still fails. A run is slow, and
 * this needs few of them, because each failure also cuts off all that follows it.
 */
const shrink = async (found: Failure, options: RunOptions): Promise<Failure> => {
  let best = found
  const improves = async (actions: ReadonlyArray<Action>): Promise<boolean> => {
    const failure = await run(actions, options)
    const isSame = failure !== null && promiseIn(failure) === promiseIn(found)
    if (isSame) best = failure
    return isSame
  }
  const dropEach = async (size: number): Promise<boolean> => {
    const { length } = best.actions
    let start = 0
    while (start < best.actions.length && size < best.actions.length) {
      if (!(await improves(best.actions.toSpliced(start, size)))) start += size
    }
    return best.actions.length < length
  }
  for (let size = best.actions.length >> 1; size > 1; size >>= 1) await dropEach(size)
  let isShorter = true
  while (isShorter) isShorter = await dropEach(1)
  for (const [index, { fault }] of best.actions.entries()) {
    if (fault) await improves(best.actions.map((one, at) => (at === index ? { ...one, fault: undefined } : one)))
  }
  return best
}

/**
 * Runs two engines on one store with a fleet, under random commands and faults, and holds them against a model. It
 * gives how often it came upon each thing, or rejects with `SimulationFailed`.
 */
export const simulate = async (options: SimulationOptions = {}): Promise<Readonly<Record<string, number>>> => {
  checkOptions(options, { seed: true, runs: true, catalog: true })
  const { seed = 1, runs = 1, catalog } = options
  validated(Numbers, { seed, runs })
  const counts: Record<string, number> = {}
  const count = (what: string): void => void (counts[what] = (counts[what] ?? 0) + 1)
  for (let current = seed; current < seed + runs; current++) {
    const stretches = fc.sample(stretch, { seed: current, numRuns: commandsInRun, unbiased: true })
    const actions = stretches.flat().slice(0, commandsInRun)
    const failure = await run(actions, { seed: current, catalog, count })
    if (failure !== null) throw new SimulationFailed(current, await shrink(failure, { seed: current, catalog }))
  }
  return counts
}
