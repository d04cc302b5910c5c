import { firstOrg } from "@firebreak/core"
import { Array as Arr } from "effect"
import { type Benchmark, type Figure, median, microsecondsEach, watchStalls } from "./measure.js"
import { copyOfEstate, engineOn, rosterOf } from "./scale/estate.js"

const rounds = 5

/** What the first read of the ransomware figures costs after each kind of change. */
export const ransomware: Benchmark = async ({ workloads, keep }) => {
  const folder = await copyOfEstate(workloads, keep)
  const engine = await engineOn(folder)
  const page = rosterOf(folder)
    .agents.slice(0, 500)
    .map(({ workload }) => workload)
  const ruleSet = (await engine.ruleSets.list(firstOrg)).items.find(({ rules }) => rules.length > 1)
  const rule = ruleSet?.rules[0]
  if (ruleSet === undefined || rule === undefined) throw new Error("The estate has no rule to edit")

  const edit = (round: number, patch: Parameters<typeof engine.workloads.update>[2]): Promise<unknown> =>
    engine.workloads.update(firstOrg, Arr.unsafeGet(page, round), patch)
  const provisionPort = async (port: number): Promise<unknown> => {
    await engine.rules.update(firstOrg, ruleSet.id, rule.id, { ingressServices: [{ proto: 6, port }] })
    return engine.provisioning.provision(firstOrg, {})
  }
  const changes: Record<string, (round: number) => Promise<unknown>> = {
    "no change": async () => {},
    "a new description": (round) => edit(round, { description: "Edited" }),
    "a new address": (round) => edit(round, { interfaces: [{ name: "eth0", address: `172.16.0.${round}` }] }),
    "a provision of other ports": (round) => provisionPort(10_000 + round),
    "a provision of a risky port": (round) => provisionPort(round % 2 === 0 ? 22 : 445)
  }
  const reads = {
    "Scores of 500 servers": () => engine.ransomware.ofWorkloads(firstOrg, page),
    "… and then the summary": () => engine.ransomware.summary(firstOrg)
  }

  for (const read of Object.values(reads)) await read()
  const figures: Array<Figure> = []
  let longestStall = 0
  for (const [cause, change] of Object.entries(changes)) {
    const costs = Object.entries(reads).map(([name, read]) => ({ name, read, millis: Arr.empty<number>() }))
    for (const round of Arr.range(1, rounds)) {
      await change(round)
      const endWatch = watchStalls()
      for (const { read, millis } of costs) {
        millis.push((await microsecondsEach(() => read().then(() => 1))) / 1000)
      }
      longestStall = Math.max(longestStall, endWatch())
    }
    for (const [index, { name, millis }] of costs.entries()) {
      figures.push({ name: index === 0 ? `${name} after ${cause}` : name, value: median(millis), unit: "ms" })
    }
  }
  await engine.close()
  return [...figures, { name: "The longest stall during these reads", value: longestStall, unit: "ms" }]
}
