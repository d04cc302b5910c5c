import type { Paced } from "../../base/runtime/pacing.js"
import { Workload } from "../../records/workloads.js"
import { type WorkloadClass, WorkloadClasses } from "../classes/WorkloadClasses.js"
import { Evaluator } from "../decisions/Evaluator.js"

/** A workload with its class. Two hosts of one identity and one `state` fare alike, and give the same verdicts. */
export interface Host extends Pick<WorkloadClass, "identity" | "identities"> {
  readonly workload: Workload
  /** Its mode and the state of its class. */
  readonly state: string
  /** The same workload before a change, in a search that compares the two. Hosts then fare alike only if these do too. */
  readonly former?: Host | undefined
}

export type HostsOf = (workloads: Iterable<Workload>) => Paced<Array<Host>>

/** A function that reads workloads as hosts. Only hosts from one such function can be compared. */
export const hostReader = (evaluator: Evaluator): HostsOf => {
  const { view, policy, outlook, zoneOf } = evaluator
  const classes = new WorkloadClasses(policy, outlook, zoneOf)
  return function* (workloads) {
    const hosts: Array<Host> = []
    for (const workload of workloads) {
      const { identity, identities, state } = classes.of(view, workload)
      hosts.push({ workload, identity, identities, state: `${evaluator.stanceOf(workload)}|${state}` })
      if (hosts.length % 256 === 0) yield
    }
    return hosts
  }
}
