// A process that builds one case at one share of its size, and answers what each of its steps costs.
import { clocks, watchStalls } from "../measure.js"
import { answer } from "../scale/Child.js"
import { cases } from "./cases.js"

export interface Cost {
  readonly step: string
  readonly millis: number
  readonly stallMillis: number
}

const [name = "", share = ""] = process.argv.slice(2)

const run = async (): Promise<{ readonly costs: Array<Cost>; readonly peakMebibytes: number }> => {
  const build = cases[name]
  if (build === undefined) throw new Error(`There is no case "${name}"`)
  const costs: Array<Cost> = []
  for (const [step, work] of Object.entries((await build(Number(share))).steps)) {
    globalThis.gc?.()
    const [start, stopWatching] = [clocks.cpu(), watchStalls()]
    await work()
    const millis = (clocks.cpu() - start) / 1000
    // The watch sees a stall once the event loop turns again.
    await new Promise((resolve) => setTimeout(resolve, 10))
    costs.push({ step, millis, stallMillis: stopWatching() })
  }
  return { costs, peakMebibytes: process.resourceUsage().maxRSS / 1024 }
}

const probe = { run }
export type Probe = typeof probe

answer(probe)
console.log("ready")
