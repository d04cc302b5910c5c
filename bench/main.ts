import { cpus } from "node:os"
import { analysis } from "./analysis.js"
import { decisions } from "./decisions.js"
import type { Benchmark, Figure } from "./measure.js"
import { traffic } from "./traffic.js"
import { writes } from "./writes.js"

const benchmarks: Readonly<Record<string, Benchmark>> = { decisions, writes, traffic, analysis }

const isMet = ({ value, atLeast = -Infinity, atMost = Infinity }: Figure): boolean =>
  atLeast <= value && value <= atMost

const lineOf = (figure: Figure): string => {
  const { name, value, unit, atLeast, atMost } = figure
  const target = atLeast === undefined ? atMost && `at most ${atMost}` : `at least ${atLeast}`
  const number = value.toLocaleString("en", { maximumSignificantDigits: 3 })
  return `  ${name.padEnd(64)}${number.padStart(10)} ${unit}${target ? `  (${target}: ${isMet(figure) ? "met" : "MISSED"})` : ""}`
}

const asked = process.argv.slice(2)
const unknown = asked.find((name) => !Object.hasOwn(benchmarks, name))
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(benchmarks).join(", ")}.`)
  process.exit(2)
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`)
for (const [name, run] of Object.entries(benchmarks)) {
  if (asked.length > 0 && !asked.includes(name)) continue
  console.log(`\n${name}`)
  const figures = await run()
  console.log(figures.map(lineOf).join("\n"))
  if (!figures.every(isMet)) process.exitCode = 1
}
