/**
 * Makes a company with its true policy, which is written as tersely as a careful person would: a rule within an application
 * stands once for all its environments, an application's callers of one role share a rule, and so do the ports of a service.
 */
import { Array as Arr } from "effect"
import { Chance } from "./Chance.js"
import {
  type Company,
  type Crowd,
  type Group,
  type Habit,
  type Party,
  type Port,
  tcp,
  type TrueRule,
  udp
} from "./model.js"
import type { Blueprint, Shape } from "./shapes.js"

interface Application {
  readonly blueprint: Blueprint
  readonly groups: ReadonlyArray<Group>
}

const rule = (
  from: ReadonlyArray<Party>,
  to: ReadonlyArray<Party>,
  ports: ReadonlyArray<Port>,
  who: Habit["who"] = "all",
  when: Habit["when"] = "always"
): TrueRule => ({ pairs: Arr.cartesian(from, to), ports, who, when })

const having = (groups: ReadonlyArray<Group>, roles: string, env?: string): Array<Group> =>
  groups.filter(({ labels }) => roles.split(" ").includes(labels.role) && (env ?? labels.env) === labels.env)

const innerRules = ({ blueprint, groups }: Application): Array<TrueRule> =>
  blueprint.rules.map(([from, to, ports, who, when]) => {
    const { pairs, ...rest } = rule(having(groups, from), having(groups, to), ports, who, when)
    return { ...rest, pairs: pairs.filter(([a, b]) => a.labels?.env === b.labels?.env) }
  })

const frontOf = ({ blueprint, groups }: Application, env: string): Array<Group> =>
  having(groups, Object.keys(blueprint.roles)[0] ?? "", env)

const callersOf = ({ groups }: Application, env: string): Array<Group> =>
  having(groups, "api app worker batch", env).slice(0, 1)

const callRules = (all: ReadonlyArray<Application>, { calls, environments }: Shape, dice: Chance): Array<TrueRule> => {
  const called = all.map(() => new Set(Arr.makeBy(dice.between(1, calls), () => dice.spread(1, all.length) - 1)))
  return all.flatMap((server, number) => {
    const clients = all.filter((client, index) => client !== server && called[index]?.has(number))
    return ["prod", ...Object.keys(environments)].flatMap((env) => {
      // One side cannot hold one role of this application and another role of that.
      const callers = clients.flatMap((client) => callersOf(client, env))
      return Object.values(Arr.groupBy(callers, ({ labels }) => labels.role)).map((same) =>
        rule(same, frontOf(server, env), [server.blueprint.port], "balanced")
      )
    })
  })
}

/** Reports and exports, which read another application's database. */
const jobRules = (all: ReadonlyArray<Application>, dice: Chance): Array<TrueRule> =>
  dice.some(all, Math.ceil(all.length / 4)).flatMap((client) =>
    dice.some(all, 1).flatMap((server) => {
      const ports = server.blueprint.rules.find(([, to]) => to === "db")?.[2]
      if (client === server || ports === undefined) return []
      const when = dice.pick(["nightly", "weekly", "weekly", "monthly"] as const)
      return rule(callersOf(client, "prod"), having(server.groups, "db", "prod"), ports, "leader", when)
    })
  )

const sharedRules = (groups: ReadonlyArray<Group>, dice: Chance): Array<TrueRule> => {
  const the = (role: string): Array<Group> => having(groups, role)
  const [windows, linux] = Arr.partition(groups, ({ isWindows }) => !isWindows)
  // An agent is never rolled out everywhere.
  const mostly = (whole: TrueRule): TrueRule => ({ ...whole, used: whole.pairs.filter(() => dice.chance(0.97)) })
  const domain = [udp(88), tcp(88), tcp(135), tcp(389), udp(389), tcp(445), tcp(49_152, 65_535)]
  return [
    rule(groups, the("dns"), [udp(53)], "balanced"),
    rule(groups, the("ntp"), [udp(123)], "primary"),
    mostly(rule(linux, the("logs"), [{ ...udp(514), isOneWay: true }], "primary")),
    mostly(rule(the("monitor"), linux, [tcp(9100)])),
    rule(the("monitor"), windows, [tcp(9182)]),
    rule(the("backup"), the("db files store"), [tcp(9102)], "all", "nightly"),
    rule(linux, the("repo"), [tcp(443)], "primary", "weekly"),
    rule(windows, the("dc"), domain, "primary"),
    rule(the("jump"), linux, [tcp(22)], "all", "now and then")
  ]
}

export const companyOf = (shape: Shape, seed: number): Company => {
  const dice = new Chance(seed, 1)
  let hosts = 0
  const group = (labels: Group["labels"], size: number, isWindows = false): Group => {
    const addresses = Arr.makeBy(size, () => `10.1.${Math.floor(hosts / 200)}.${(hosts++ % 200) + 10}`)
    return { labels, addresses, isWindows, standby: size > 1 && dice.chance(0.3) ? addresses.at(-1) : undefined }
  }
  const applications = Arr.makeBy(shape.applications, (index): Application => {
    const blueprint = dice.pick(shape.blueprints)
    const others = Object.entries(shape.environments).flatMap(([env, share]) => (dice.chance(share) ? env : []))
    const groups = Arr.cartesian(["prod", ...others], Object.entries(blueprint.roles)).flatMap(
      ([env, [role, most]]) => {
        if (env !== "prod" && blueprint.extras.includes(role)) return []
        const size = env === "prod" ? dice.spread(Math.ceil(most / 4), most) : dice.between(1, Math.ceil(most / 6))
        return group({ app: `app${index + 1}`, env, role }, size, blueprint.isWindows)
      }
    )
    return { blueprint, groups }
  })
  const hasDomain = applications.some(({ blueprint }) => blueprint.isWindows)
  const core = Object.entries({ dns: 3, ntp: 2, logs: 2, monitor: 1, backup: 1, repo: 1, jump: 1, scanner: 1 })
  const groups = [
    ...applications.flatMap((each) => each.groups),
    ...core.map(([role, size]) => group({ app: "core", env: "prod", role }, size)),
    ...(hasDomain ? [group({ app: "directory", env: "prod", role: "dc" }, 3, true)] : [])
  ]

  const octet = (): number => dice.between(1, 254)
  const desks = Arr.makeBy(400, (index) => `172.20.${index % 2}.${20 + (index >> 1)}`)
  const offices: Crowd = { addresses: desks, atOnce: 25 }
  const customers: Crowd = {
    addresses: Arr.makeBy(2000, () => `${dice.between(11, 99)}.${octet()}.${octet()}.${octet()}`),
    atOnce: 40
  }
  const partners = Arr.makeBy(3, (index): Crowd => ({ addresses: [`203.0.${index}.7`, `203.0.${index}.9`], atOnce: 2 }))
  const rules = [
    ...applications.flatMap(innerRules),
    ...callRules(applications, shape, dice),
    ...jobRules(applications, dice),
    ...sharedRules(groups, dice),
    ...dice.some(applications, Math.ceil(applications.length / 4)).map((each, index) => {
      const [front, ports] = [frontOf(each, "prod"), [each.blueprint.port]]
      return index % 3 === 1
        ? rule([customers], front, ports, "primary")
        : rule([offices], front, ports, "primary", "working days")
    }),
    ...partners.flatMap((partner) =>
      dice.some(applications, 1).map((each) => rule(callersOf(each, "prod"), [partner], [tcp(443)], "balanced"))
    )
  ]
  const isOfUse = ([from, to]: readonly [Party, Party]): boolean => from !== to || from.addresses.length > 1
  return {
    groups,
    crowds: [offices, customers, ...partners],
    ipLists: dice.chance(0.5) ? { Offices: ["172.20.0.0/23"] } : {},
    rules: rules.filter(({ pairs }) => pairs.some(isOfUse))
  }
}
