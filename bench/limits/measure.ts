import type { Benchmark, Figure } from "../measure.js"
import { Child } from "../scale/Child.js"
import { cases } from "./cases.js"
import type { Probe } from "./probe.js"

const runAt = async (name: string, share: number): ReturnType<Probe["run"]> => {
  const options = { ready: /^ready/, heapMebibytes: 1024 }
  const child = await Child.start<Probe>(new URL("probe.ts", import.meta.url), [name, String(share)], options)
  return child.ask("run").finally(() => child.stop())
}

const mostGrowth = 15

/** Each case at its full size and at a tenth, in a process with a heap of 1 GiB. */
export const nearLimits: Benchmark = async ({ only }) => {
  const figures: Array<Figure> = []
  for (const name of Object.keys(cases).filter((each) => each.includes(only ?? ""))) {
    const [tenth, full] = [await runAt(name, 0.1), await runAt(name, 1)]
    for (const [index, { step, millis, stallMillis }] of full.costs.entries()) {
      const growth = step.endsWith("given up") ? Infinity : millis / (tenth.costs[index]?.millis ?? NaN)
      figures.push(
        { name: `${name}: ${step}`, value: millis, unit: "ms" },
        { name: "  against a tenth of the size", value: growth, unit: "×", atMost: mostGrowth },
        {
          name: "  longest wait of others",
          value: stallMillis,
          unit: "ms",
          atMost: Math.max(250, Math.round(millis / 10))
        }
      )
    }
    figures.push({ name: `${name}: peak resident memory`, value: full.peakMebibytes, unit: "MiB", atMost: 1024 })
  }
  return figures
}
