// A set of a whole environment's addresses can take a megabyte, and changes whenever a workload comes or goes. An agent
// that names the long sets which it holds is sent only what differs.
import { Option } from "effect"
import type { AbridgedPolicy, Policy } from "./protocol.js"
import { longListItems, revise } from "./revisions.js"

export type AddressSet = Policy["addressSets"][number]

/** The protocol allows no more. */
const mostNamed = 32

export const setsWorthNaming = (policy: Policy | null): Array<AddressSet> =>
  (policy?.addressSets ?? [])
    .filter(({ addresses }) => addresses.length >= longListItems)
    .sort((a, b) => b.addresses.length - a.addresses.length)
    .slice(0, mostNamed)

const changed = (
  { id, base, removed, added }: AbridgedPolicy["addressSetChanges"][number],
  held: ReadonlyArray<AddressSet>
): Option.Option<AddressSet> => {
  const before = held.find((set) => set.id === base)
  const addresses = before && revise(before.addresses, { removed, added })
  return addresses ? Option.some({ id, addresses }) : Option.none()
}

/** The whole policy, or none when a change does not fit the set that it names. */
export const completed = (
  { addressSetChanges, ...policy }: AbridgedPolicy,
  held: ReadonlyArray<AddressSet>
): Option.Option<Policy> =>
  Option.map(Option.all(addressSetChanges.map((change) => changed(change, held))), (sets) => ({
    ...policy,
    addressSets: [...policy.addressSets, ...sets]
  }))
