import type { Evaluator } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import { workloadKind } from "../../records/workloads.js"
import type { FlowEnd } from "../../traffic/model.js"

/** Only the receiver of a broadcast or multicast is a workload at an address that it does not hold. */
export const isReceiver = ({ ip, workload }: FlowEnd): boolean =>
  workload !== null && !workload.addresses.some((held) => held.address === ip)

/** An address is whoever holds it in that view. */
export const endIn = (evaluator: Evaluator, end: FlowEnd): End => {
  const receiver =
    end.workload && isReceiver(end) ? evaluator.view.table(workloadKind).live(end.workload.id) : undefined
  return receiver === undefined ? evaluator.endOf(end.address) : evaluator.endAt(receiver, end.address)
}
