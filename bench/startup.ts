import { createDouble } from "@firebreak/testing"
import { spawn } from "node:child_process"
import { once } from "node:events"
import type { Readable } from "node:stream"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { ownerVariables } from "../packages/cli/src/orgs/ownerVariables.js"
import { type Benchmark, median } from "./measure.js"
import { builtCommand } from "./scale/servers.js"

const rounds = 7

const reporter = fileURLToPath(new URL("cpu-at-exit.cjs", import.meta.url))

/** The CPU time of a new Node process, from its start to its exit. It takes the built packages. */
const costOf = async (args: ReadonlyArray<string>, env: NodeJS.ProcessEnv): Promise<number> => {
  const child = spawn(process.execPath, ["--require", reporter, ...args], {
    env,
    stdio: ["ignore", "ignore", "inherit", "pipe"]
  })
  const [report, [status]] = await Promise.all([text(child.stdio[3] as Readable), once(child, "close")])
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed`)
  return Number(report)
}

const program = (source: string): Array<string> => ["--input-type=module", "--eval", source]

/** What it costs to start the command and the library, as multiples of starting Node. */
export const startup: Benchmark = async () => {
  const double = await createDouble()
  const { authUsername, secret } = double.owner.apiKey
  const env = { [ownerVariables.authUsername]: authUsername, [ownerVariables.secret]: secret }
  const command = fileURLToPath(builtCommand)
  const cases = [
    { name: "node -e 0", args: ["-e", "0"] },
    { name: "firebreak --help", args: [command, "--help"], atMost: 5 },
    {
      name: "firebreak events, which asks a server",
      args: [command, "events", "--url", await double.listen()],
      atMost: 10
    },
    { name: "Importing Effect, for comparison", args: program('import "effect"') },
    { name: "Importing core", args: program('import "@firebreak/core"') },
    {
      name: "Importing the double and creating one",
      args: program('import { createDouble } from "@firebreak/testing"; await createDouble(); process.exit()')
    }
  ].map((each) => ({ ...each, costs: new Array<number>() }))
  for (let round = 0; round < rounds; round++) for (const { args, costs } of cases) costs.push(await costOf(args, env))
  await double.close()

  const node = median(cases[0]?.costs ?? [])
  return cases.map(({ name, costs, atMost }, index) =>
    index === 0 ? { name, value: node / 1000, unit: "ms" } : { name, value: median(costs) / node, unit: "×", atMost }
  )
}
