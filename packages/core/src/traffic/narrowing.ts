/**
 * Tells a store which flows it can skip in a search.
 *
 * A stored flow has addresses and no labels, so the search's workloads and labels are turned into the addresses that they
 * have held, which the store has indexes for. Lists that grow too long are joined into wider ranges or left out. So a selection holds
 * every flow that matches and may hold others, and `filter.ts` then decides on each.
 */
import { Array as Arr } from "effect"
import { familyOf, mappedForms, parseAddress, type Range } from "../base/addresses/address.js"
import { AddressSet } from "../base/addresses/AddressSet.js"
import type { EndSelection, FlowSelection } from "../base/storage/FlowStore.js"
import { addressHistoryKind, formerLabelIndex } from "../records/address-history.js"
import { referenceKey } from "../records/catalog/Kind.js"
import type { View } from "../records/catalog/View.js"
import { type LabelId, labelKind } from "../records/labels.js"
import { type Workload, workloadKind } from "../records/workloads.js"
import { addressesOfActor, filled, labelsOfActor, portSetOf } from "./filter.js"
import { addressesEverOf, deletedHoldersWith } from "./holders.js"
import type { TimeWindow } from "./model.js"
import type { FlowActor, FlowSearch, EndFilter } from "./query.js"
import { addressKeyOf, receiverKeys } from "./stored.js"

const mostPoints = 5000
/** Two less than a store takes, which leaves room for `receiverKeys` and for the mapped forms. */
const mostRanges = 98

/** The workloads that all the groups of one side may look at between them, so that narrowing never takes long. */
const mostCandidates = 100_000

type Ranges = ReadonlyArray<Range>

const pointsOf = (view: View, workloads: ReadonlyArray<Workload>): Ranges =>
  workloads
    .flatMap((workload) => addressesEverOf(view, workload).flatMap((address) => parseAddress(address) ?? []))
    .map((address) => ({ first: address, last: address }))

const labelKey = (id: LabelId): string => referenceKey({ kind: labelKind.name, id })

/** The addresses at which a group of actors can match, or null when they are too many to be worth listing. */
const rangesOfGroup = (group: ReadonlyArray<FlowActor>, view: View, most: number): Ranges | null => {
  const table = view.table(workloadKind)
  const named = group.find(({ workload }) => workload !== undefined)?.workload
  if (named !== undefined) return pointsOf(view, Arr.fromNullable(table.get(named)))
  const labelSets = group.flatMap((actor) => labelsOfActor(actor, view) ?? [])
  const countWith = (id: LabelId): number =>
    table.count(labelKey(id)) + view.table(addressHistoryKind).count(formerLabelIndex(id))
  const [rarest] = labelSets
    .map((set) => [...set])
    .map((labels) => ({ labels, count: labels.reduce((sum, id) => sum + countWith(id), 0) }))
    .sort((a, b) => a.count - b.count)
  if (rarest !== undefined && rarest.count <= most) {
    const candidates = rarest.labels.flatMap((id) => [...table.find(labelKey(id)), ...deletedHoldersWith(view, id)])
    return pointsOf(
      view,
      candidates.filter(({ labels }) => labelSets.every((set) => labels.some((id) => set.has(id))))
    )
  }
  return group.flatMap((actor) => addressesOfActor(actor, view) ?? [])[0]?.ranges ?? null
}

/** Joins neighbours in a sorted list, gaps and all, until it is short enough. */
const coarsened = (ranges: Ranges): Ranges =>
  Arr.chunksOf(ranges, Math.ceil(ranges.length / mostRanges)).map((run) => ({
    first: Arr.headNonEmpty(run).first,
    last: Arr.lastNonEmpty(run).last
  }))

const selectionOf = (groups: EndFilter["include"], view: View): EndSelection | null => {
  const found: Array<Ranges> = []
  let count = 0
  for (const group of groups) {
    const ranges = rangesOfGroup(group, view, Math.min(mostPoints, mostCandidates / groups.length))
    if (ranges === null || (count += ranges.length) > mostPoints) return null
    found.push(ranges)
  }
  const [blocks, points] = Arr.partition(found.flat(), ({ first, last }) => first === last)
  const addresses = [...new Set(points.map(({ first }) => first))]
  // A flow of stored format 1 may be keyed by a mapped form. A store finds points fastest, so those serve where they fit.
  const mapped = addresses.filter((address) => familyOf(address) === 4).map((address) => mappedForms.first + address)
  const fits = blocks.length === 0 && addresses.length + mapped.length <= mostPoints
  const ranges = [...coarsened(AddressSet.of(blocks).ranges), ...(fits ? [] : [mappedForms])]
  return {
    points: [...addresses, ...(fits ? mapped : [])].map(addressKeyOf),
    ranges: ranges.map(({ first, last }) => [addressKeyOf(first), addressKeyOf(last)])
  }
}

const portsIn = ({ services: { include } }: FlowSearch): FlowSelection["ports"] => {
  if (include.length === 0) return null
  return coarsened(portSetOf(include).ranges).map(({ first, last }) => [Number(first), Number(last)])
}

/** Every flow of a window. */
export const wholeWindow = (view: View, { fromSeconds, toSeconds }: TimeWindow): FlowSelection => ({
  orgId: view.orgId,
  fromSeconds,
  toSeconds,
  sources: null,
  destinations: null,
  eitherEnd: false,
  ports: null,
  decisions: null
})

/** What a store can do of a search through its indexes. */
export const narrowed = (search: FlowSearch, view: View): FlowSelection => {
  const [from, to] = [filled(search.sources.include), filled(search.destinations.include)]
  const destinations = to.length === 0 ? null : selectionOf(to, view)
  return {
    ...wholeWindow(view, search),
    sources: from.length === 0 ? null : selectionOf(from, view),
    destinations: destinations && { ...destinations, ranges: [...destinations.ranges, receiverKeys] },
    // Beside a side with no include, the other must match whatever the operator.
    eitherEnd: search.sourcesDestinationsQueryOp === "or" && from.length > 0 && to.length > 0,
    ports: portsIn(search),
    decisions: search.policyDecisions.length === 0 ? null : [...new Set(search.policyDecisions)]
  }
}
