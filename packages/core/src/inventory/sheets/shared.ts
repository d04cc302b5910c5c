import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { isPod, type Occupant } from "../../records/container-addresses.js"
import { containerWorkloadKind } from "../../records/containers.js"
import { addressIndex, type Workload, workloadKind } from "../../records/workloads.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import type { Edit } from "./edits.js"
import { titleOf } from "./hosts.js"
import { placeText, problemAt, quoted, type RowProblem } from "./model.js"

/** The addresses that a workload has gained. */
export const gainedBy = (before: Workload | undefined, after: Workload): Array<string> => {
  const held = new Set(before?.addresses.map(({ address }) => address))
  return after.addresses.flatMap(({ address }) => (held.has(address) ? [] : address))
}

/** The workloads and pods under an index key. One that the caller may not see must not show even as a problem. */
export function* visibleUnder({ view, access }: Reading, key: string): Generator<Occupant, void> {
  const reach = access.reach(["workloads", "read"])
  for (const table of [view.table(workloadKind), view.table(containerWorkloadKind)]) {
    for (const occupant of table.find(key)) if (reach?.coversLabels(occupant.labels)) yield occupant
  }
}

const nameOf = (occupant: Occupant): string =>
  isPod(occupant) ? `the pod ${quoted(occupant.name)}` : `the workload ${quoted(titleOf(occupant))}`

/**
 * Refuses each edit that gives a workload an address which another would have too. `reading` has all the edits made, so
 * hosts may swap addresses. But a refused edit leaves its workload where it was, which may in turn refuse another.
 */
export function* sharedAddresses(reading: Reading, made: ReadonlyMap<Edit, Workload>): Paced<Map<Edit, RowProblem>> {
  const takers = new Map<string, Array<Edit>>()
  for (const [edit, after] of made) {
    for (const address of gainedBy(edit.before, after)) ensure(takers, address, () => []).push(edit)
    yield
  }
  const refused = new Map<Edit, RowProblem>()
  const refuse = (edit: Edit, reason: string): void =>
    void ensure(refused, edit, () => problemAt(edit.place, "shared_address", reason))
  for (const [address, edits] of takers) {
    const ids = new Set<unknown>(edits.map((edit) => made.get(edit)?.id))
    const holder = [...visibleUnder(reading, addressIndex(address))].find(({ id }) => !ids.has(id))
    for (const edit of edits) {
      const other = edits.find((one) => one !== edit)
      if (holder !== undefined) refuse(edit, `${address} is the address of ${nameOf(holder)}`)
      else if (other !== undefined) refuse(edit, `${address} is also in ${placeText(other.place, edit.place)}`)
      yield
    }
  }
  // The loop also visits the edits that it refuses itself.
  for (const { before } of refused.keys()) {
    for (const { address } of before?.addresses ?? []) {
      const reason = `${address} stays with ${before && nameOf(before)}, whose own row has a problem`
      for (const edit of takers.get(address) ?? []) refuse(edit, reason)
      takers.delete(address)
    }
    yield
  }
  return refused
}
