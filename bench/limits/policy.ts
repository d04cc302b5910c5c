// Policies that tell every workload apart, or that have very many scopes or rules.
import { createEngine, type Engine, firstOrg } from "@firebreak/core"
import { buildEstateOn, type Estate } from "@firebreak/testing"
import { Array as Arr } from "effect"
import { digestsOn } from "../scale/digests.js"
import { addressOf, type Case } from "./Case.js"

type Rules = NonNullable<NonNullable<Estate["ruleSets"]>[string]["rules"]>
type Labels = Readonly<Record<string, string>>

const hosts = (count: number, labelsOf: (n: number) => Labels = () => ({})): Estate["workloads"] =>
  Object.fromEntries(
    Arr.makeBy(count, (n) => [`h${n}`, { address: addressOf(n), mode: "full", labels: labelsOf(n) }] as const)
  )

export const stepsOn = async (estate: Estate, prepare?: (engine: Engine) => Promise<unknown>): ReturnType<Case> => {
  const { labels, workloads, ...policy } = estate
  const engine = await createEngine()
  await buildEstateOn(engine, { labels, workloads, pending: policy })
  await prepare?.(engine)
  const { items } = await engine.workloads.list(firstOrg)
  const [first, last] = [Arr.unsafeGet(items, 0).id, Arr.unsafeGet(items, items.length - 1).id]
  const question = { source: { workload: first }, destination: { workload: last }, proto: 6, port: 22 }
  const steps = {
    "a provision": () => engine.provisioning.provision(firstOrg),
    "the first host's policy": () => engine.agents.policy(firstOrg, first),
    "every host's digest": () =>
      digestsOn(
        engine,
        items.map(({ id }) => id)
      ),
    "the ransomware summary": () => engine.ransomware.summary(firstOrg),
    "an explanation": () => engine.decisions.explain(firstOrg, question),
    "a blast radius": () => engine.blastRadius.from(firstOrg, { workload: first })
  }
  return { steps }
}

const toEach = (count: number, actorOf: (n: number) => Rules[number]["to"]): Rules =>
  Arr.makeBy(count, (n) => ({ from: "all", to: actorOf(n), services: "tcp/22" }))

const bothWays = (rules: Rules): Rules => [
  ...rules,
  ...rules.map((rule) => ({ ...rule, from: rule.to, to: rule.from }))
]

const byName = (n: number): string => `workload:h${n}`

const assertAlways = (engine: Engine): Promise<unknown> =>
  engine.assertions.create(firstOrg, {
    name: "SSH",
    reaches: "always",
    sources: [],
    destinations: [],
    services: [{ proto: 6, port: 22 }]
  })

export const policyCases: Readonly<Record<string, Case>> = {
  "A rule to each host": (share) =>
    stepsOn({ workloads: hosts(3000 * share), ruleSets: { SSH: { rules: toEach(3000 * share, byName) } } }),

  "Rules both ways, asserted": (share) =>
    stepsOn(
      { workloads: hosts(3000 * share), ruleSets: { SSH: { rules: bothWays(toEach(3000 * share, byName)) } } },
      assertAlways
    ),

  "A label for each host": (share) =>
    stepsOn({
      workloads: hosts(3000 * share, (n) => ({ app: `a${n}` })),
      ruleSets: { SSH: { rules: bothWays(toEach(3000 * share, (n) => ({ app: `a${n}` }))) } }
    }),

  "Shared rules, and one for each host": (share) => {
    const appOf = (n: number): Labels => ({ app: `a${n}` })
    const shared: Rules = Arr.makeBy(20, (n) => ({ from: { role: `r${n}` }, to: "all", services: "tcp/22" }))
    const own: Rules = Arr.makeBy(3000 * share, (n) => ({ from: appOf(n ^ 1), to: appOf(n), services: "tcp/22" }))
    return stepsOn({
      workloads: hosts(3000 * share, (n) => ({ ...appOf(n), role: `r${n % 40}` })),
      ruleSets: { SSH: { rules: [...shared, ...own] } }
    })
  },

  "Many scopes": (share) => {
    const roleOf = (n: number): Labels => ({ role: `r${n % 10}` })
    return stepsOn({
      workloads: hosts(2000 * share, (n) => ({ app: `a${n >> 1}`, ...roleOf(n) })),
      ruleSets: {
        Apps: {
          scope: Arr.makeBy(1000 * share, (n) => ({ app: `a${n}` })),
          rules: Arr.makeBy(1000, (n) => ({ from: roleOf(n), to: roleOf(n ^ 1), services: `tcp/${20 + n}` }))
        }
      }
    })
  },

  "Many rules in one ruleset": (share) => {
    const appOf = (n: number): Labels => ({ app: `a${n % 200}` })
    const ruleOf = (n: number): Rules[number] => ({ from: appOf(n), to: appOf(n >> 3), services: `tcp/${20 + n}` })
    return stepsOn({ workloads: hosts(2000, appOf), ruleSets: { All: { rules: Arr.makeBy(10_000 * share, ruleOf) } } })
  }
}
