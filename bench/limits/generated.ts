// Shapes that nobody chose. A seed decides how many labels there are, and which kinds of side and scope the rules favour.
import type { Estate } from "@firebreak/testing"
import { Array as Arr, Record, Utils } from "effect"
import { addressOf, type Case } from "./Case.js"
import { stepsOn } from "./policy.js"

type RuleSet = NonNullable<Estate["ruleSets"]>[string]
type Side = NonNullable<RuleSet["rules"]>[number]["from"]

const [mostHosts, mostRules] = [3000, 3000]

const estateFrom = (seed: number, share: number): Estate => {
  const random = new Utils.PCGRandom(0, seed, 0, 1)
  const below = (bound: number): number => Math.floor(random.number() * bound)
  const pick = <A>(items: ReadonlyArray<A>): A => Arr.unsafeGet(items, below(items.length))
  // The shape is drawn first, so that it is the same at every size.
  const hosts = mostHosts * share
  const valuesOf = Record.map({ app: 0, env: 0, role: 0 }, () => pick([3, 30, hosts / 10, hosts]))
  const [scopesEach, rulesEach] = [pick([0, 1, 20]), pick([1, 30, 300])]
  const weights = Arr.makeBy(6, () => pick([0, 1, 1, 8]))

  const valueOf = (key: keyof typeof valuesOf): string => `${key}${below(valuesOf[key])}`
  const sides: ReadonlyArray<() => Side> = [
    () => "all",
    () => `workload:h${below(hosts)}`,
    () => ({ role: valueOf("role") }),
    () => ({ role: `!${valueOf("role")}` }),
    () => ({ env: Arr.dedupe(Arr.makeBy(10, () => valueOf("env"))) }),
    () => ({ env: valueOf("env"), role: valueOf("role") })
  ]
  const favoured = [
    ...sides.flatMap((side, index) => Array.from({ length: weights[index] ?? 0 }, () => side)),
    ...sides
  ]
  const ruleOf = () => ({
    from: pick(favoured)(),
    to: pick(favoured)(),
    services: `tcp/${pick([22, 1 + below(60_000)])}`
  })
  const ruleSetOf = (): RuleSet => ({
    ...(scopesEach > 0 && { scope: Arr.dedupe(Arr.makeBy(scopesEach, () => valueOf("app"))).map((app) => ({ app })) }),
    rules: Arr.makeBy(rulesEach, () => ({ ...ruleOf(), extraScope: scopesEach > 0 && below(4) === 0 })),
    denyRules: below(4) === 0 ? [{ ...ruleOf(), override: below(2) === 0 }] : []
  })
  const hostOf = (n: number) => ({
    address: addressOf(n),
    mode: pick(["full", "selective"] as const),
    labels: Record.map(valuesOf, (_, key) => valueOf(key))
  })
  return {
    labels: Record.map(valuesOf, (count, key) => Arr.makeBy(count, (n) => `${key}${n}`)),
    workloads: Object.fromEntries(Arr.makeBy(hosts, (n) => [`h${n}`, hostOf(n)])),
    ruleSets: Object.fromEntries(Arr.makeBy((mostRules * share) / rulesEach, (n) => [`Rules ${n}`, ruleSetOf()]))
  }
}

export const generatedCases: Readonly<Record<string, Case>> = Object.fromEntries(
  Arr.range(1, 6).map((seed) => [`Generated ${seed}`, (share: number) => stepsOn(estateFrom(seed, share))])
)
