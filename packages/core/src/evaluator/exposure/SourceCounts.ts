import { familyOf, formatAddress } from "../../base/addresses/address.js"
import type { AddressSet } from "../../base/addresses/AddressSet.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import type { View } from "../../records/catalog/View.js"
import { addressIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { WorkloadClass, WorkloadClasses } from "../classes/WorkloadClasses.js"
import { forwardsUnfiltered } from "../meaning/capabilities.js"
import { modeInForce } from "../meaning/host-state.js"
import { passes } from "../meaning/precedence.js"
import type { EnforcingMode, PortFilter } from "./PortFilter.js"
import type { PortFilters } from "./PortFilters.js"

/**
 * How much a host blocks. An idle or visibility-only one is open, and so is one that has no rules in force. Nobody
 * knows which ports a host publishes for its containers, so one that leaves those unfiltered counts as open too.
 */
export type Posture = "open" | EnforcingMode

export const postureOf = (workload: Workload): Posture => {
  if (workload.agent !== null && forwardsUnfiltered(workload.agent)) return "open"
  const mode = modeInForce(workload)
  return mode === "selective" || mode === "full" ? mode : "open"
}

/** Whether the workload is a live, managed server, rather than an endpoint or the host of containers. */
export const isManagedServer = ({ agent, deletedAt }: Workload): boolean =>
  deletedAt === null && agent?.venType === "server"

/** A class's row of counts has all its workloads, and then its managed servers by posture. */
const columns = { open: 1, selective: 2, full: 3 } as const
const postures = ["open", "selective", "full"] as const
const width = 4

/** Counts a live workload in or out. Two workloads that are counted alike get the same number back. */
export const tally = (
  counts: Array<number>,
  workloadClass: WorkloadClass,
  workload: Workload,
  step: 1 | -1
): number => {
  const row = workloadClass.number * width
  const cell = isManagedServer(workload) ? row + columns[postureOf(workload)] : row
  while (counts.length < row + width) counts.push(0)
  counts[row] = (counts[row] ?? 0) + step
  if (cell !== row) counts[cell] = (counts[cell] ?? 0) + step
  return cell
}

/** The same counts, for the classes that another policy makes of these. */
export function* translated(
  counts: ReadonlyArray<number>,
  from: WorkloadClasses,
  to: WorkloadClasses
): Paced<Array<number>> {
  const result: Array<number> = []
  for (const former of from.all) {
    const cells = counts.slice(former.number * width, (former.number + 1) * width)
    if (!cells[0]) continue
    const row = to.like(former).number * width
    while (result.length < row + width) result.push(0)
    for (const [column, count] of cells.entries()) result[row + column] = (result[row + column] ?? 0) + count
    yield
  }
  return result
}

/** The managed servers of one class and one posture. */
export interface Servers {
  readonly workloadClass: WorkloadClass
  readonly posture: Posture
  readonly count: number
}

/** How many workloads each class has under one policy. Its answers never change. */
export class SourceCounts {
  /** The number of live workloads. */
  readonly size: number
  private readonly admittedCounts = { selective: new Map<PortFilter, number>(), full: new Map<PortFilter, number>() }
  private readonly vacancies = new Map<AddressSet, 4 | 6 | null>()

  constructor(
    readonly filters: PortFilters,
    /**
     * Any revision of the inventory at which every workload has this class, posture and addresses. It is moved on to
     * the latest such, so that an old one is not kept in memory.
     */
    public inventory: View,
    readonly counts: ReadonlyArray<number>
  ) {
    this.size = counts.reduce((sum, count, cell) => (cell % width === 0 ? sum + count : sum), 0)
  }

  classOf(workload: Workload): WorkloadClass {
    return this.filters.classes.of(this.inventory, workload)
  }

  *servers(): Generator<Servers, void> {
    for (const workloadClass of this.filters.classes.all) {
      for (const posture of postures) {
        const count = this.counts[workloadClass.number * width + columns[posture]] ?? 0
        if (count > 0) yield { workloadClass, posture, count }
      }
    }
  }

  /** How many workloads get through the filter, the host that it guards included. */
  admitted(filter: PortFilter, enforcement: EnforcingMode): number {
    const known = this.admittedCounts[enforcement]
    const uncounted: Array<PortFilter> = []
    let from = filter
    for (; from.parent !== null && !known.has(from); from = from.parent) uncounted.push(from)
    let count = known.get(from) ?? (passes("nothing", enforcement) ? this.size : 0)
    for (const next of uncounted.reverse()) {
      for (const number of next.changedClasses(enforcement)) count += next.sign * (this.counts[number * width] ?? 0)
      known.set(next, count)
    }
    return count
  }

  /** How many workloads get through the filter of a host in this class, other than that host. */
  othersAdmitted(filter: PortFilter, enforcement: EnforcingMode, host: WorkloadClass): number {
    return this.admitted(filter, enforcement) - Number(filter.admits(host, enforcement))
  }

  /** The family of the lowest address that gets through the filter and that no workload holds, or null if none does. */
  strangerAdmitted(filter: PortFilter, enforcement: EnforcingMode): 4 | 6 | null {
    const addresses = filter.admittedAddresses(enforcement)
    return ensure(this.vacancies, addresses, () => this.firstVacancy(addresses))
  }

  private firstVacancy({ ranges }: AddressSet): 4 | 6 | null {
    const table = this.inventory.table(workloadKind)
    for (const { first, last } of ranges) {
      for (let address = first; address <= last; address++) {
        if (table.count(addressIndex(formatAddress(address))) === 0) return familyOf(address)
      }
    }
    return null
  }
}
