import { createDouble, type Double, generateEstate } from "@firebreak/testing"
import { type Benchmark, microsecondsEach, race } from "./measure.js"

/** A double counts as ready once it has answered a request that reads its workloads, so no cost can be put off. */
const useOnce = async (double: Double): Promise<number> => {
  await double.client.workloads.list({ query: { max_results: 1 } })
  await double.close()
  return 1
}

/** Building an estate of 1,000 workloads against forking it, and what 90 days on its clock cost. */
export const fork: Benchmark = async () => {
  const estate = generateEstate({ seed: 1, workloads: 1000, rules: 100 })
  const built = await createDouble({ estate })
  const prepared = await built.snapshot()
  const cost = await race(
    { build: () => createDouble({ estate }).then(useOnce), fork: () => prepared.fork().then(useOnce) },
    { rounds: 5 }
  )

  const quarter = (): Promise<number> => microsecondsEach(() => built.advance("90 days").then(() => 1))
  const withoutAgents = await quarter()
  for (let host = 1; host <= 20; host++)
    await built.fleet.pair({ hostname: `host-${host}`, address: `192.0.2.${host}` })
  const withAgents = await quarter()
  await built.close()

  return [
    { name: "Building 1,000 workloads and 100 rules", value: cost("build") / 1000, unit: "ms" },
    { name: "Forking them", value: cost("fork") / 1000, unit: "ms" },
    { name: "Cost of a fork as a share of the build", value: cost("fork") / cost("build"), unit: "×", atMost: 0.1 },
    { name: "Advancing their clock by 90 days", value: withoutAgents / 1000, unit: "ms" },
    { name: "The same with 20 simulated agents", value: withAgents / 1000, unit: "ms" }
  ]
}
