import { checkOptions, type RuleSetSpec, type RuleSpec } from "@firebreak/core/internal"
import { Array as Arr } from "effect"
import { Dice } from "./Dice.js"
import type { Estate, WorkloadSpec } from "./model.js"

export interface GeneratorOptions {
  /** The same options give the same estate. The workloads do not depend on `rules`. */
  readonly seed: number
  readonly workloads: number
  /** How many allow rules the applications have between them. */
  readonly rules: number
  /** The default is one application for each 100 workloads, and at least three. */
  readonly apps?: number
  /** The share of workloads that have an agent, from 0 to 1. The default is 0.9. */
  readonly managed?: number
  /** Leaves only label-scoped allow rules, with every agent online and in full enforcement. */
  readonly plain?: boolean
}

type Choices<A> = Arr.NonEmptyReadonlyArray<A>

// A value that is listed more often is drawn more often.
const roles: Choices<string> = ["web", "web", "web", "api", "api", "worker", "worker", "db", "cache", "queue"]
const envs: Choices<string> = ["prod", "prod", "prod", "staging", "dev"]
const locs: Choices<string> = ["virginia", "oregon", "dublin", "singapore"]
const modes: Choices<WorkloadSpec["mode"]> = ["full", "full", "full", "selective", "visibility_only", "idle"]
const usualPorts: Readonly<Record<string, number>> = { web: 443, api: 8443, db: 5432, cache: 6379, queue: 5672 }

const appName = (index: number): string => `app${index + 1}`

const workloadAt = (index: number, dice: Dice, options: Required<GeneratorOptions>): [string, WorkloadSpec] => {
  const app = dice.below(options.apps)
  // Each application runs in two locations.
  const loc = locs[(app + dice.below(2)) % locs.length] ?? locs[0]
  const labels = { app: appName(app), role: dice.pick(roles), env: dice.pick(envs), loc }
  const name = `${labels.app}-${labels.role}-${labels.env}-${index + 1}`
  const [subnet, host] = [Math.floor(index / 250), (index % 250) + 1]
  const address = `10.${subnet >> 8}.${subnet & 255}.${host}`
  const isManaged = dice.chance(options.managed)
  if (options.plain) return [name, { labels, address, ...(isManaged && { mode: "full" }) }]
  return [
    name,
    {
      labels,
      address: dice.chance(0.1) ? [address, `fd00:${subnet.toString(16)}::${host.toString(16)}`] : address,
      ...(dice.chance(0.2) && { os: "win-x86_64-server" }),
      ...(isManaged && { mode: dice.pick(modes), offline: dice.chance(0.02), suspended: dice.chance(0.005) })
    }
  ]
}

const ruleIn = (env: string, dice: Dice, options: Required<GeneratorOptions>): RuleSpec => {
  const role = dice.pick(roles)
  const port = (dice.chance(0.6) ? usualPorts[role] : undefined) ?? 9000 + dice.below(1000)
  const rule = { to: { role }, services: dice.chance(0.1) ? `tcp/${port}-${port + 20}` : `tcp/${port}` }
  if (!options.plain && dice.chance(0.05)) return { ...rule, from: "ipList:Offices" }
  const from = { role: dice.pick(roles) }
  if (dice.chance(0.8)) return { ...rule, from }
  return { ...rule, from: { ...from, app: appName(dice.below(options.apps)), env }, extraScope: true }
}

/** What a company has beside its applications' own rules. */
const commonPolicy = {
  labelGroups: { "Non-production": { key: "env", labels: ["staging", "dev"] } },
  ipLists: { Offices: ["192.168.0.0/16", "!192.168.200.0/24", "2001:db8:10::/48"] },
  ruleSets: {
    Baseline: { denyRules: [{ from: "ipList:any", to: "all", services: "S-TELNET", override: true }] }
  },
  boundaries: {
    "Keep non-production out": { from: { env: "@Non-production" }, to: { env: "prod" }, services: "All Services" }
  }
} satisfies Estate

const checkCount = (name: string, value: number, min: number, max: number): void => {
  if (!Number.isInteger(value) || value < min || value > max) {
    throw new RangeError(`\`${name}\` must be an integer from ${min} to ${max}`)
  }
}

/** A company of any size: tiered applications in three environments, with a ruleset for each application in each. */
export const generateEstate = (given: GeneratorOptions): Estate => {
  checkOptions(given, { seed: true, workloads: true, rules: true, apps: true, managed: true, plain: true })
  const { apps = Math.max(3, Math.ceil(given.workloads / 100)), managed = 0.9, plain = false } = given
  const options = { ...given, apps, managed, plain }
  checkCount("seed", options.seed, 0, 2 ** 32 - 1)
  checkCount("workloads", options.workloads, 0, 10_000_000)
  checkCount("rules", options.rules, 0, 10_000_000)
  checkCount("apps", apps, 1, 1_000_000)
  if (!(managed >= 0 && managed <= 1)) throw new RangeError("`managed` must be from 0 to 1")

  const [hostDice, ruleDice] = [new Dice(options.seed, 1), new Dice(options.seed, 2)]
  const ruleSets: Record<string, RuleSetSpec & { readonly rules: Array<RuleSpec> }> = {}
  for (let index = 0; index < options.rules; index++) {
    const scope = { app: appName(index % apps), env: ruleDice.pick(envs) }
    const ruleSet = (ruleSets[`${scope.app} ${scope.env}`] ??= { scope, rules: [] })
    ruleSet.rules.push(ruleIn(scope.env, ruleDice, options))
  }

  return {
    labels: { app: Arr.makeBy(apps, appName), role: Arr.dedupe(roles), env: Arr.dedupe(envs), loc: locs },
    workloads: Object.fromEntries(
      Array.from({ length: options.workloads }, (_, index) => workloadAt(index, hostDice, options))
    ),
    ...(plain ? { ruleSets } : { ...commonPolicy, ruleSets: { ...ruleSets, ...commonPolicy.ruleSets } })
  }
}
