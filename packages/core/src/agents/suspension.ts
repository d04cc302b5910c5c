import { Either } from "effect"
import type { Transaction } from "../catalog/Transaction.js"
import { IllegalState } from "../errors.js"
import { changeOf } from "../events/model.js"
import { type Workload, workloadKind } from "../workloads/model.js"
import type { AgentStatus } from "./model.js"

// Some clients watch for the first event of each pair and others for the second, so both are raised.
const events: Record<AgentStatus, readonly [string, string]> = {
  suspended: ["server_suspended", "agent.suspend"],
  active: ["server_unsuspended", "agent.unsuspend"]
}

/** Suspends or resumes a workload's agent. Repeating the present status succeeds without an event. */
export const setAgentStatus = (
  tx: Transaction,
  workload: Workload,
  status: AgentStatus
): Either.Either<Workload, IllegalState> => {
  if (workload.agent === null) {
    const message = `Workload ${workload.id} is unmanaged, so it has no agent to suspend or resume`
    return Either.left(new IllegalState({ code: "workload_not_managed", message }))
  }
  if (workload.agent.status === status) return Either.right(workload)
  const next = { ...workload, ...tx.updated(workload), agent: { ...workload.agent, status } }
  const changes = [changeOf(workloadKind.name, [workload, next])]
  const [serverEvent, agentEvent] = events[status]
  tx.put(workloadKind, next)
  tx.raise({ type: serverEvent, severity: "warning", changes })
  tx.raise({ type: agentEvent, changes })
  return Either.right(next)
}
