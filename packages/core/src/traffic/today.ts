// Policy is judged on today's addresses, so to ask what it would do with a past flow, the flow's ends must be found again.
import { type Address, familyOf, formatAddress, parseAddress } from "../base/addresses/address.js"
import { workloadAt } from "../records/address-history.js"
import type { View } from "../records/catalog/View.js"
import { type Workload, type WorkloadId, workloadKind } from "../records/workloads.js"
import type { Flow, FlowEnd } from "./model.js"
import { answersTo } from "./names.js"
import { remember } from "./remember.js"

/** An end as a flow or a stored result has it. */
interface RecordedEnd {
  readonly address: Address
  readonly workload: { readonly id: WorkloadId } | null
  readonly isReceiver?: boolean | undefined
}

/** Of the addresses that a workload holds, the nearest one of the same family, or else any. */
const addressLike = (view: View, workload: Workload, former: Address): Address | undefined => {
  const distance = (address: Address): bigint =>
    familyOf(address) === familyOf(former) ? address ^ former : 1n << 130n
  return workload.addresses
    .filter(({ address }) => workloadAt(view, address)?.id === workload.id)
    .flatMap(({ address }) => parseAddress(address) ?? [])
    .sort((a, b) => Number(distance(a) - distance(b)))[0]
}

/**
 * Where an end is today. A workload is followed to its present address. An end that has none stays a plain address, as its
 * host may still be there. It is null when another workload has taken that address, since the flow cannot come again.
 */
export const endToday = (view: View, { address, workload: recorded, isReceiver }: RecordedEnd): FlowEnd | null => {
  const ip = formatAddress(address)
  const workload = (recorded && view.table(workloadKind).live(recorded.id)) ?? null
  if (isReceiver) return workload && { address, ip, workload, isReceiver }
  const holder = workloadAt(view, ip) ?? null
  if (holder?.id === workload?.id) return { address, ip, workload }
  const moved = workload === null ? undefined : addressLike(view, workload, address)
  if (moved !== undefined) return { address: moved, ip: formatAddress(moved), workload }
  return holder === null ? { address, ip, workload: null } : null
}

/** Gives a flow between today's ends, or null if one of them is gone. */
export const flowMover = (view: View): ((flow: Flow) => Flow | null) => {
  const endOf = remember((end: FlowEnd) => {
    const today = endToday(view, end)
    const isSame = today?.address === end.address && today.workload === end.workload
    return { today: isSame ? end : today && { ...today, isUnproven: end.isUnproven } }
  })
  return (flow) => {
    const [source, destination] = [endOf(flow.source).today, endOf(flow.destination).today]
    if (source === flow.source && destination === flow.destination) return flow
    return source && destination && { ...flow, source, destination }
  }
}

const isSameHost = (former: Workload, holder: Workload): boolean =>
  [former.hostname, former.name].some(
    (name) => name && (answersTo(holder, name) || answersTo(holder, name.replace(/\..*/, "")))
  )

const hasSameLabels = (former: Workload, holder: Workload): boolean =>
  former.labels.length === holder.labels.length && former.labels.every((id) => holder.labels.includes(id))

/**
 * A flow with an end that is gone, as the present holder of that address would make it. It is null unless that holder may be
 * the same host or do the same job: it has the name or the labels of the former one, or the address was nobody's then.
 */
export const asSuccessors = (view: View, flow: Flow): Flow | null => {
  const [source, destination] = [flow.source, flow.destination].map((end): FlowEnd | null => {
    const today = endToday(view, end)
    if (today !== null || end.isReceiver) return today
    const [former, holder] = [end.workload, workloadAt(view, end.ip)]
    const mayGoOn = holder && (former === null || isSameHost(former, holder) || hasSameLabels(former, holder))
    return mayGoOn ? { address: end.address, ip: end.ip, workload: holder } : null
  })
  return source && destination ? { ...flow, source, destination } : null
}
