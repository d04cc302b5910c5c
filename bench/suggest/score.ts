/**
 * Scores the suggestions for one company. The engine gets its hosts and one week's log, and never its policy. What it
 * writes to the draft is then held against the next week's traffic, the scans and the true policy.
 */
import { type Engine, firstOrg, onBehalfOf, type SuggestionReport, systemCaller } from "@firebreak/core"
import { createDouble, type Estate } from "@firebreak/testing"
import { Effect, Runtime } from "effect"
import { parseAddress } from "../../packages/core/src/base/addresses/address.js"
import { ensure } from "../../packages/core/src/base/runtime/ensure.js"
import { ServerIdentity } from "../../packages/core/src/base/runtime/ServerIdentity.js"
import { Evaluator } from "../../packages/core/src/evaluator/decisions/Evaluator.js"
import { matchesOf } from "../../packages/core/src/evaluator/decisions/matching.js"
import { Store } from "../../packages/core/src/store/catalog/Store.js"
import { Chance } from "./Chance.js"
import { companyOf } from "./company.js"
import { logOf } from "./logs.js"
import type { Company, Party, Port, Sighting } from "./model.js"
import type { Shape } from "./shapes.js"
import { leftoversOf, scansOf, trafficOf, week } from "./traffic.js"

export interface Score {
  readonly hosts: number
  /** Percentages of the later week's connections, with the recommended rules and then with those for review too. */
  readonly recommended: number
  readonly withReview: number
  /** The same as the last, where each source, destination and port counts once. */
  readonly flowsWithReview: number
  /** The probes that the true policy forbids and that some suggestion allows. */
  readonly probesAllowed: ReadonlyArray<string>
  /** The pairs of groups between which the true policy allows nothing, and some suggestion does. */
  readonly opened: ReadonlyArray<string>
  readonly rules: number
  readonly trueRules: number
  /** The rules that are recommended once the recommended are applied, and anything suggested once all are. */
  readonly suggestedAgain: number
  readonly wrongLabels: number
  readonly missed: ReadonlyArray<Sighting>
  readonly report: SuggestionReport
}

const startSeconds = Date.parse("2025-03-03T00:00:00Z") / 1000

type Allows = (source: string, destination: string, traffic: Pick<Sighting, "proto" | "port"> | null) => boolean

/** Whether a rule of the draft takes in some traffic between two addresses, or with null any at all. */
const draftOf = async (engine: Engine): Promise<Allows> => {
  const evaluator = await Effect.gen(function* () {
    const { view } = yield* (yield* Store).read(firstOrg, ["policy", "read"])
    return new Evaluator(view, yield* ServerIdentity, "intended")
  }).pipe(onBehalfOf(systemCaller), Runtime.runPromise(engine.runtime))
  const ends = new Map<string, ReturnType<Evaluator["endOf"]>>()
  const endOf = (ip: string) => ensure(ends, ip, () => evaluator.endOf(parseAddress(ip) ?? 0n))
  return (source, destination, traffic) => matchesOf(endOf(source), endOf(destination), traffic).length > 0
}

const truthOf = ({ groups, crowds, rules }: Company): Allows => {
  const parties = new Map([...groups, ...crowds].flatMap((party) => party.addresses.map((ip) => [ip, party])))
  const allowed = new Map<Party | undefined, Map<Party | undefined, Array<Port>>>()
  for (const { pairs, ports } of rules) {
    for (const [from, to] of pairs) {
      const targets = ensure(allowed, from, () => new Map<Party | undefined, Array<Port>>())
      ensure(targets, to, () => []).push(...ports)
    }
  }
  // What is open to the public is open to any stranger.
  const partyOf = (ip: string): Party | undefined => parties.get(ip) ?? crowds[1]
  const portsOf = (from: Party | undefined, to: string): Array<Port> => allowed.get(from)?.get(partyOf(to)) ?? []
  return (source, destination, traffic) =>
    [
      ...portsOf(partyOf(source), destination),
      ...(source.startsWith("203.") ? portsOf(crowds[1], destination) : [])
    ].some(
      ({ proto, first, last }) => !traffic || (proto === traffic.proto && first <= traffic.port && traffic.port <= last)
    )
}

const nameOf = ({ labels, addresses }: Party): string => (labels ? Object.values(labels).join("/") : `${addresses[0]}`)

const openedIn = ({ groups, crowds }: Company, draft: Allows, truth: Allows): Array<string> => {
  const parties = [...groups, ...crowds]
  return parties.flatMap((from) =>
    parties.flatMap((to) => {
      const [source = "", destination = ""] = [from.addresses[0], to.addresses.at(-1)]
      const isOpened = source !== destination && draft(source, destination, null) && !truth(source, destination, null)
      return isOpened ? `${nameOf(from)} to ${nameOf(to)}` : []
    })
  )
}

const keyOf = ({ source, destination, proto, port }: Sighting): string => `${source} ${destination} ${proto}/${port}`
const countOf = (sightings: ReadonlyArray<Sighting>): number => sightings.reduce((sum, { count }) => sum + count, 0)
const distinct = (sightings: ReadonlyArray<Sighting>): Array<string> => [...new Set(sightings.map(keyOf))]

export const scoreOf = async (shape: Shape, seed: number): Promise<Score> => {
  const [company, dice] = [companyOf(shape, seed), new Chance(seed, 2)]
  const real = company.rules.flatMap((rule) => trafficOf(rule, dice, seed))
  const [first, later] = [real.filter(({ day }) => day < week), real.filter(({ day }) => day >= week)]
  const scans = scansOf(company, dice)
  const text = logOf([...first, ...scans, ...leftoversOf(first, dice)], { ...shape, startSeconds }, dice)
  const hosts = new Map(company.groups.flatMap(({ addresses, labels }) => addresses.map((ip) => [ip, labels])))
  const workloads: Estate["workloads"] = Object.fromEntries(
    Array.from(hosts, ([address, labels]) => [
      address,
      dice.chance(shape.unlabelled) ? { address } : { address, labels }
    ])
  )
  const now = new Date((startSeconds + week * 86_400) * 1000)
  const { engine, close } = await createDouble({ now, estate: { workloads, ipLists: company.ipLists } })
  try {
    await engine.flowImports.importLogs(firstOrg, { logs: [{ name: "week.log", text }] })
    const suggest = () => engine.suggestions.suggest(firstOrg, { limit: 100_000 })
    const apply = async (chosen: SuggestionReport["suggestions"]): Promise<Allows> => {
      if (chosen.length > 0) await engine.suggestions.apply(firstOrg, { ids: chosen.map(({ id }) => id) })
      return draftOf(engine)
    }

    // The operator labels each host that is listed, as its suggestions ask, and corrects a wrong proposal.
    let wrongLabels = 0
    for (const { workload, proposed } of shape.unlabelled > 0 ? (await suggest()).unlabelled : []) {
      const labels = Object.entries(hosts.get(workload.name) ?? {})
      if (proposed.some(({ key, value }) => !labels.some((own) => own.join() === `${key},${value}`))) wrongLabels++
      const ids = await Promise.all(labels.map(([key, value]) => labelIn(engine, key, value)))
      await engine.workloads.update(firstOrg, workload.id, { labels: ids })
    }

    const report = await suggest()
    const sure = await apply(report.suggestions.filter(({ isRecommended }) => isRecommended))
    const second = await suggest()
    const draft = await apply(second.suggestions.filter(({ kind }) => kind === "allow"))
    const third = await suggest()
    const truth = truthOf(company)
    const blockedBy = (allows: Allows, all: ReadonlyArray<Sighting>): Array<Sighting> =>
      all.filter((each) => !allows(each.source, each.destination, each))
    const missed = blockedBy(draft, later)
    return {
      hosts: hosts.size,
      recommended: 100 - (100 * countOf(blockedBy(sure, later))) / countOf(later),
      withReview: 100 - (100 * countOf(missed)) / countOf(later),
      flowsWithReview: 100 - (100 * distinct(missed).length) / distinct(later).length,
      probesAllowed: distinct(blockedBy(truth, scans).filter((each) => draft(each.source, each.destination, each))),
      opened: openedIn(company, draft, truth),
      rules: report.suggestions.length,
      trueRules: company.rules.length,
      suggestedAgain: second.numRecommended + third.suggestions.length,
      wrongLabels,
      missed,
      report
    }
  } finally {
    await close()
  }
}

const labelIn = async (engine: Engine, key: string, value: string) => {
  const { items } = await engine.labels.list(firstOrg, { key, value })
  return (items.find((label) => label.value === value) ?? (await engine.labels.create(firstOrg, { key, value }))).id
}
