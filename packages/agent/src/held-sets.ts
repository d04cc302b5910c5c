// A set of a whole environment's addresses can take a megabyte, and changes whenever a workload comes or goes. An agent
// that names the long sets which it holds is sent only what differs.
import { Option } from "effect"
import type { AbridgedPolicy, Policy } from "./protocol.js"

export type AddressSet = Policy["addressSets"][number]

/** The protocol allows no more. */
const mostNamed = 32

/** A shorter set costs less to send again than to name in every request. */
const longSetItems = 100

export const setsWorthNaming = (policy: Policy | null): Array<AddressSet> =>
  (policy?.addressSets ?? [])
    .filter(({ addresses }) => addresses.length >= longSetItems)
    .sort((a, b) => b.addresses.length - a.addresses.length)
    .slice(0, mostNamed)

const changed = (
  { id, base, removed, added }: AbridgedPolicy["addressSetChanges"][number],
  held: ReadonlyArray<AddressSet>
): Option.Option<AddressSet> => {
  const before = held.find((set) => set.id === base)
  if (before === undefined) return Option.none()
  const items = new Set(before.addresses)
  const fits = removed.every((item) => items.delete(item)) && !added.some((item) => items.has(item))
  return fits ? Option.some({ id, addresses: [...items, ...added] }) : Option.none()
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
