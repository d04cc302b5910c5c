import { createEngine, type Decide, firstOrg } from "@firebreak/core"
import { buildEstateOn, type Estate, generateEstate } from "@firebreak/testing"
import { Array as Arr, Utils } from "effect"
import { cedarFor, type Labels } from "./cedar.js"
import { type Benchmark, median, microsecondsEach, race } from "./measure.js"

const connectionCount = 50_000
const cedarBatch = 1000

interface Host {
  readonly name: string
  readonly address: string
  readonly labels: Labels
}

type Connection = readonly [from: Host, to: Host, port: number]

/** Half of the connections are made to fit a rule, as most real traffic does. The rest are between any two hosts. */
const connectionsIn = ({ workloads = {}, ruleSets = {} }: Estate): Array<Connection> => {
  const random = new Utils.PCGRandom(1)
  const pick = <A>(items: ReadonlyArray<A>): A | undefined => items[Math.floor(random.number() * items.length)]
  const hosts = Object.entries(workloads).map(([name, { address = [], labels = {} }]) => ({
    name,
    labels,
    address: Arr.ensure(address).join()
  }))
  const tierOf = (...selectors: ReadonlyArray<unknown>): string => {
    const { app, env, role }: Labels = Object.assign({}, ...selectors)
    return `${app} ${env} ${role}`
  }
  const tiers = Arr.groupBy(hosts, ({ labels }) => tierOf(labels))
  const rules = Object.values(ruleSets).flatMap(({ scope, rules = [] }) =>
    rules.map(({ from, to, services }) => ({
      sources: tiers[tierOf(scope, from)] ?? [],
      destinations: tiers[tierOf(scope, to)] ?? [],
      port: Number(/\d+/.exec(String(services)))
    }))
  )

  const connections: Array<Connection> = []
  while (connections.length < connectionCount) {
    const rule = pick(rules)
    const fits = connections.length % 2 === 0
    const [from, to] = fits ? [pick(rule?.sources ?? []), pick(rule?.destinations ?? [])] : [pick(hosts), pick(hosts)]
    if (rule && from && to && from !== to) connections.push([from, to, rule.port])
  }
  return connections
}

const decideAll = (decide: Decide, questions: ReadonlyArray<Parameters<Decide>>): number => {
  let unknown = 0
  for (const question of questions) if (decide(question[0], question[1], question[2]).decision === "unknown") unknown++
  if (unknown > 0) throw new Error("Every host is managed, so each connection must get a verdict")
  return questions.length
}

const prepare = async (rules: number) => {
  const estate = generateEstate({ seed: 1, workloads: 10_000, rules, managed: 1, plain: true })
  const engine = await createEngine()
  const ids = await buildEstateOn(engine, estate)
  const connections = connectionsIn(estate)
  const asked = (party: (host: Host) => Parameters<Decide>[0]): Array<Parameters<Decide>> =>
    connections.map(([from, to, port]) => [party(from), party(to), { proto: 6, port }])
  const byId = asked(({ name }) => ({ workload: ids.workload(name) }))

  // A provision drops the compiled policy, so what follows pays for compiling it and for every host's first lookup.
  const compiling: Array<number> = []
  const firstPass: Array<number> = []
  for (const round of Arr.range(1, 5)) {
    await engine.services.create(firstOrg, { name: `Round ${round}`, servicePorts: [{ proto: 6, port: round }] })
    await engine.provisioning.provision(firstOrg)
    compiling.push(await microsecondsEach(() => engine.decisions.decider(firstOrg).then(() => 1)))
    firstPass.push(await microsecondsEach(async () => decideAll(await engine.decisions.decider(firstOrg), byId)))
  }

  const decide = await engine.decisions.decider(firstOrg)
  await engine.close()
  const byAddress = asked(({ address }) => ({ address }))
  return { estate, connections, decide, byId, byAddress, compiling: median(compiling), firstPass: median(firstPass) }
}

/** Puts connections to both engines, and fails unless they agree. It returns Cedar's requests and the share allowed. */
const checkAgainstCedar = (setting: Awaited<ReturnType<typeof prepare>>, count: number) => {
  const { estate, connections, decide, byId, byAddress } = setting
  const cedar = cedarFor(estate)
  const requests = connections.slice(0, count).map(([from, to, port]) => cedar(from.labels, to.labels, port))
  const allowed = Arr.zip(requests, Arr.zip(byId, byAddress)).filter(([request, questions]) => {
    const isAllowed = request()
    if (questions.some((question) => (decide(...question).decision === "allowed") !== isAllowed)) {
      throw new Error(`Cedar and Firebreak disagree on ${JSON.stringify(questions)}`)
    }
    return isAllowed
  })
  return { requests, allowedShare: allowed.length / count }
}

/** Decisions among 10,000 workloads: beside Cedar, and with ten times the rules. */
export const decisions: Benchmark = async () => {
  const [small, large] = [await prepare(1000), await prepare(10_000)]
  // Cedar keeps policy sets by name, so the estate that it is timed on comes last.
  checkAgainstCedar(large, 2 * cedarBatch)
  const { requests, allowedShare } = checkAgainstCedar(small, 10 * cedarBatch)
  const cost = await race(
    {
      cedar: () => requests.slice(0, cedarBatch).map((request) => request()).length,
      small: () => decideAll(small.decide, small.byId),
      large: () => decideAll(large.decide, large.byId),
      byAddress: () => decideAll(small.decide, small.byAddress)
    },
    { rounds: 15 }
  )
  return [
    { name: "Connections allowed, by both engines alike", value: 100 * allowedShare, unit: "%" },
    { name: "Cedar, 1,000 rules", value: cost("cedar"), unit: "µs" },
    { name: "Firebreak, 1,000 rules", value: cost("small"), unit: "µs" },
    { name: "Firebreak, 1,000 rules, ends given by address", value: cost("byAddress"), unit: "µs" },
    { name: "Firebreak, 10,000 rules", value: cost("large"), unit: "µs" },
    { name: "Rate against Cedar's", value: cost("cedar") / cost("small"), unit: "×", atLeast: 300 },
    { name: "Rate against Cedar's, ends given by address", value: cost("cedar") / cost("byAddress"), unit: "×" },
    { name: "Cost of ten times the rules", value: cost("large") / cost("small"), unit: "×", atMost: 2 },
    { name: "After a provision: compiling 1,000 rules", value: small.compiling / 1000, unit: "ms" },
    { name: "After a provision: compiling 10,000 rules", value: large.compiling / 1000, unit: "ms" },
    { name: "After a provision: each of the first 50,000, 1,000 rules", value: small.firstPass, unit: "µs" },
    { name: "After a provision: each of the first 50,000, 10,000 rules", value: large.firstPass, unit: "µs" }
  ]
}
