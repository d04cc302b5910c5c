/**
 * Sorts the inventory into the groups that suggested rules are made of.
 *
 * An instance is an application in one environment, and a group is the hosts of one role in an instance. A rule's side
 * leaves open every key that it does not name, so labels can stand for a host only if it has one of each key. A host that
 * lacks one is therefore a group by itself, which a rule takes in by name. There are two exceptions, since nothing could
 * slip in through them: a key that no host has at all, and the role in an instance where no host has one.
 */
import { ensure } from "../../base/runtime/ensure.js"
import { groupBy } from "../../base/runtime/groupBy.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { type LabelSet, labelSetOf } from "../../evaluator/meaning/selectors.js"
import type { View } from "../../records/catalog/View.js"
import type { Occupant } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import type { LabelId } from "../../records/labels.js"
import { workloadKind } from "../../records/workloads.js"

export const roleKey = "role"

/** A label of each of the keys after the application's. There is one object for each environment. */
export type Environment = ReadonlyArray<LabelId>

export interface Instance {
  readonly key: string
  /** Null in an estate that has only roles. */
  readonly application: LabelId | null
  readonly environment: Environment
  readonly groups: Array<HostGroup>
}

export interface HostGroup {
  readonly key: string
  /** `partial` is one host that lacks a label, and `named` one whose labels a rule may not use. */
  readonly kind: "labelled" | "partial" | "named"
  readonly instance: Instance | null
  readonly role: LabelId | null
  /** Those of a member. All the members agree in the role and in the instance's keys. */
  readonly labels: LabelSet
  readonly members: ReadonlyArray<Occupant>
}

interface Alike {
  readonly labels: LabelSet
  readonly members: Array<Occupant>
}

function* alikeIn(view: View): Paced<Array<Alike>> {
  const found = new Map<string, Alike>()
  const all = [...view.table(workloadKind).allLive(), ...view.table(containerWorkloadKind).allLive()]
  for (const [index, occupant] of all.entries()) {
    const { labels } = occupant
    ensure(found, labels.join(), () => ({ labels: labelSetOf(view, labels), members: [] })).members.push(occupant)
    if (index % 256 === 0) yield
  }
  return [...found.values()]
}

export class Estate {
  readonly groups: Array<HostGroup> = []
  readonly instances: Array<Instance> = []
  private readonly byOccupant = new Map<Occupant["id"], HostGroup>()
  private readonly named = new Map<Occupant, HostGroup>()
  private hasRoles = false

  private constructor(
    /** The keys that make an instance, less those that no host has. The first is the application's. */
    readonly keys: ReadonlyArray<string>
  ) {}

  static *of(view: View, keys: ReadonlyArray<string>): Paced<Estate> {
    const alike = yield* alikeIn(view)
    const estate = new Estate(keys.filter((key) => alike.some(({ labels }) => labels.has(key))))
    const environments = new Map<string, Environment>()
    const placeOf = ({ labels }: Alike): Array<LabelId> => estate.keys.flatMap((key) => labels.get(key) ?? [])
    for (const [key, same] of groupBy(alike, (each) => placeOf(each).join())) {
      const place = placeOf(same[0])
      const [application = null, ...rest] = place
      const environment = ensure(environments, rest.join(), () => rest)
      estate.add(place.length < estate.keys.length ? null : { key, application, environment, groups: [] }, same)
      yield
    }
    return estate
  }

  groupOf({ id }: Occupant): HostGroup | undefined {
    return this.byOccupant.get(id)
  }

  /** The group of just one member of another. */
  alone(occupant: Occupant, group: HostGroup): HostGroup {
    if (group.kind !== "labelled") return group
    return ensure(this.named, occupant, () => ({ ...group, key: occupant.id, kind: "named", members: [occupant] }))
  }

  /** The keys of which a partly labelled host needs a label. */
  missingKeys({ labels, instance }: HostGroup): Array<string> {
    const missing = [roleKey, ...this.keys].filter((key) => !labels.has(key))
    return instance === null && missing.length > 1 && !this.hasRoles ? missing.slice(1) : missing
  }

  private add(instance: Instance | null, alike: ReadonlyArray<Alike>): void {
    const byRole = groupBy(alike, ({ labels }) => labels.get(roleKey) ?? null)
    if (instance !== null) this.instances.push(instance)
    for (const [role, same] of byRole) {
      this.hasRoles ||= role !== null
      const isLabelled = instance !== null && (role !== null || (byRole.size === 1 && this.keys.length > 0))
      const shared = { instance, role }
      const groups: Array<HostGroup> = isLabelled
        ? [
            {
              ...shared,
              key: `${instance.key}/${role}`,
              kind: "labelled",
              labels: same[0].labels,
              members: same.flatMap(({ members }) => members)
            }
          ]
        : same.flatMap(({ labels, members }) =>
            members.map((host) => ({ ...shared, key: host.id, kind: "partial" as const, labels, members: [host] }))
          )
      for (const group of groups) {
        this.groups.push(group)
        instance?.groups.push(group)
        for (const { id } of group.members) this.byOccupant.set(id, group)
      }
    }
  }
}
