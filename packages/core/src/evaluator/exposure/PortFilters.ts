import type { WorkloadClasses } from "../classes/WorkloadClasses.js"
import type { Identity } from "../decisions/Identity.js"
import { shareCopy } from "../meaning/scopes.js"
import { fitsPacket, fitsProgram, type Traffic } from "../meaning/traffic.js"
import { type Clause, PortFilter } from "./PortFilter.js"

/** The filters of one compiled policy, and the classes that they are about. */
export class PortFilters {
  private readonly common: PortFilter

  /** `everywhere` holds the clauses that every host has at every port. */
  constructor(
    readonly classes: WorkloadClasses,
    everywhere: ReadonlyArray<Clause>
  ) {
    this.common = everywhere.reduce((filter, clause) => filter.with(clause), PortFilter.empty(classes))
  }

  /** What is installed inbound for this traffic on the hosts of one identity. */
  at(identity: Identity, traffic: Traffic): PortFilter {
    const clauses: Array<Clause> = []
    for (const { rule, entry, copy, labels } of identity.offers.all) {
      const { action, consumers } = rule
      if (action === "custom" || !fitsPacket(entry, traffic) || !fitsProgram(entry, traffic)) continue
      clauses.push({ action, peers: copy })
      for (const remote of consumers.remotes) {
        if (shareCopy(rule, remote.labels, labels)) clauses.push({ action, peers: remote.addresses })
      }
    }
    if (clauses.length > 1) clauses.sort((a, b) => this.breadthOf(b) - this.breadthOf(a))
    return clauses.reduce((filter, clause) => filter.with(clause), this.common)
  }

  private breadthOf({ peers }: Clause): number {
    return this.classes.among(peers).length
  }
}
