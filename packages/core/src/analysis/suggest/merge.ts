/**
 * Joins rules that differ in one thing: their ports, their consumers or their providers. The joined rule allows exactly what
 * its parts did.
 */
import { Array as Arr } from "effect"
import { groupBy, groupInSlices } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { RuleSide } from "../../evaluator/meaning/scopes.js"
import type { LabelId } from "../../records/labels.js"
import type { HostGroup, Instance } from "./Estate.js"
import { type Candidate, labelSide, namedSide, type Party, portsKey, scopedSideOf, type Side } from "./parties.js"
import { brokerPorts, joinedPorts } from "./port-ranges.js"

type Candidates = ReadonlyArray<Candidate>

/** Rules are joined only if they would be reviewed for the same reasons, which this gives as text. */
export type TierOf = (candidate: Candidate) => string

/** Some roles in some applications in some environments, in which every combination talked. */
interface Box {
  readonly instances: Arr.NonEmptyReadonlyArray<Instance>
  /** None stands for whole instances. */
  readonly roles: ReadonlyArray<LabelId>
  readonly groups: ReadonlyArray<HostGroup>
}

const joinBoxes = (boxes: ReadonlyArray<Box>, keyOf: (box: Box) => string): Array<Box> =>
  Array.from(groupBy(boxes, (box) => `${box.roles.join()} ${keyOf(box)}`).values(), (same): Box => ({
    instances: Arr.flatMap(same, ({ instances }) => instances),
    roles: same[0].roles,
    groups: same.flatMap(({ groups }) => groups)
  }))

const applicationsIn = ({ instances }: Box): Array<LabelId> =>
  instances.flatMap(({ application }) => application ?? []).sort((a, b) => a - b)

/** `leastWhole` is the size from which whole instances are taken in without their roles. */
const boxesOf = (groups: ReadonlyArray<HostGroup>, leastWhole: number): Array<Box> => {
  const byInstance = [...groupBy(groups, ({ instance }) => instance)]
  const boxes = byInstance.flatMap(([instance, some]): Array<Box> => {
    if (instance === null) return []
    const isWhole = instance.application !== null && some.length === instance.groups.length
    const roles = isWhole && some.length >= leastWhole ? [] : some.flatMap(({ role }) => role ?? [])
    return [{ instances: [instance], roles: roles.sort((a, b) => a - b), groups: some }]
  })
  const inEnvironments = joinBoxes(boxes, ({ instances: [first] }) => first.environment.join())
  return joinBoxes(inEnvironments, (box) => {
    const { environment } = box.instances[0]
    // Lists of labels of two keys would take in their other combinations too.
    return `${applicationsIn(box).join()} ${environment.length > 1 ? environment.join() : ""}`
  })
}

const sidesOfGroups = (groups: ReadonlyArray<HostGroup>): Array<Side> => {
  // Naming the roles keeps tomorrow's role out, which is worth it unless it makes the policy longer.
  const named = boxesOf(groups, 4)
  const whole = named.length > 1 ? boxesOf(groups, 1) : named
  return (whole.length < named.length ? whole : named).map((box) =>
    labelSide(box.groups, [...applicationsIn(box), ...box.instances.flatMap((each) => each.environment), ...box.roles])
  )
}

/** The fewest sides that take in just these parties, which are of one kind. */
const sidesOf = (parties: ReadonlyArray<Party>): Array<Side> => {
  const labelled = parties.filter((party): party is HostGroup => party.kind === "labelled")
  return labelled.length > 0 ? sidesOfGroups(labelled) : [namedSide(parties)]
}

const joinPorts = (candidates: Candidates, tierOf: TierOf): Candidates =>
  Array.from(
    groupBy(candidates, (each) => `${each.consumers.key} ${each.providers.key} ${tierOf(each)}`).values(),
    (same) =>
      same.length === 1
        ? same[0]
        : {
            ...same[0],
            ports: joinedPorts(same.flatMap(({ ports }) => ports)),
            links: same.flatMap(({ links }) => links)
          }
  )

/** A dynamic range is of no use without the port at which it is handed out, so the two are reviewed as one rule. */
export function* withBrokers(candidates: Candidates): Paced<Array<Candidate>> {
  const isRange = ({ ports }: Candidate): boolean => ports.some(({ toPort }) => toPort !== null)
  const isBroker = ({ ports }: Candidate): boolean => ports.some(({ port }) => brokerPorts.has(port ?? 0))
  const [result, tied] = Arr.partition(candidates, (each) => isRange(each) || isBroker(each))
  const keyOf = ({ consumers, providers, doubts }: Candidate): string => `${consumers.key} ${providers.key} ${doubts}`
  for (const same of (yield* groupInSlices(tied, keyOf)).values()) {
    yield void result.push(...(same.some(isRange) && same.some(isBroker) ? joinPorts(same, () => "") : same))
  }
  return result
}

const joinOn =
  (side: RuleSide) =>
  (candidates: Candidates, tierOf: TierOf): Candidates => {
    const keyOf = (each: Candidate): string => {
      const [own, far] = [each[side], each[side === "consumers" ? "providers" : "consumers"]]
      // A rule within an instance stays apart from those that reach into it, as it needs no unscoped consumers.
      const kind = own.isShared ? own.key : `${own.parties[0]?.kind} ${own.instance === far.instance}`
      return `${kind} ${far.key} ${portsKey(each.ports)} ${tierOf(each)}`
    }
    return [...groupBy(candidates, keyOf).values()].flatMap((same): Candidates => {
      if (same.length === 1 || same[0][side].isShared) return same
      const byParty = groupBy(same, (each) => each[side].parties[0])
      return sidesOf([...byParty.keys()].filter((party) => party !== undefined)).map((joined) => ({
        ...same[0],
        [side]: joined,
        links: joined.parties.flatMap((party) => byParty.get(party) ?? []).flatMap(({ links }) => links)
      }))
    })
  }

const [joinConsumers, joinProviders] = [joinOn("consumers"), joinOn("providers")]

/** Which order gives the fewest rules depends on the traffic, so each is tried. */
const orders = [
  [joinPorts, joinConsumers, joinProviders],
  [joinConsumers, joinProviders, joinPorts],
  [joinProviders, joinConsumers, joinPorts]
]

/** Each candidate must have one party, or a shared side, on each side. Rules of different instances are never joined. */
export function* merged(candidates: Candidates, tierOf: TierOf): Paced<Array<Candidate>> {
  const result: Array<Candidate> = []
  const homeOf = (each: Candidate): unknown => {
    const { instance, isShared, key } = each[scopedSideOf(each)]
    return isShared ? key : instance
  }
  for (const same of (yield* groupInSlices(candidates, homeOf)).values()) {
    let fewest: Candidates = same
    for (const order of same.length > 1 ? orders : []) {
      const joined = order.reduce((some: Candidates, join) => join(some, tierOf), same)
      if (joined.length < fewest.length) fewest = joined
      yield
    }
    for (const candidate of fewest) result.push(candidate)
  }
  return result
}
