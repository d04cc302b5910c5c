import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { Array as Arr } from "effect"
import { inScratchFolder, onEachServer, type Served } from "./commands.js"
import type { Benchmark, Figure } from "./measure.js"

const rows = Number(process.env["FIREBREAK_BENCH_ROWS"] ?? 100_000)

const [roles, environments] = [
  ["web", "app", "db", "cache"],
  ["Prod", "prod ", "Staging"]
]

/** A sheet as people save one, with a title, semicolons and two spellings of a label. It has 200 applications. */
const sheetOf = (from: number, count: number): string =>
  [
    "Servers",
    "Host Name;IP Address;Application;Role;Environment;Description",
    ...Arr.range(from, from + count - 1).map((n) => {
      const address = `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}/8`
      return `host-${n}.example.com;${address};app${n % 200};${roles[n % 4]};${environments[n % 3]};Rack ${n % 97}`
    })
  ].join("\r\n")

const measure =
  (folder: string) =>
  async ({ run }: Served): Promise<Array<Figure>> => {
    const [small, large] = [join(folder, "small.csv"), join(folder, "large.csv")]
    writeFileSync(small, sheetOf(1, rows / 10))
    writeFileSync(large, sheetOf(rows, rows))
    const imported = async (sheet: string, changes: number) => {
      const done = await run("import", "workloads", sheet, "--json")
      const made: ReadonlyArray<unknown> = JSON.parse(done.stdout).changes
      if (made.length !== changes) throw new Error(`The import made ${made.length} changes, and not ${changes}`)
      return done
    }
    const [tenth, first, again] = [
      await imported(small, rows / 10),
      await imported(large, rows),
      await imported(large, 0)
    ]
    return [
      { name: `import workloads of ${rows.toLocaleString("en")} new rows`, value: first.cpu / 1e6, unit: "s" },
      { name: "against a tenth of the rows", value: first.cpu / tenth.cpu, unit: "×", atMost: 12 },
      { name: "the same sheet again, which changes nothing", value: again.cpu / 1e6, unit: "s" },
      { name: "longest stall of the server, new rows", value: first.stallMillis, unit: "ms", atMost: 250 },
      { name: "longest stall of the server, the same again", value: again.stallMillis, unit: "ms", atMost: 250 },
      { name: "peak memory of the command", value: first.peakMiB, unit: "MiB" },
      { name: "peak memory of the server", value: again.serverPeakMiB, unit: "MiB" }
    ]
  }

/** `firebreak import workloads` of a large sheet into a real server, on each database. */
export const sheets: Benchmark = ({ only }) => inScratchFolder((folder) => onEachServer(only, measure(folder)))
