/**
 * Makes one rule of a service that nearly every host uses or offers.
 *
 * Of the links that have one end and one port in common, the other ends are "talkers". One side stands for them all if they
 * are most of the hosts of their environments, or of their roles. That side names only the environments that talked, and
 * leaves out each role and each application that did not. So what it takes in beyond the talkers is a few groups of
 * applications that talked, and workloads that have no labels to go by.
 */
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { RuleSide } from "../../evaluator/meaning/scopes.js"
import { admits, selectorOf } from "../../evaluator/meaning/selectors.js"
import type { LabelId } from "../../records/labels.js"
import type { Environment, HostGroup, Instance } from "./Estate.js"
import { type Candidate, entriesOfPorts, hostsIn, portsKey, sharedSide, type Side } from "./parties.js"
import type { Judges } from "./triage.js"

const least = {
  /** Of the hosts that the side takes in, and of the applications. */
  share: 0.8,
  applications: 3,
  /** Applications in which one role talks, for a side that takes in only some roles. */
  applicationsOfRole: 5
}

/** Of the hosts that the side takes in, those of groups that did not talk. */
const mostSilentShare = 0.1

const other = { consumers: "providers", providers: "consumers" } as const

type Member = HostGroup & { readonly instance: Instance }

const isMember = (group: Side["parties"][number] | undefined): group is Member =>
  group?.kind === "labelled" && group.instance !== null

const applicationsOf = (groups: ReadonlyArray<HostGroup>): Set<LabelId> =>
  new Set(groups.flatMap(({ instance }) => instance?.application ?? []))

const rolesOf = (groups: ReadonlyArray<HostGroup>): Set<LabelId | null> => new Set(groups.map(({ role }) => role))

const present = (roles: Iterable<LabelId | null>): Array<LabelId> => [...roles].filter((role) => role !== null)

interface Search {
  readonly talkers: ReadonlyArray<Member>
  /** The service's own instance, which needs no traffic to count as talking. */
  readonly own: Instance | null
  readonly isForbidden: (groups: ReadonlyArray<HostGroup>) => boolean
}

export class SharedServices {
  private readonly byEnvironment: ReadonlyMap<Environment, ReadonlyArray<Member>>
  private readonly sizes: ReadonlyMap<Environment, number>
  private readonly admitted = new Map<string, ReadonlyArray<HostGroup>>()

  constructor(private readonly judges: Judges) {
    this.byEnvironment = groupBy(judges.estate.groups.filter(isMember), ({ instance }) => instance.environment)
    this.sizes = new Map(Array.from(this.byEnvironment, ([environment, groups]) => [environment, hostsIn(groups)]))
  }

  /** Joins the candidates for which one side on `side` can stand. Each has one party there, and one port. */
  *join(candidates: ReadonlyArray<Candidate>, side: RuleSide): Paced<Array<Candidate>> {
    const joined: Array<Candidate> = []
    const keyOf = (candidate: Candidate): string => `${candidate[other[side]].key} ${portsKey(candidate.ports)}`
    for (const bundle of groupBy(candidates, keyOf).values()) {
      let rest: ReadonlyArray<Candidate> = bundle
      // Doubtful traffic must not widen a rule that is applied unseen, so it gets its turn only afterwards.
      for (const isSure of bundle.length < least.applications ? [] : [true, false]) {
        const talking = rest.filter(({ doubts }) => !isSure || doubts.length === 0)
        for (const found of yield* this.sidesFor(this.searchFor(bundle[0], talking, side))) {
          const parties = new Set(found.parties)
          const isTaken = (candidate: Candidate): boolean => candidate[side].parties.every((each) => parties.has(each))
          const taken = rest.filter(isTaken)
          const doubts = isSure ? [] : [...new Set(taken.flatMap((each) => each.doubts))].sort()
          joined.push({ ...bundle[0], [side]: found, links: taken.flatMap(({ links }) => links), doubts })
          rest = rest.filter((candidate) => !isTaken(candidate))
        }
      }
      for (const candidate of rest) joined.push(candidate)
      yield
    }
    return joined
  }

  private searchFor(example: Candidate, talking: ReadonlyArray<Candidate>, side: RuleSide): Search {
    const [{ parties, instance }, entries] = [example[other[side]], entriesOfPorts(example.ports)]
    const { prohibitions } = this.judges
    return {
      talkers: [...new Set(talking.map((each) => each[side].parties[0]))].filter(isMember),
      own: instance,
      isForbidden: (groups) =>
        (side === "consumers"
          ? prohibitions.against(groups, parties, entries)
          : prohibitions.against(parties, groups, entries)) !== undefined
    }
  }

  /** One side for all the environments that talked if that can be had, and otherwise one for each. */
  private *sidesFor(search: Search): Paced<Array<Side>> {
    const byEnvironment = groupBy(search.talkers, ({ instance }) => instance.environment)
    // Lists of labels of two keys would take in their other combinations too.
    const isExpressible = this.judges.estate.keys.length <= 2 || byEnvironment.size === this.byEnvironment.size
    const whole = byEnvironment.size > 1 && isExpressible ? this.sideFor(search) : undefined
    if (whole !== undefined) return [whole]
    const sides: Array<Side> = []
    for (const talkers of byEnvironment.values()) {
      const side = this.sideFor({ ...search, talkers })
      yield void (side && sides.push(side))
    }
    return sides
  }

  private sideFor(search: Search): Side | undefined {
    const { talkers, own } = search
    if (applicationsOf(talkers).size < least.applications) return undefined
    const environments = [...new Set(talkers.map(({ instance }) => instance.environment))]
    const common = [...groupBy(talkers, ({ role }) => role).values()].filter(
      (same) => same[0].role !== null && applicationsOf(same).size >= least.applicationsOfRole
    )
    const numHosts = environments.reduce((sum, environment) => sum + (this.sizes.get(environment) ?? 0), 0)
    const numOwn = own !== null && environments.includes(own.environment) ? hostsIn(own.groups) : 0
    const isMost = hostsIn(talkers) >= least.share * (numHosts - numOwn)
    if (!isMost && common.length === 0) return undefined
    const all = environments.flatMap((environment) => this.byEnvironment.get(environment) ?? [])
    if (isMost) {
      const [roles, others] = [rolesOf(talkers), all.filter(({ instance }) => instance !== own)]
      const silent = [...rolesOf(others)].filter((role) => !roles.has(role))
      // An exclusion passes only hosts that have a label of its key, and a list only those too.
      const canExclude = !roles.has(null) && !silent.includes(null)
      const side = this.sideAmong(search, environments, all, { excluded: canExclude ? present(silent) : [] })
      if (side !== undefined) return side
    }
    const byRole = groupBy(all, ({ role }) => role)
    const roles = common.filter((same) => hostsIn(same) >= least.share * hostsIn(byRole.get(same[0].role) ?? []))
    if (roles.length === 0) return undefined
    const chosen = { ...search, talkers: roles.flat() }
    return this.sideAmong(chosen, environments, all, { included: present(rolesOf(chosen.talkers)) })
  }

  private sideAmong(
    { talkers, own, isForbidden }: Search,
    environments: ReadonlyArray<Environment>,
    all: ReadonlyArray<Member>,
    {
      included,
      excluded = []
    }: { readonly included?: ReadonlyArray<LabelId>; readonly excluded?: ReadonlyArray<LabelId> }
  ): Side | undefined {
    const hasRole = ({ role }: Member): boolean =>
      role === null ? !included && excluded.length === 0 : (included?.includes(role) ?? !excluded.includes(role))
    const members = all.filter(hasRole)
    const talking = new Set([own, ...talkers.map(({ instance }) => instance)])
    const isAnyForbidden = isForbidden(members)
    const left = applicationsOf(
      members.filter((group) => !talking.has(group.instance) || (isAnyForbidden && isForbidden([group])))
    )
    const kept = [...applicationsOf(members)].filter((application) => !left.has(application))
    if (kept.length < Math.max(least.applications, least.share * (kept.length + left.size))) return undefined

    const isEverywhere = environments.length === this.byEnvironment.size
    const where = isEverywhere ? [] : environments.flat()
    // Where only some roles talk and some applications do not, tomorrow's application is not known to be one that does.
    const side = included
      ? sharedSide([...where, ...included, ...(left.size > 0 ? kept : [])], [])
      : sharedSide(where, [...excluded, ...left])
    const parties = ensure(this.admitted, side.key, () => this.admittedBy(side))
    const spoken = new Set<HostGroup>(talkers)
    const silent = parties.filter((group) => group.kind === "labelled" && group.instance !== own && !spoken.has(group))
    if (hostsIn(silent) > mostSilentShare * hostsIn(parties) || isForbidden(parties)) return undefined
    return { ...side, parties }
  }

  private admittedBy({ labels, excluded }: Pick<Side, "labels" | "excluded">): Array<HostGroup> {
    const selector = selectorOf(this.judges.evaluator.view, [
      ...(labels ?? []).map((label) => ({ label, exclusion: false })),
      ...excluded.map((label) => ({ label, exclusion: true }))
    ])
    return this.judges.estate.groups.filter((group) => admits(selector, group.labels))
  }
}
