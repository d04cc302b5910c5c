// Ties the ends of flows to the workloads that held their addresses. `records/address-history.ts` explains the marks.
import { type Address, formatAddress } from "../base/addresses/address.js"
import {
  addressHistoryKind,
  allHoldersOf,
  firstMark,
  formerLabelIndex,
  holderIndex,
  markAt,
  workloadAt
} from "../records/address-history.js"
import type { View } from "../records/catalog/View.js"
import type { LabelId } from "../records/labels.js"
import { type Workload, workloadKind } from "../records/workloads.js"
import type { FlowEnd, TimeWindow } from "./model.js"
import { remember } from "./remember.js"

/** What a stored flow has among its traits, to keep it apart from those of its addresses' other holders. */
export interface Marks {
  readonly sourceMark?: number | undefined
  readonly destinationMark?: number | undefined
}

/** Gives the mark to store for an address at a time, which is none for its first holder. */
export const marker = (view: View): ((address: Address, seconds: number) => number | undefined) => {
  const table = view.table(addressHistoryKind)
  if (table.size === 0) return () => undefined
  const historyOf = remember((address: Address) => table.get(formatAddress(address)) ?? null)
  return (address, seconds) => {
    const history = historyOf(address)
    const mark = history === null ? firstMark : markAt(history, seconds)
    return mark === firstMark ? undefined : mark
  }
}

export interface Holding extends Pick<FlowEnd, "workload" | "isUnproven"> {
  /** The flows that lie wholly within this time are another workload's. */
  readonly except?: TimeWindow & { readonly workload: Workload | null }
}

/** Whose the flows are that have an address with a mark. It may be a workload that has since been deleted. */
export const holdingOf = (view: View, address: string, mark: number = firstMark): Holding => {
  const history = view.table(addressHistoryKind).get(address)
  if (history === undefined) return { workload: (mark === firstMark && workloadAt(view, address)) || null }
  const find = (id: string | undefined): Workload | null => (id && view.table(workloadKind).get(id)) || null
  const holder = history.holders.find((each) => each.mark === mark)
  const { mistake } = history
  return {
    workload: find(holder?.workload),
    ...(holder?.isUnproven && { isUnproven: true }),
    ...(mark === firstMark && mistake !== null && { except: { ...mistake, workload: find(mistake.workload) } })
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
