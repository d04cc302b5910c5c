import { monitorEventLoopDelay } from "node:perf_hooks"
import { createEngine, firstOrg } from "@firebreak/core"
import { buildEstateOn, type Estate, generateEstate } from "@firebreak/testing"
import { Array as Arr, Record } from "effect"
import { type Benchmark, median, microsecondsEach } from "./measure.js"

/** Each application also opens two risky ports to its own hosts, so that no two have the same score by accident. */
const withRiskyRules = (estate: Estate): Estate => ({
  ...estate,
  ruleSets: {
    ...Record.map(estate.ruleSets ?? {}, (ruleSet) => ({
      ...ruleSet,
      rules: ruleSet.rules && [...ruleSet.rules, { from: { role: "api" }, to: "all", services: ["tcp/22", "tcp/445"] }]
    })),
    Administration: { rules: [{ from: ["ipList:Offices", { env: "prod" }], to: "all", services: "tcp/22" }] }
  }
})

/** An application has 36 label sets, so the whole size has 5,000 of them. A fifth of the workloads have agents. */
const measure = async (share: number) => {
  const sizes = { workloads: 125_000 * share, rules: 10_000 * share, apps: Math.ceil(139 * share) }
  const estate = withRiskyRules(generateEstate({ seed: 1, managed: 0.2, ...sizes }))
  const engine = await createEngine()
  const ids = await buildEstateOn(engine, estate)
  const managed = Object.entries(estate.workloads ?? {}).flatMap(([name, { mode }]) => (mode ? ids.workload(name) : []))
  const page = managed.slice(0, 500)
  const milliseconds = async (work: () => Promise<unknown>): Promise<number> =>
    (await microsecondsEach(() => work().then(() => 1))) / 1000
  const summary = () => engine.ransomware.summary(firstOrg)
  const scores = () => engine.ransomware.ofWorkloads(firstOrg, page)

  const cold: Array<number> = []
  const stalls: Array<number> = []
  for (const round of Arr.range(1, 3)) {
    await engine.services.create(firstOrg, { name: `Round ${round}`, servicePorts: [{ proto: 6, port: round }] })
    await engine.provisioning.provision(firstOrg)
    // Compiling is the evaluator's cost, which its own benchmark shows.
    await engine.decisions.decider(firstOrg)
    const delays = monitorEventLoopDelay({ resolution: 1 })
    delays.enable()
    cold.push(await milliseconds(summary))
    delays.disable()
    stalls.push(delays.max / 1e6)
  }

  const rounds = []
  for (const [round, id] of managed.slice(0, 9).entries()) {
    await engine.workloads.update(firstOrg, id, {
      labels: [],
      interfaces: [{ name: "eth0", address: `172.16.0.${round}` }]
    })
    rounds.push({
      changedScores: await milliseconds(scores),
      changedSummary: await milliseconds(summary),
      scores: await milliseconds(scores),
      list: await milliseconds(() => engine.workloads.list(firstOrg, { limit: 500 }))
    })
  }
  await engine.close()
  return { cold: median(cold), stall: median(stalls), rounds }
}

/** The ransomware figures of 125,000 workloads, 10,000 rules and 5,000 label sets, and of a tenth of each. */
export const ransomware: Benchmark = async () => {
  const [small, large] = [await measure(0.1), await measure(1)]
  const usual = (name: keyof (typeof large.rounds)[number]): number => median(large.rounds.map((round) => round[name]))
  return [
    { name: "First summary after a provision, a tenth of the size", value: small.cold, unit: "ms" },
    { name: "First summary after a provision", value: large.cold, unit: "ms" },
    { name: "Cost of ten times the size", value: large.cold / small.cold, unit: "×", atMost: 12 },
    { name: "Longest wait of other requests meanwhile", value: large.stall, unit: "ms" },
    { name: "Summary after a workload has moved", value: usual("changedSummary"), unit: "ms" },
    { name: "Listing 500 workloads", value: usual("list"), unit: "ms" },
    { name: "Scores of 500 servers", value: usual("scores"), unit: "ms" },
    { name: "Scores of 500 servers after a workload has moved", value: usual("changedScores"), unit: "ms" }
  ]
}
