// What a company's hosts do, day by day. Days 0 to 6 are the week that is learnt from, and 7 to 13 the week that is scored.
import { Array as Arr } from "effect"
import { Chance } from "./Chance.js"
import type { Company, Group, Party, Port, Sighting, TrueRule } from "./model.js"

export const week = 7

const isWorkingDay = (day: number): boolean => day % week < 5

/** The standby takes the place of the first host when the second week begins. */
const runningOn = ({ addresses, standby }: Group, day: number): ReadonlyArray<string> =>
  standby === undefined ? addresses : day < week ? addresses.slice(0, -1) : [standby, ...addresses.slice(1, -1)]

/** Outside production, an application is used on some working days only, and has a tenth of the traffic. */
const isAwake = ({ labels }: Party, day: number, seed: number): boolean =>
  labels === undefined ||
  labels.env === "prod" ||
  (isWorkingDay(day) &&
    new Chance(2 * week * seed + day, Number(labels.app.slice(3)) * 16 + labels.env.length).chance(0.7))

const daysOf = ({ when }: TrueRule, dice: Chance): Array<number> => {
  const [days, chosen] = [Arr.range(0, 2 * week - 1), dice.below(4 * week)]
  if (when === "always" || when === "nightly") return days
  if (when === "weekly") return days.filter((day) => day % week === chosen % week)
  return days.filter(when === "monthly" ? (day) => day === chosen : isWorkingDay)
}

/** The traffic of one rule over both weeks. */
export const trafficOf = (rule: TrueRule, dice: Chance, seed: number): Array<Sighting> => {
  const { when, who, ports, used = rule.pairs } = rule
  const usual = when === "always" ? dice.spread(20, 3000) : when === "working days" ? dice.spread(5, 100) : 3
  const about = (party: Party, day: number): ReadonlyArray<string> =>
    party.labels ? runningOn(party, day) : dice.some(party.addresses, party.atOnce)
  const sightings: Array<Sighting> = []
  const meet = (day: number, [source, destination]: [string, string], port: Port, mean: number): void => {
    const { proto, first, last, isOneWay } = port
    const [ends, fate] = [{ day, source, destination, proto }, isOneWay ? "one way" : "answered"] as const
    if (first === last)
      sightings.push({ ...ends, port: first, count: dice.between(Math.ceil(mean / 2), 2 * mean), fate })
    else for (const _ of Arr.range(1, 3)) sightings.push({ ...ends, port: dice.between(first, last), count: 1, fate })
  }
  for (const day of daysOf(rule, dice)) {
    for (const [from, to] of when === "now and then" ? dice.some(used, 3) : used) {
      const isOwn = [from, to].every(({ labels }) => labels?.app.startsWith("app"))
      if (isOwn && when === "always" && !isAwake(from, day, seed)) continue
      const mean = isOwn && from.labels?.env !== "prod" ? Math.ceil(usual / 10) : usual
      const servers = about(to, day)
      for (const source of about(from, day).slice(0, who === "leader" ? 1 : undefined)) {
        const others = servers.filter((server) => server !== source)
        const met = who === "all" ? others : who === "balanced" ? dice.some(others, 2) : others.slice(0, 1)
        for (const destination of when === "now and then" ? dice.some(met, 2) : met) {
          for (const port of ports) meet(day, [source, destination], port, mean)
        }
      }
    }
  }
  return sightings
}

const usualPorts = [21, 22, 23, 25, 53, 80, 110, 111, 135, 139, 143, 443, 445, 993, 1433, 3306, 3389, 5432, 5900, 8080]

/** The scans of the first week. A probe is answered where its port is open. */
export const scansOf = ({ groups, crowds, rules }: Company, dice: Chance): Array<Sighting> => {
  const open = new Map(groups.map((group) => [group as Party, new Set(group.isWindows ? [135, 445, 3389] : [22])]))
  for (const { pairs, ports } of rules) {
    for (const [, to] of pairs) for (const { first, proto } of ports) if (proto === 6) open.get(to)?.add(first)
  }
  const hosts = groups.flatMap((group) => runningOn(group, 0).map((address) => ({ address, group })))
  const probes = (day: number, source: string, targets: typeof hosts, ports: ReadonlyArray<number>): Array<Sighting> =>
    Arr.cartesian(targets, ports).map(([{ address, group }, port]) => {
      const fate = open.get(group)?.has(port) ? "answered" : "unanswered"
      return { day, source, destination: address, proto: 6, port, count: dice.between(1, 2), fate }
    })
  const [worm = "", prober = "", creeper = ""] = dice.some(hosts, 3).map(({ address }) => address)
  const scanner = groups.find(({ labels }) => labels.role === "scanner")?.addresses[0] ?? ""
  const [days, anyDay] = [Arr.range(0, week - 1), (): number => dice.below(week)]
  const [desk = ""] = dice.some(crowds[0]?.addresses ?? [], 1)
  const scanned = dice.some(hosts, 60)
  const noise = Arr.makeBy(100, () => `${dice.between(101, 126)}.${dice.below(256)}.${dice.below(256)}.9`).flatMap(
    (source) => probes(anyDay(), source, dice.some(scanned.slice(0, 4), 1), [dice.pick([22, 23, 3389])])
  )
  return [
    ...probes(anyDay(), worm, dice.some(hosts, dice.spread(20, 300)), dice.pick([[445], [22], [22, 445, 3389]])),
    ...probes(anyDay(), prober, dice.some(hosts, 2), [...usualPorts, ...Arr.makeBy(80, () => dice.spread(1, 65_535))]),
    ...days.flatMap((day) => probes(day, creeper, dice.some(hosts, 5), [3389])),
    ...days.flatMap((day) => probes(day, scanner, scanned, usualPorts)),
    ...probes(anyDay(), desk, hosts.slice(0, 50), [443, 5432]),
    ...noise.map((probe) => ({ ...probe, fate: "rejected" as const }))
  ].filter(({ source, destination }) => source !== destination)
}

/** Clients that keep trying a port which their server has long given up. */
export const leftoversOf = (real: ReadonlyArray<Sighting>, dice: Chance): Array<Sighting> =>
  dice
    .some(
      real.filter(({ port }) => port === 5432 || port === 3306),
      2
    )
    .flatMap((one) => Arr.makeBy(week, (day) => ({ ...one, day, port: 11_211, count: 200, fate: "unanswered" })))
