import { cpus } from "node:os"
import { parseArgs } from "node:util"
import { analysis } from "./analysis.js"
import { consoleSpeed } from "./console/speed.js"
import { decisions } from "./decisions.js"
import { flowLogs } from "./flow-logs.js"
import { fork } from "./fork.js"
import { inLab } from "./lab.js"
import type { Benchmark, Figure } from "./measure.js"
import { ransomware } from "./ransomware.js"
import { awkward, scale } from "./scale/growth.js"
import { load } from "./scale/load.js"
import { million } from "./scale/million.js"
import { http } from "./scale/rates.js"
import { regions } from "./scale/regions.js"
import { startup } from "./startup.js"
import { suggestQuality } from "./suggest/quality.js"
import { suggestSpeed } from "./suggest/speed.js"
import { sheets } from "./sheets.js"
import { summaries } from "./summaries.js"
import { traffic } from "./traffic.js"
import { writes } from "./writes.js"

const benchmarks: Readonly<Record<string, Benchmark>> = {
  decisions,
  writes,
  traffic,
  summaries,
  "flow-logs": flowLogs,
  sheets,
  analysis,
  "suggest-quality": suggestQuality,
  "suggest-speed": suggestSpeed,
  console: consoleSpeed,
  fork,
  startup,
  ransomware,
  scale,
  awkward,
  http,
  load,
  million,
  regions,
  quarantine: inLab("quarantine"),
  wire: inLab("wire"),
  peers: inLab("peers"),
  kills: inLab("kills")
}

const isMet = ({ value, atLeast = -Infinity, atMost = Infinity }: Figure): boolean =>
  atLeast <= value && value <= atMost

const lineOf = (figure: Figure): string => {
  const { name, value, unit, atLeast, atMost } = figure
  const target = atLeast === undefined ? atMost !== undefined && `at most ${atMost}` : `at least ${atLeast}`
  const number = value.toLocaleString("en", { maximumSignificantDigits: 3 })
  return `  ${name.padEnd(68)}${number.padStart(10)} ${unit}${target ? `  (${target}: ${isMet(figure) ? "met" : "MISSED"})` : ""}`
}

const { positionals: asked, values } = parseArgs({
  allowPositionals: true,
  options: {
    workloads: { type: "string", default: "125000" },
    seconds: { type: "string", default: "600" },
    keep: { type: "string" },
    only: { type: "string" }
  }
})
const options = {
  workloads: Number(values.workloads),
  seconds: Number(values.seconds),
  keep: values.keep,
  only: values.only
}
if (!(options.workloads > 0 && options.workloads % 12_500 === 0 && options.seconds >= 120)) {
  console.error("--workloads must be a multiple of 12500, and --seconds at least 120.")
  process.exit(2)
}
const unknown = asked.find((name) => !Object.hasOwn(benchmarks, name))
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(benchmarks).join(", ")}.`)
  process.exit(2)
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`)
for (const [name, run] of Object.entries(benchmarks)) {
  if (asked.length > 0 && !asked.includes(name)) continue
  console.log(`\n${name}`)
  const figures = await run(options)
  console.log(figures.map(lineOf).join("\n"))
  if (!figures.every(isMet)) process.exitCode = 1
}
