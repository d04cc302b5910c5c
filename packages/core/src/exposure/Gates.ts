import type { View } from "../catalog/View.js"
import { type Identity, reaches } from "../decisions/Identity.js"
import { type Policy, policyOf } from "../decisions/Policy.js"
import { fitsPacket, fitsProgram, type Traffic } from "../decisions/ports.js"
import { ensure } from "../runtime/ensure.js"
import { Cohorts } from "./Cohorts.js"
import { type Clause, Gate } from "./Gate.js"

/** The gates of one compiled policy, and the cohorts that they are about. */
export class Gates {
  private static readonly known = new WeakMap<Policy, Gates>()

  readonly cohorts: Cohorts
  private readonly empty: Gate

  private constructor(policy: Policy) {
    this.cohorts = new Cohorts(policy)
    this.empty = Gate.empty(this.cohorts)
  }

  static of(view: View): Gates {
    const policy = policyOf(view)
    return ensure(Gates.known, policy, () => new Gates(policy))
  }

  /** What is installed inbound for this traffic on the hosts of one identity. */
  guarding(identity: Identity, traffic: Traffic): Gate {
    const clauses: Array<Clause> = []
    for (const { rule, entry, copy, labels } of identity.offers.all) {
      const { action, consumers } = rule
      if (action === "custom" || !fitsPacket(entry, traffic) || !fitsProgram(entry, traffic)) continue
      clauses.push({ action, peers: copy })
      for (const remote of consumers.remotes) {
        if (remote.labels === null || reaches(rule, remote.labels, labels))
          clauses.push({ action, peers: remote.addresses })
      }
    }
    const breadth = ({ peers }: Clause): number => this.cohorts.among(peers).length
    return clauses.sort((a, b) => breadth(b) - breadth(a)).reduce((gate, clause) => gate.with(clause), this.empty)
  }
}
