/**
 * The addresses of an org, in groups whose holders have the same traits.
 *
 * Filing every address takes seconds in a large estate, so a book is never made twice. It is brought to another revision,
 * or to another policy's way of telling workloads apart, by filing again only the addresses that this can affect:
 *
 * 1. It lists the addresses of the records that differ, and of those with a label that only one of the policies tests.
 * 2. It asks where each was and where it now belongs.
 * 3. It makes the sets of the groups that gained or lost one. All other sets stay the very objects that they were.
 */
import { type Address, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { changedContainers, inventoryKinds, type Occupant, occupantAt } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { labelKind } from "../../records/labels.js"
import { serviceBindingKind } from "../../records/virtual-services.js"
import { workloadKind } from "../../records/workloads.js"
import type { Classifier } from "../decisions/Classifier.js"
import { isWithdrawn } from "../meaning/host-state.js"

export type Presence = "all" | "online" | "offline"

/** No group is empty, and no two share an address. */
export type AddressGroup = Readonly<Record<Presence, AddressSet>>

/** What a book was last brought to. */
interface Edition {
  readonly view: View
  readonly classifier: Classifier
}

interface Place {
  /** The name of the holder's traits. */
  readonly group: string
  readonly isOffline: boolean
}

/** That at least one address went from one place to another. An address that nobody holds has no place. */
export interface Move {
  readonly from: Place | undefined
  readonly to: Place | undefined
}

const placeOf = ({ view, classifier }: Edition, address: string): Place | undefined => {
  const holder = occupantAt(view, address)
  return holder && { group: classifier.classify(view, holder).name, isOffline: isWithdrawn(holder, "released") }
}

function* everyOccupant(view: View): Generator<Occupant, void> {
  for (const kind of [workloadKind, containerWorkloadKind]) {
    for (const record of view.table<Occupant>(kind).values()) if (record.deletedAt === null) yield record
  }
}

/** The records whose addresses may have another place in the second edition. Null is all. */
const affectedBetween = (then: Edition, { view, classifier }: Edition): Array<Iterable<Occupant>> | null => {
  const renamed = classifier.namedOtherwiseBy(then.classifier, view)
  if (renamed === null) return null
  const workloads = view.table(workloadKind)
  const rebound = view.table(serviceBindingKind).differences(then.view.table(serviceBindingKind))
  return [
    then.view.table(workloadKind).differences(workloads),
    changedContainers(then.view, view),
    rebound.flatMap(({ workload }) => workloads.get(workload ?? "") ?? []),
    ...renamed
  ]
}

class Edits {
  readonly removed: Array<Address> = []
  readonly added: Array<Address> = []
  readonly addedOffline: Array<Address> = []

  applyTo(group: AddressGroup | undefined): AddressGroup {
    const removed = AddressSet.ofAddresses(this.removed)
    const edited = (former: AddressSet = AddressSet.empty, added: Array<Address>): AddressSet =>
      AddressSet.union([former.overlaps(removed) ? former.without(removed) : former, AddressSet.ofAddresses(added)])
    const [all, offline] = [edited(group?.all, this.added), edited(group?.offline, this.addedOffline)]
    return { all, offline, online: offline.ranges.length === 0 ? all : all.without(offline) }
  }
}

export class AddressBook {
  constructor(
    private edition?: Edition,
    private byName = new Map<string, AddressGroup>()
  ) {}

  get groups(): ReadonlyMap<string, AddressGroup> {
    return this.byName
  }

  copy(): AddressBook {
    return new AddressBook(this.edition, new Map(this.byName))
  }

  /** The book changes only in the last step, so it can be copied at any time. One update must end before the next. */
  *update(whole: View, classifier: Classifier): Paced<Array<Move>> {
    const now = { view: whole.only([...inventoryKinds, labelKind]), classifier }
    const affected = this.edition ? affectedBetween(this.edition, now) : null
    const then = affected === null ? undefined : this.edition
    const [edits, moves] = [new Map<string, Edits>(), new Map<string, Move>()]
    const editsOf = ({ group }: Place): Edits => ensure(edits, group, () => new Edits())

    for (const occupants of affected ?? [everyOccupant(now.view)]) {
      for (const { addresses } of occupants) {
        for (const { address: text } of addresses) {
          const [address, from, to] = [parseAddress(text), then && placeOf(then, text), placeOf(now, text)]
          if (address === undefined || (from?.group === to?.group && from?.isOffline === to?.isOffline)) continue
          if (from) editsOf(from).removed.push(address)
          if (to) editsOf(to).added.push(address)
          if (to?.isOffline) editsOf(to).addedOffline.push(address)
          if (then) moves.set(JSON.stringify([from, to]), { from, to })
        }
        yield
      }
    }
    const edited = new Map<string, AddressGroup>()
    for (const [name, each] of edits) yield void edited.set(name, each.applyTo(then && this.byName.get(name)))

    this.edition = now
    if (then === undefined) this.byName = edited
    for (const [name, group] of then ? edited : []) {
      if (group.all.ranges.length === 0) this.byName.delete(name)
      else this.byName.set(name, group)
    }
    return [...moves.values()]
  }
}
