// A process that builds one case at one share of its size, and answers what each of its steps costs.
import { setTimeout as sleep } from "node:timers/promises"
import { clocks, watchStalls } from "../measure.js"
import { answer } from "../scale/Child.js"
import { cases } from "./cases.js"

export interface Cost {
  readonly step: string
  readonly millis: number
  readonly stallMillis: number
}

/** A step that takes more CPU time is given up, and so are the steps after it. */
const longestStepMillis = 60_000

const overdue = async (start: number, hasEnded: () => boolean): Promise<void> => {
  while (!hasEnded() && clocks.cpu() - start < 1000 * longestStepMillis) await sleep(100)
}

const [name = "", share = ""] = process.argv.slice(2)

const run = async (): Promise<{ readonly costs: Array<Cost>; readonly peakMebibytes: number }> => {
  const build = cases[name]
  if (build === undefined) throw new Error(`There is no case "${name}"`)
  const costs: Array<Cost> = []
  for (const [step, work] of Object.entries((await build(Number(share))).steps)) {
    globalThis.gc?.()
    const [start, stopWatching] = [clocks.cpu(), watchStalls()]
    let isDone = false
    await Promise.race([work().then(() => (isDone = true)), overdue(start, () => isDone)])
    const millis = (clocks.cpu() - start) / 1000
    // The watch sees a stall once the event loop turns again.
    await sleep(10)
    costs.push({ step: isDone ? step : `${step}, given up`, millis, stallMillis: stopWatching() })
    if (!isDone) break
  }
  return { costs, peakMebibytes: process.resourceUsage().maxRSS / 1024 }
}

const probe = { run }
export type Probe = typeof probe

answer(probe)
console.log("ready")
