import { Either } from "effect"
import type { OrRefusal } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { workloads } from "../../inventory/workloads/resource.js"
import type { Workload } from "../../records/workloads.js"
import type { Reading, Transaction } from "../../store/catalog/Transaction.js"
import { formatSeconds } from "../../traffic/time.js"
import { nameOf, showEnd } from "../decisions/names.js"
import type { Check } from "./check.js"
import type { Loss } from "./Guard.js"
import type { EnforcedHost, EnforceOutcome, EnforceRequest, EnforceResult, HostMode, LostTraffic } from "./model.js"
import { unmanaged } from "./objections.js"
import { setMode } from "./trials.js"

type Request = typeof EnforceRequest.Type

export const hostModeOf = (workload: Workload): HostMode => ({
  workload: nameOf(workload),
  mode: workload.enforcementMode,
  revert: workload.pendingRevert ? { mode: workload.pendingRevert.mode, at: workload.pendingRevert.at } : null
})

export const showLosses = (reading: Reading, losses: ReadonlyArray<Loss>): Array<LostTraffic> =>
  losses
    .filter(({ isVisible }) => isVisible)
    .map(({ direction, peer, traffic, isManagement, connections, lastSeconds }) => ({
      direction,
      peer: showEnd(reading, peer),
      proto: traffic.proto,
      port: traffic.port ?? null,
      isManagement,
      connections: Math.max(connections.inbound, connections.outbound),
      lastSeen: formatSeconds(lastSeconds)
    }))
    .sort((a, b) => Number(b.isManagement) - Number(a.isManagement) || b.connections - a.connections)

const rankOf = ({ outcome, objections }: EnforcedHost): number =>
  ({ refused: 0, changed: objections.length > 0 ? 1 : 2, unchanged: 3, skipped: 4 })[outcome]

/** Gives the mode to each chosen host that the check finds ready. One that is refused holds none of the others back. */
export function* changeModes(
  tx: Transaction,
  chosen: ReadonlyArray<Workload>,
  { mode, force, revertAfterSeconds, labels, all }: Request,
  check: Check
): Paced<OrRefusal<EnforceResult>> {
  const skipsUnmanaged = (labels ?? all) !== undefined && chosen.some(({ agent }) => agent !== null)
  const outcomeOf = ({ id, agent, enforcementMode }: Workload): EnforceOutcome => {
    if (agent === null) return skipsUnmanaged ? "skipped" : "refused"
    if (enforcementMode === mode) return "unchanged"
    return force || check.objectionsTo(id).length === 0 ? "changed" : "refused"
  }
  const counts = { changed: 0, unchanged: 0, refused: 0, skipped: 0 }
  const hosts: Array<EnforcedHost> = []
  for (const { id } of chosen) {
    const found = workloads.findWritable(tx, id)
    if (Either.isLeft(found)) return Either.left(found.left)
    const [workload, finding] = [found.right, check.findingOf(id)]
    const [outcome, objections] = [outcomeOf(workload), workload.agent ? check.objectionsTo(id) : [unmanaged]]
    const isSet = outcome === "changed" || outcome === "unchanged"
    const isWeak = !objections.some(({ cause }) => cause === "little_evidence")
    counts[outcome]++
    yield void hosts.push({
      ...hostModeOf(isSet ? setMode(tx, workload, { mode, revertAfterSeconds, overridden: objections }) : workload),
      outcome,
      formerMode: workload.enforcementMode,
      objections,
      caveats: isWeak ? (finding?.evidence.caveats.map(({ reason }) => reason) ?? []) : [],
      hoursObserved: finding?.evidence.hoursObserved ?? null,
      lostTraffic: showLosses(tx, finding?.losses ?? [])
    })
  }
  return Either.right({ counts, hosts: hosts.sort((a, b) => rankOf(a) - rankOf(b)) })
}
