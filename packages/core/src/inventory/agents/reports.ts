// The writes that an agent's own reports cause. None has to wait for the leader of a supercluster.
import { Either } from "effect"
import type { Forbidden, IllegalState } from "../../base/errors.js"
import { reportsTo } from "../../records/regions.js"
import type { Managed } from "../../records/workloads.js"
import type { Transaction } from "../../store/catalog/Transaction.js"
import type { Holdable } from "../../store/regions/Holdable.js"
import { type Heartbeat, takeGoodbye, takeHeartbeat } from "./heartbeat.js"
import { callingWorkload } from "./identity.js"
import { signal, takeAgentStatus } from "./transitions.js"

type Taken = Either.Either<Managed, Forbidden | IllegalState>

/** `pceFqdn` names the server that took the report. One that a region held while the agent moved on is outdated. */
const reportOf = <I extends { readonly pceFqdn: string }>(
  name: string,
  take: (tx: Transaction, workload: Managed, input: I) => Taken
): Holdable<I, Managed, Forbidden | IllegalState> => ({
  name,
  apply: (tx, input) =>
    Either.flatMap(callingWorkload(tx.view, tx.circumstances.caller), (workload) => {
      const hasMovedOn = !reportsTo(tx.view, workload.agent, input.pceFqdn) && workload.agent.lastHeartbeatAt > tx.now
      return hasMovedOn ? Either.right(workload) : take(tx, workload, input)
    })
})

export const storeHeartbeat = reportOf<{ readonly pceFqdn: string; readonly report: Heartbeat }>(
  "agent_heartbeat",
  (tx, workload, { report, pceFqdn }) => Either.right(takeHeartbeat(tx, workload, report, pceFqdn))
)

/** The same for a host that is not counted as online, which must not stay shut out for want of room to hold a write. */
export const storeReturn: typeof storeHeartbeat = { ...storeHeartbeat, isUrgent: true }

export const storeStatus = reportOf<{ readonly pceFqdn: string; readonly status: "suspended" | "active" | "goodbye" }>(
  "agent_status",
  (tx, workload, { status }) =>
    status === "goodbye"
      ? Either.right(takeGoodbye(tx, workload))
      : takeAgentStatus(tx, signal(tx, workload, "heartbeat", tx.now), status)
)
