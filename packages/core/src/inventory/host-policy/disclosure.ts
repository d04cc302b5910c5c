// A host's firewall holds the addresses of all its peers, of which a caller with a limited scope may know only some.
import { Array as Arr } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { distinctSets, writeSet } from "../../evaluator/host-policy/address-sets.js"
import type { HostAddressSet, HostEntry, HostPolicy, SourceRule } from "../../evaluator/host-policy/model.js"
import type { RuleSide } from "../../evaluator/meaning/scopes.js"
import type { Actor } from "../../records/actors.js"
import { boundaryKind } from "../../records/boundaries.js"
import type { View } from "../../records/catalog/View.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { ipListKind } from "../../records/ip-lists.js"
import { addressesOf } from "../../records/ip-ranges.js"
import { ruleSetKind } from "../../records/rule-sets.js"
import { workloadKind } from "../../records/workloads.js"
import type { Reach } from "../../store/access/Reach.js"

export interface ViewedEntry extends HostEntry {
  /** The entry has more peers than its set shows, outside the caller's scope. */
  readonly hasHiddenPeers: boolean
}

/** A host's policy without its digest, which would let a hidden address be guessed, and its links, which name every peer. */
export interface PolicyView extends Omit<HostPolicy, "digest" | "secureConnect" | "inbound" | "outbound"> {
  readonly inbound: ReadonlyArray<ViewedEntry>
  readonly outbound: ReadonlyArray<ViewedEntry>
}

const stepSize = 256

function* addressesInside(view: View, reach: Reach): Paced<AddressSet> {
  const occupants = [...view.table(workloadKind).allLive(), ...view.table(containerWorkloadKind).allLive()]
  const inside: Array<bigint> = []
  for (const [index, { labels, addresses }] of occupants.entries()) {
    if (index % stepSize === 0) yield
    if (reach.coversLabels(labels)) inside.push(...addresses.flatMap(({ address }) => parseAddress(address) ?? []))
  }
  return AddressSet.ofAddresses(inside)
}

function* readSet({ addresses }: HostAddressSet): Paced<AddressSet> {
  const parts: Array<AddressSet> = []
  for (const spans of Arr.chunksOf(addresses, stepSize)) yield void parts.push(AddressSet.ofSpans(spans))
  return AddressSet.union(parts)
}

/** A static host may keep a rule that is gone, which then names nobody. */
const actorsOf = (view: View, { kind, id, ruleSet }: SourceRule, side: RuleSide): ReadonlyArray<Actor> => {
  if (ruleSet === null) return view.table(boundaryKind).get(id)?.[side] ?? []
  const { rules = [], denyRules = [] } = view.table(ruleSetKind).get(ruleSet) ?? {}
  return (kind === "sec_rule" ? rules : denyRules).find((rule) => rule.id === id)?.[side] ?? []
}

/** Only ranges that the set holds whole. A static host's set may be from before the rule named a list that spans its peers. */
const listedIn = (view: View, actors: ReadonlyArray<Actor>, set: AddressSet): Array<AddressSet> =>
  actors.flatMap(({ ipList }) => {
    const list = ipList && view.table(ipListKind).get(ipList)
    return list ? AddressSet.of(addressesOf(list).ranges.filter((range) => set.covers(range))) : []
  })

/** What every role may know: the servers' addresses, the responders, and sets that tell nobody apart. */
const isPublic = ({ action, fqdns }: HostEntry, set: AddressSet): boolean =>
  action === "essential" ||
  fqdns.length > 0 ||
  set.ranges.every((range) =>
    AddressSet.everywhere.ranges.some(({ first, last }) => first === range.first && last === range.last)
  )

/**
 * Leaves of each entry's peers those inside the reach, and those of the IP lists that its rule names. Taking the others
 * out of a list's ranges instead would show them as holes.
 */
export function* shownWithin(view: View, reach: Reach, given: HostPolicy): Paced<PolicyView> {
  const { digest: _digest, secureConnect: _links, ...policy } = given
  const whole = (entry: HostEntry): ViewedEntry => ({ ...entry, hasHiddenPeers: false })
  if (reach.unlimited) return { ...policy, inbound: policy.inbound.map(whole), outbound: policy.outbound.map(whole) }

  const inside = yield* addressesInside(view, reach)
  const sets = new Map<string, AddressSet>()
  for (const set of policy.addressSets) sets.set(set.id, yield* readSet(set))
  const insideOf = new Map<AddressSet, AddressSet>()
  const shownSets: Array<HostAddressSet> = []

  function* narrowed(entries: ReadonlyArray<HostEntry>, peers: RuleSide): Paced<Array<ViewedEntry>> {
    const shown: Array<ViewedEntry> = []
    for (const entry of entries) {
      const all = sets.get(entry.addressSet) ?? AddressSet.empty
      const lists = entry.rule === null ? [] : listedIn(view, actorsOf(view, entry.rule, peers), all)
      const known = isPublic(entry, all)
        ? all
        : AddressSet.union([ensure(insideOf, all, () => inside.within(all)), ...lists])
      const set = writeSet(known)
      shownSets.push(set)
      yield void shown.push({ ...entry, addressSet: set.id, hasHiddenPeers: set.id !== entry.addressSet })
    }
    return shown
  }

  const [inbound, outbound] = [
    yield* narrowed(policy.inbound, "consumers"),
    yield* narrowed(policy.outbound, "providers")
  ]
  return { ...policy, inbound, outbound, addressSets: distinctSets(shownSets) }
}
