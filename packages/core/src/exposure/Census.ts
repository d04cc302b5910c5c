import { Effect } from "effect"
import { familyOf } from "../addresses/address.js"
import type { AddressSet } from "../addresses/AddressSet.js"
import { memoByTables } from "../catalog/memo.js"
import type { View } from "../catalog/View.js"
import { policyKinds } from "../provisioning/policy-kinds.js"
import { type Paced, paced } from "../runtime/paced.js"
import { serviceBindingKind } from "../virtual-services/model.js"
import { holderOf } from "../workloads/addresses.js"
import { type Workload, workloadKind } from "../workloads/model.js"
import type { Cohort } from "./Cohorts.js"
import type { Gate, Manner } from "./Gate.js"
import { Gates } from "./Gates.js"

/** How much a host blocks. An idle, suspended or visibility-only one is open. */
export type Posture = "open" | "selective" | "full"

export const postureOf = ({ agent, enforcementMode: mode }: Workload): Posture =>
  agent?.status === "active" && (mode === "selective" || mode === "full") ? mode : "open"

/** Whether the workload is a live, managed server, rather than an endpoint or the host of containers. */
export const isManagedServer = ({ agent, deletedAt }: Workload): boolean =>
  deletedAt === null && agent?.venType === "server"

/** A cohort's row of counts has all its workloads, and then its managed servers by posture. */
const columns = { open: 1, selective: 2, full: 3 } as const
const postures = ["open", "selective", "full"] as const
const width = 4

/** The managed servers of one cohort and one posture. */
export interface Servers {
  readonly cohort: Cohort
  readonly posture: Posture
  readonly count: number
}

/** How many workloads each cohort has, under one policy at one revision. It never changes. */
export class Census {
  private readonly admittedCounts = new Map<Manner, Map<Gate, number>>()
  private readonly vacancies = new Map<AddressSet, 4 | 6 | null>()

  constructor(
    readonly gates: Gates,
    /** This revision, or an earlier one at which every workload had the same cohort, posture and addresses. */
    readonly view: View,
    readonly counts: ReadonlyArray<number>,
    /** The number of live workloads. */
    readonly size: number
  ) {}

  *servers(): Generator<Servers, void> {
    for (const cohort of this.gates.cohorts.all) {
      for (const posture of postures) {
        const count = this.counts[cohort.number * width + columns[posture]] ?? 0
        if (count > 0) yield { cohort, posture, count }
      }
    }
  }

  /** How many workloads get through the gate, the host that it guards included. */
  admitted(gate: Gate, manner: Manner): number {
    const known = this.admittedCounts.get(manner) ?? new Map<Gate, number>()
    this.admittedCounts.set(manner, known)
    const uncounted: Array<Gate> = []
    let from = gate
    for (; from.parent !== null && !known.has(from); from = from.parent) uncounted.push(from)
    let count = known.get(from) ?? (manner.passesByDefault ? this.size : 0)
    for (const next of uncounted.reverse()) {
      const sign = next.last?.action === "allow" ? 1 : -1
      for (const number of next.changedCohorts(manner)) count += sign * (this.counts[number * width] ?? 0)
      known.set(next, count)
    }
    return count
  }

  /** How many workloads get through the gate of a host in this cohort, other than that host. */
  othersAdmitted(gate: Gate, manner: Manner, host: Cohort): number {
    return this.admitted(gate, manner) - Number(gate.admits(host, manner))
  }

  /** The family of the lowest address that gets through the gate and that no workload holds, or null if none does. */
  strangerAdmitted(gate: Gate, manner: Manner): 4 | 6 | null {
    const addresses = gate.admittedAddresses(manner)
    let family = this.vacancies.get(addresses)
    if (family === undefined) this.vacancies.set(addresses, (family = this.firstVacancy(addresses)))
    return family
  }

  private firstVacancy({ ranges }: AddressSet): 4 | 6 | null {
    for (const { first, last } of ranges) {
      for (let address = first; address <= last; address++) {
        if (holderOf(this.view, address) === undefined) return familyOf(address)
      }
    }
    return null
  }
}

interface Taken {
  readonly view: View
  readonly census: Census
}

const addressesIn = (workload: Workload | undefined): string =>
  workload?.addresses.map(({ address }) => address).join() ?? ""

/** Counts the workloads, or if there is a former census, only those that differ from it. */
function* take(gates: Gates, view: View, former: Taken | undefined): Paced<Census> {
  const counts = former?.census.counts.slice() ?? []
  let size = former?.census.size ?? 0
  const add = (at: View, workload: Workload | undefined, step: 1 | -1): number => {
    if (workload === undefined || workload.deletedAt !== null) return -1
    const row = gates.cohorts.of(at, workload).number * width
    const cell = isManagedServer(workload) ? row + columns[postureOf(workload)] : row
    while (counts.length < row + width) counts.push(0)
    counts[row] = (counts[row] ?? 0) + step
    if (cell !== row) counts[cell] = (counts[cell] ?? 0) + step
    size += step
    return cell
  }

  const table = view.table(workloadKind)
  if (former === undefined) {
    for (const workload of table.values()) yield void add(view, workload, 1)
    return new Census(gates, view, counts, size)
  }

  const formerTable = former.view.table(workloadKind)
  const rebound = view.table(serviceBindingKind).differences(former.view.table(serviceBindingKind))
  const changed = [
    ...table.differences(formerTable).map(({ id }) => id),
    ...rebound.flatMap(({ workload }) => workload ?? [])
  ]
  let isSame = true
  for (const id of new Set(changed)) {
    const [before, after] = [formerTable.live(id), table.live(id)]
    const staysPut = add(former.view, before, -1) === add(view, after, 1)
    isSame &&= staysPut && addressesIn(before) === addressesIn(after)
    yield
  }
  // Most writes, such as a new name or a host's new ports, change no score, and so keep all that was worked out.
  return isSame ? former.census : new Census(gates, view, counts, size)
}

/** The kinds of record on which a census depends. */
export const censusKinds = [...Object.values(policyKinds), workloadKind, serviceBindingKind]

const slotOf = memoByTables(censusKinds, (): { census?: Census } => ({}))
const latest = new WeakMap<Gates, Taken>()

/** The census of a view, under that view's own policy. It costs what has changed since the policy's last one. */
export function* takeCensus(view: View): Paced<Census> {
  const slot = slotOf(view)
  if (slot.census !== undefined) return slot.census
  const gates = Gates.of(view)
  yield
  const census = yield* take(gates, view, latest.get(gates))
  latest.set(gates, { view, census: (slot.census ??= census) })
  return slot.census
}

const turnsOf = memoByTables(Object.values(policyKinds), () => Effect.unsafeMakeSemaphore(1))

/** Like `takeCensus`. Of the requests that arrive just after a provision, one counts and the others wait for it. */
export const censusOf = (view: View): Effect.Effect<Census> =>
  Effect.suspend(() => {
    const { census } = slotOf(view)
    return census === undefined ? turnsOf(view).withPermits(1)(paced(() => takeCensus(view))) : Effect.succeed(census)
  })
