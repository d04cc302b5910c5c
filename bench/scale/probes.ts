import { firstOrg, type WorkloadId } from "@firebreak/core"
import { Array as Arr } from "effect"
import { clocks, microsecondsEach, watchStalls } from "../measure.js"
import { answer } from "./Child.js"
import { digestsOn } from "./digests.js"
import { engineOn, referenceOf, rosterOf } from "./estate.js"
import { shapes } from "./shapes.js"

// A process that holds one estate. Each probe does its work once, and answers the milliseconds of one operation.

const [folder = "", shape = ""] = process.argv.slice(2)
const roster = rosterOf(folder)
let engine = await engineOn(folder)
await shapes[shape]?.(engine, roster)
const ruleSets = (await engine.ruleSets.list(firstOrg)).items.filter(({ rules }) => rules.length > 1)

let serial = 0
/** Steps through the whole list, so that a large estate is not measured on a few warm records. */
const next = <A>(items: ReadonlyArray<A>): A => Arr.unsafeGet(items, (++serial * 7919) % items.length)

const millis = async (work: () => Promise<unknown>, { times = 1, clock = clocks.cpu } = {}): Promise<number> => {
  const round = async (): Promise<number> => {
    for (let count = 0; count < times; count++) await work()
    return times
  }
  return (await microsecondsEach(round, clock)) / 1000
}

/** Waiting for the disk is part of a write's cost, and CPU time would leave it out. */
const writing = { times: 50, clock: clocks.wall }

const hosts = roster.agents.map(({ workload }) => workload)

const digestsOf = (ids: ReadonlyArray<WorkloadId>): Promise<Array<string>> => digestsOn(engine, ids)

/** The rule comes to open a risky port too, since a provision that touches none leaves the ransomware scores as they are. */
const editRule = (): Promise<unknown> => {
  const { id, rules } = next(ruleSets)
  const ingressServices = [3389, 10_000 + (serial % 50_000)].map((port) => ({ proto: 6 as const, port }))
  return engine.rules.update(firstOrg, id, next(rules).id, { ingressServices })
}

const provision = async (): Promise<number> => {
  await editRule()
  return millis(() => engine.provisioning.provision(firstOrg))
}

const labelsOf = async (id: WorkloadId) => (await engine.workloads.get(firstOrg, id)).labels

let stopWatching = (): number => 0

const probes = {
  start: async () => {
    await engine.close()
    globalThis.gc?.()
    return millis(async () => (engine = await engineOn(folder)))
  },
  firstPolicies: async () => {
    await engine.close()
    engine = await engineOn(folder)
    return millis(() => digestsOf(hosts))
  },
  provision,
  summary: () => provision().then(() => millis(() => engine.ransomware.summary(firstOrg))),
  policies: () => provision().then(() => millis(() => digestsOf(hosts))),
  oldVersion: () => millis(() => engine.ruleSets.list(firstOrg, { version: 2, limit: 1 })),

  /** Gives a workload another's labels and takes them back, which shows who is affected, and then times doing so again. */
  relabel: async () => {
    const moved = next(roster.workloads)
    const [own, others] = [await labelsOf(moved), await labelsOf(next(roster.workloads))]
    const relabel = (labels: typeof own) => engine.workloads.update(firstOrg, moved, { labels })
    const before = await digestsOf(hosts)
    const after = await relabel(others).then(() => digestsOf(hosts))
    const affected = hosts.filter((_, index) => before[index] !== after[index])
    await relabel(own).then(() => digestsOf(hosts))
    return {
      affectedShare: affected.length / hosts.length,
      millis: await millis(() => relabel(others).then(() => digestsOf(affected)))
    }
  },

  workloadWrite: () =>
    millis(() => engine.workloads.update(firstOrg, next(roster.workloads), { description: `${serial}` }), writing),
  ruleEdit: () => millis(editRule, writing),
  heartbeat: async () => {
    await digestsOf(hosts)
    const beat = async () => engine.as(await engine.agentProtocol.authenticate(next(roster.agents))).agentProtocol
    const agents = await Promise.all(Arr.makeBy(writing.times, beat))
    return millis(() => Arr.unsafeGet(agents, serial++ % agents.length).heartbeat({ uptimeSeconds: serial }), writing)
  },
  readById: () => millis(() => engine.workloads.get(firstOrg, next(roster.workloads)), { times: 500 }),
  readByReference: () =>
    millis(
      async () => {
        const externalDataReference = referenceOf((++serial * 7919) % roster.workloads.length)
        const { matched } = await engine.workloads.list(firstOrg, { externalDataSet: "cmdb", externalDataReference })
        if (matched !== 1) throw new Error(`${matched} workloads have the reference ${externalDataReference}`)
      },
      { times: 500 }
    ),

  watchStalls: () => void (stopWatching = watchStalls()),
  longestStallMillis: () => stopWatching()
}
export type Probes = typeof probes

answer(probes)
console.log("ready")
