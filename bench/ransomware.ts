import { firstOrg } from "@firebreak/core"
import { type Benchmark, median, microsecondsEach } from "./measure.js"
import { copyOfEstate, engineOn, rosterOf } from "./scale/estate.js"

/** What it costs to keep the ransomware figures current. The first summary after a provision is a row of `scale`. */
export const ransomware: Benchmark = async ({ workloads, keep }) => {
  const folder = await copyOfEstate(workloads, keep)
  const engine = await engineOn(folder)
  const page = rosterOf(folder)
    .agents.slice(0, 500)
    .map(({ workload }) => workload)
  const milliseconds = async (work: () => Promise<unknown>): Promise<number> =>
    (await microsecondsEach(() => work().then(() => 1))) / 1000
  const summary = () => engine.ransomware.summary(firstOrg)
  const scores = () => engine.ransomware.ofWorkloads(firstOrg, page)

  await summary()
  const rounds: Array<Record<"changedScores" | "changedSummary" | "scores", number>> = []
  for (const [round, id] of page.slice(0, 9).entries()) {
    await engine.workloads.update(firstOrg, id, {
      labels: [],
      interfaces: [{ name: "eth0", address: `172.16.0.${round}` }]
    })
    rounds.push({
      changedScores: await milliseconds(scores),
      changedSummary: await milliseconds(summary),
      scores: await milliseconds(scores)
    })
  }
  await engine.close()

  const usual = (name: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[name]))
  return [
    { name: "Summary after a workload has moved", value: usual("changedSummary"), unit: "ms" },
    { name: "Scores of 500 servers", value: usual("scores"), unit: "ms" },
    { name: "Scores of 500 servers after a workload has moved", value: usual("changedScores"), unit: "ms" }
  ]
}
