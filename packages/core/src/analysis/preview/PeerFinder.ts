import { fqdnMatcher } from "../../base/addresses/fqdn.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { CompiledSide } from "../../evaluator/decisions/compile.js"
import { type End, occupantOf } from "../../evaluator/decisions/matching.js"
import type { Actor } from "../../records/actors.js"
import type { View } from "../../records/catalog/View.js"
import { ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import { membersOf } from "../../records/label-group-members.js"
import { labelGroupKind } from "../../records/label-groups.js"

type Test = (end: End, fqdn: string | undefined) => boolean

/**
 * Finds which of the actors on one side of a rule stand for an end that the rule is known to match, and gives the value that
 * it keeps for each. Where it cannot tell, as with virtual services, it takes the actor in, so none looks unused wrongly.
 */
export class PeerFinder<A> {
  /** Exclusions stand for nobody, and are left out. */
  readonly all: ReadonlyArray<readonly [Actor, A]>
  private readonly byId = new Map<string | number, Array<A>>()
  private readonly tested: Array<readonly [Test, A]> = []

  constructor(view: View, actors: ReadonlyArray<Actor>, side: CompiledSide, make: () => A) {
    this.all = actors.filter(({ exclusion }) => !exclusion).map((actor) => [actor, make()])
    // The labels of such a side may be those of a virtual service, which its hosts do not carry.
    const goesByOwnLabels = side.virtualServices.size === 0
    for (const [actor, value] of this.all) {
      const id = actor.workload ?? (goesByOwnLabels ? actor.label : undefined)
      if (id === undefined) this.tested.push([testOf(view, actor, goesByOwnLabels), value])
      else ensure(this.byId, id, () => []).push(value)
    }
  }

  /** Where another record holds the end's address, its peer takes it for that one, so both count. */
  at(end: End, fqdn: string | undefined): Set<A> {
    const found = new Set<A>()
    for (const seen of end.holder ? [end, end.holder] : [end]) {
      const occupant = occupantOf(seen)
      for (const id of occupant ? [occupant.id, ...occupant.labels] : []) {
        for (const value of this.byId.get(id) ?? []) found.add(value)
      }
      for (const [test, value] of this.tested) if (test(seen, fqdn)) found.add(value)
    }
    return found
  }
}

const testOf = (view: View, { actors, labelGroup, ipList }: Actor, goesByOwnLabels: boolean): Test => {
  const list = ipList === undefined ? undefined : view.table(ipListKind).get(ipList)
  if (list !== undefined) {
    const [addresses, patterns] = [addressesOf(list), list.fqdns.map(({ fqdn }) => fqdnMatcher(fqdn))]
    return ({ address }, fqdn) =>
      (address !== null && addresses.has(address)) || (fqdn !== undefined && patterns.some((fits) => fits(fqdn)))
  }
  if (!goesByOwnLabels) return () => true
  if (labelGroup !== undefined) {
    const members = membersOf(view.table(labelGroupKind), labelGroup)
    return (end) => occupantOf(end)?.labels.some((id) => members.has(id)) ?? false
  }
  return actors === "ams" ? (end) => occupantOf(end) !== null : () => true
}
