/**
 * Makes one rule of a service that nearly every host of a kind uses or offers.
 *
 * Of the links that have one end and one port in common, the other ends are "talkers". One side stands for them if they are
 * nearly all the hosts of several applications, as for DNS or a domain's members, or nearly all the hosts of their roles, as
 * for the backup of databases. That side leaves out each environment, application and role that did not talk. So what it takes
 * in beyond the talkers is a few groups beside and like those that talked, and workloads whose few labels do not tell them apart.
 */
import { Array as Arr } from "effect"
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy, groupInSlices } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { RuleSide } from "../../evaluator/meaning/scopes.js"
import { admits, selectorOf } from "../../evaluator/meaning/selectors.js"
import type { LabelId } from "../../records/labels.js"
import type { Environment, HostGroup, Instance } from "./Estate.js"
import {
  type Candidate,
  entriesOfPorts,
  labelsOfInstance,
  type Party,
  portsKey,
  sharedSide,
  type Side
} from "./parties.js"
import type { Judges } from "./triage.js"

const least = {
  /** What counts as nearly all. */
  share: 0.8,
  applications: 3,
  /** For a service of whole hosts, whatever their role. */
  roles: 3,
  /** For a side that names roles and no application. */
  applicationsOfRole: 5
}

const other = { consumers: "providers", providers: "consumers" } as const

type Member = HostGroup & { readonly instance: Instance }
type Members = ReadonlyArray<Member>

const isMember = (group: Side["parties"][number] | undefined): group is Member =>
  group?.kind === "labelled" && group.instance !== null

const applicationsOf = (groups: ReadonlyArray<HostGroup>): Set<LabelId> =>
  new Set(groups.flatMap(({ instance }) => instance?.application ?? []))

const rolesOf = (groups: ReadonlyArray<HostGroup>): Set<LabelId | null> => new Set(groups.map(({ role }) => role))

const present = (roles: Iterable<LabelId | null>): Array<LabelId> => [...roles].filter((role) => role !== null)

const isNearlyAll = (part: number, whole: number): boolean => part >= least.share * whole

interface Search {
  readonly talkers: Members
  /** The other end. It need not talk to itself to be taken in. */
  readonly own: ReadonlySet<Party>
  readonly isForbidden: (groups: ReadonlyArray<HostGroup>) => boolean
}

/** The hosts that a side is to take in. */
interface Reach {
  readonly environments: ReadonlyArray<Environment>
  readonly roles: ReadonlySet<LabelId | null>
  /** The roles that the talking instances have beside those. */
  readonly silentRoles: ReadonlySet<LabelId | null>
  readonly applications: ReadonlyArray<LabelId>
  /** The applications that have hosts of those roles and environments, and are left out. */
  readonly left: ReadonlyArray<LabelId>
  /** Whether it is a service of whole hosts, rather than of some roles. */
  readonly isOfHosts: boolean
}

export class SharedServices {
  private readonly byEnvironment: ReadonlyMap<Environment, ReadonlyMap<LabelId | null, Members>>
  private readonly admitted = new Map<string, ReadonlyArray<HostGroup>>()

  constructor(private readonly judges: Judges) {
    const byEnvironment = groupBy(judges.estate.groups.filter(isMember), ({ instance }) => instance.environment)
    this.byEnvironment = new Map(Array.from(byEnvironment, ([key, all]) => [key, groupBy(all, ({ role }) => role)]))
  }

  /** Joins the candidates for which one side on `side` can stand. Each has one party there. */
  *join(candidates: ReadonlyArray<Candidate>, side: RuleSide): Paced<Array<Candidate>> {
    const joined: Array<Candidate> = []
    const keyOf = (candidate: Candidate): string => `${candidate[other[side]].key} ${portsKey(candidate.ports)}`
    for (const bundle of (yield* groupInSlices(candidates, keyOf)).values()) {
      let rest: ReadonlyArray<Candidate> = bundle
      // Doubtful traffic must not widen a rule that is applied unseen, so it gets its turn only afterwards.
      // Nor must it then hold back the sure traffic beside it, which keeps rules of its own.
      for (const isSure of bundle.length < least.applications ? [] : [true, false]) {
        const talking = rest.filter(({ doubts }) => !isSure || doubts.length === 0)
        for (const found of yield* this.sidesFor(this.searchFor(bundle[0], talking, side))) {
          const parties = new Set(found.parties)
          const isTaken = (candidate: Candidate): boolean =>
            (isSure || candidate.doubts.length > 0) && candidate[side].parties.every((each) => parties.has(each))
          const taken = rest.filter(isTaken)
          if (taken.length === 0) continue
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
    const [{ parties }, entries] = [example[other[side]], entriesOfPorts(example.ports)]
    const { prohibitions } = this.judges
    return {
      talkers: [...new Set(talking.map((each) => each[side].parties[0]))].filter(isMember),
      own: new Set(parties),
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
    const reach = this.reachOf(search)
    const wide = reach && this.written(reach)
    if (wide === undefined) return undefined
    const side = sharedSide(wide.labels ?? [], [...wide.excluded, ...this.strangersAmong(this.admittedBy(wide))])
    const parties = this.admittedBy(side)
    return search.isForbidden(parties) ? undefined : { ...side, parties }
  }

  private reachOf({ talkers, own, isForbidden }: Search): Reach | undefined {
    const numApplications = applicationsOf(talkers).size
    if (numApplications < least.applications) return undefined
    const [spoken, instances] = [new Set<HostGroup>(talkers), new Set(talkers.map(({ instance }) => instance))]
    const counts = (group: HostGroup): group is Member => isMember(group) && (spoken.has(group) || !own.has(group))
    const beside = [...instances].flatMap(({ groups }) => groups).filter(counts)
    const [silent, usual] = Arr.partition(
      groupBy(beside, ({ role }) => role).values(),
      (same) => 2 * same.filter((group) => spoken.has(group)).length > same.length
    )
    const [roles, silentRoles] = [rolesOf(usual.flat()), rolesOf(silent.flat())]
    const isOfHosts = (roles.size >= least.roles || roles.has(null)) && isNearlyAll(talkers.length, beside.length)
    const environments = [...new Set(talkers.map(({ instance }) => instance.environment))]
    const ofRoles = environments
      .flatMap((environment) => [...(this.byEnvironment.get(environment) ?? [])])
      .flatMap(([role, groups]) => ((isOfHosts ? !silentRoles.has(role) : roles.has(role)) ? [groups] : []))
    const numOfRoles = ofRoles.reduce((sum, { length }) => sum + length, 0)
    if (!isOfHosts && !isNearlyAll(talkers.length + own.size, numOfRoles)) return undefined

    const members = ofRoles.flat().filter(counts)
    const isAnyForbidden = isForbidden(members)
    const belongs = (group: Member): boolean => spoken.has(group) || (isOfHosts && instances.has(group.instance))
    const left = applicationsOf(members.filter((group) => !belongs(group) || (isAnyForbidden && isForbidden([group]))))
    const applications = [...applicationsOf(members)].filter((application) => !left.has(application))
    if (applications.length < least.applications || !isNearlyAll(applications.length, numApplications)) return undefined
    return { environments, roles, silentRoles, applications, left: [...left], isOfHosts }
  }

  /** What nearly every host does, tomorrow's application will do too. Any other side lists the applications that talked. */
  private written(reach: Reach): Omit<Side, "parties"> | undefined {
    const { environments, roles, silentRoles, applications, left, isOfHosts } = reach
    // Neither a list of roles nor an exclusion passes a host that has no role.
    if (roles.has(null) && (!isOfHosts || silentRoles.size > 0)) return undefined
    const where = environments.length === this.byEnvironment.size ? [] : environments.flat()
    if (!isOfHosts) {
      const isEvery = left.length === 0 && applications.length >= least.applicationsOfRole
      return sharedSide([...where, ...present(roles), ...(isEvery ? [] : applications)], [])
    }
    if (silentRoles.has(null)) return undefined
    return isNearlyAll(applications.length, applications.length + left.length)
      ? sharedSide(where, [...present(silentRoles), ...left])
      : sharedSide([...where, ...applications], present(silentRoles))
  }

  /** The applications and environments that only partly labelled hosts have. Nothing speaks for taking those in. */
  private strangersAmong(groups: ReadonlyArray<HostGroup>): Array<LabelId> {
    const placeless = groups.filter(({ instance }) => instance === null)
    if (placeless.length === 0) return []
    const known = new Set(groups.filter(isMember).flatMap(({ instance }) => labelsOfInstance(instance)))
    return placeless
      .flatMap(({ labels }) => this.judges.estate.keys.flatMap((key) => labels.get(key) ?? []))
      .filter((label) => !known.has(label))
  }

  private admittedBy({ key, labels, excluded }: Omit<Side, "parties">): ReadonlyArray<HostGroup> {
    return ensure(this.admitted, key, () => {
      const selector = selectorOf(this.judges.evaluator.view, [
        ...(labels ?? []).map((label) => ({ label, exclusion: false })),
        ...excluded.map((label) => ({ label, exclusion: true }))
      ])
      return this.judges.estate.groups.filter((group) => admits(selector, group.labels))
    })
  }
}
