// A region that is cut off from its leader can still quarantine its own hosts, and release them.
import { Either } from "effect"
import { endQuarantine, startQuarantine } from "../../inventory/workloads/quarantine.js"
import { type Quarantine, type WorkloadId, workloadKind } from "../../records/workloads.js"
import type { Holdable } from "../../store/regions/Holdable.js"

export const startQuarantines: Holdable<
  { readonly ids: ReadonlyArray<WorkloadId>; readonly terms: Pick<Quarantine, "reason" | "spared"> },
  void,
  never
> = {
  name: "quarantine",
  isUrgent: true,
  apply: (tx, { ids, terms }) => {
    const { view } = tx
    for (const id of ids) {
      const workload = view.table(workloadKind).live(id)
      if (workload !== undefined && workload.quarantine === undefined) startQuarantine(tx, workload, terms, view)
    }
    return Either.void
  }
}

/** It ends the quarantines that the caller saw, and not one that somebody at the leader has begun meanwhile. */
export const endQuarantines: Holdable<
  ReadonlyArray<{ readonly id: WorkloadId; readonly since: string }>,
  void,
  never
> = {
  name: "release",
  isUrgent: true,
  apply: (tx, hosts) => {
    for (const { id, since } of hosts) {
      const workload = tx.view.table(workloadKind).get(id)
      if (workload?.quarantine?.since === since) endQuarantine(tx, workload)
    }
    return Either.void
  }
}
