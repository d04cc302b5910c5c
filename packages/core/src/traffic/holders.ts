// Ties the ends of flows to the workloads that held their addresses. `records/address-history.ts` explains the marks.
import { type Address, formatAddress } from "../base/addresses/address.js"
import {
  type AddressHistory,
  addressHistoryKind,
  allHoldersOf,
  firstMark,
  formerLabelIndex,
  holderIndex,
  markAt,
  vacantMark,
  workloadAt
} from "../records/address-history.js"
import type { View } from "../records/catalog/View.js"
import type { LabelId } from "../records/labels.js"
import { type Workload, workloadKind } from "../records/workloads.js"
import type { FlowEnd, TimeWindow } from "./model.js"
import { answersTo } from "./names.js"
import { remember } from "./remember.js"

/** What a stored flow has among its traits, to keep it apart from those of its addresses' other holders. */
export interface Marks {
  readonly sourceMark?: number | undefined
  readonly destinationMark?: number | undefined
}

/** The marks to store for one end of a report. The first holder's is left out. */
export interface EndMarks {
  /** Those of its first and of its last sighting. */
  readonly first: number | undefined
  readonly last: number | undefined
  /** That of all its time, which is nobody's if the address changed hands meanwhile. */
  readonly whole: number | undefined
}

const markedAs = (mark: number | undefined): EndMarks => ({ first: mark, last: mark, whole: mark })
const stored = (mark: number): number | undefined => (mark === firstMark ? undefined : mark)

export const unmarked = markedAs(undefined)

const marksDuring = (history: AddressHistory, fromSeconds: number, toSeconds: number): EndMarks => {
  const first = markAt(history, fromSeconds)
  const holderOf = (mark: number) => history.holders.find((holder) => holder.mark === mark)?.workload
  const changesHands = history.terms.some(
    ({ sinceSeconds, mark }) =>
      fromSeconds < sinceSeconds && sinceSeconds <= toSeconds && holderOf(mark) !== holderOf(first)
  )
  // Of one workload's two marks the earlier serves, since it may be the unproven one.
  return {
    first: stored(first),
    last: stored(markAt(history, toSeconds)),
    whole: stored(changesHands ? vacantMark : first)
  }
}

/** Gives the marks of an address during a time. With a name, they are those of the workload that has that name. */
export const marker = (
  view: View
): ((address: Address, from: number, to: number, name?: string | null) => EndMarks) => {
  const table = view.table(addressHistoryKind)
  if (table.size === 0) return () => unmarked
  const historyOf = remember((address: Address) => ({ history: table.get(formatAddress(address)) }))
  return (address, fromSeconds, toSeconds, name) => {
    const { history } = historyOf(address)
    if (history === undefined) return unmarked
    const marks = marksDuring(history, fromSeconds, toSeconds)
    if (!name) return marks
    const { workload, except } = holdingOf(view, history.id, marks.whole)
    const isMistaken = except !== undefined && except.fromSeconds <= fromSeconds && toSeconds <= except.toSeconds
    // An earlier holder of the same name, such as the host before it was rebuilt, keeps the flows of its own time.
    if (answersTo(isMistaken ? except.workload : workload, name)) return marks
    const present = markAt(history, Infinity)
    return markedAs(isMistaken ? present : stored(present))
  }
}

/** The times at which an address changed hands, in order. */
export const handoversOf = (history: AddressHistory | undefined): Array<number> =>
  history?.terms.map(({ sinceSeconds }) => sinceSeconds).filter((seconds) => seconds > 0) ?? []

export interface Holding extends Pick<FlowEnd, "workload" | "isUnproven"> {
  /** The flows that lie wholly within this time are another workload's. */
  readonly except?: TimeWindow & { readonly workload: Workload | null }
}

/**
 * Whose the flows are that have an address with a mark. It may be a workload that has since been deleted. The first mark is
 * stored only with flows that are the first holder's even within the time of a mistake.
 */
export const holdingOf = (view: View, address: string, given?: number): Holding => {
  const mark = given ?? firstMark
  const history = view.table(addressHistoryKind).get(address)
  if (history === undefined) return { workload: (mark === firstMark && workloadAt(view, address)) || null }
  const find = (id: string | undefined): Workload | null => (id && view.table(workloadKind).get(id)) || null
  const holder = history.holders.find((each) => each.mark === mark)
  const { mistake } = history
  return {
    workload: find(holder?.workload),
    ...(holder?.isUnproven && { isUnproven: true }),
    ...(given === undefined && mistake !== null && { except: { ...mistake, workload: find(mistake.workload) } })
  }
}

/** Every address at which a workload may have flows: those that it claims, and those that it has held. */
export const addressesEverOf = (view: View, { id, addresses }: Workload): Array<string> => [
  ...addresses.map(({ address }) => address),
  ...Array.from(view.table(addressHistoryKind).find(holderIndex(id)), (history) => history.id)
]

/** The deleted workloads that had a label, and that may still have flows. */
export const deletedHoldersWith = (view: View, label: LabelId): Array<Workload> =>
  [...view.table(addressHistoryKind).find(formerLabelIndex(label))]
    .flatMap(allHoldersOf)
    .filter(({ lastLabels }) => lastLabels?.includes(label))
    .flatMap(({ workload }) => view.table(workloadKind).get(workload) ?? [])
