import { arbitraries as any, judge, naive, searchSettings } from "@firebreak/testing/properties"
import { Array as Arr, Record } from "effect"
import { describe, expect, it } from "vitest"
import { firstOrg as org } from "../../../src/index.js"
import { asSent, forEstates } from "../../estates.js"

const { effort } = searchSettings()

/** Gives one side of a rule to so many others that their offers are shared, and each ruleset enough scopes for an index. */
const crowded = any.estate.map((estate) => {
  const all = Object.values(estate.ruleSets).flatMap(({ rules }) => rules)
  const ruleSets = Record.map(estate.ruleSets, ({ rules, scope, ...ruleSet }) => {
    const [{ from, to, resolveFrom, resolveTo, services }] = rules
    const others = Arr.makeBy(34, (n) => all[n % all.length])
    const ports = (n) => (services.length === 0 ? [] : [`tcp/${79 + (n % 5)}`])
    const sharing = [
      ...others.map((other, n) => ({ ...other, to, resolveTo, services: ports(n) })),
      ...others.slice(0, 3).map((other) => ({ ...other, from, resolveFrom }))
    ]
    const unused = scope.length === 0 ? [] : Arr.makeBy(8, (n) => ({ rack: `r${n}` }))
    return { ...ruleSet, scope: [...unused, ...scope], rules: [...rules, ...sharing] }
  })
  return { ...estate, labels: { ...estate.labels, rack: Arr.makeBy(8, (n) => `r${n}`) }, ruleSets }
})

describe("many rules that share a side", { timeout: 120_000 * effort }, () => {
  it("decide connections as the naive evaluator does, and as the hosts' policies do", async () => {
    const seen = new Set()
    await forEstates({ runs: 6, estates: crowded }, any.questions(40), async ({ engine, ids }, questions) => {
      const world = await naive.readWorld(engine, org, "active")
      for (const { from, to, flow } of questions) {
        const [source, destination] = [from, to].map((party) => any.endOf(ids, party))
        const question = { source, destination, ...flow }
        const { decision, boundary, outbound, inbound } = await engine.decisions.explain(org, question)
        const outcome = { decision, boundary, outbound: outbound.verdict, inbound: inbound.verdict }
        expect(naive.decide(world, source, destination, [flow]), JSON.stringify(question)).toContainEqual(outcome)
        seen.add(decision)
        const host = world.workloads.find(({ id }) => id === destination.workload)
        const isLocal =
          source.workload === host?.id || host?.addresses.some(({ address }) => address === outbound.address)
        if (!host || isLocal || inbound.verdict === null || outbound.address === null) continue
        const policy = asSent(await engine.agents.policy(org, host.id))
        expect(judge(policy, "inbound", outbound.address, flow).verdict).toBe(inbound.verdict)
      }
    })
    expect(seen.size).toBe(4)
  })
})
