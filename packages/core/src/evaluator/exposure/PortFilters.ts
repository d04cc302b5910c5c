import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { Peers, WorkloadClasses } from "../classes/WorkloadClasses.js"
import type { Identity } from "../decisions/Identity.js"
import type { Offer } from "../decisions/Offers.js"
import { type Sorted, sorted } from "../decisions/sorted.js"
import type { RuleAction } from "../meaning/precedence.js"
import { shareCopy } from "../meaning/scopes.js"
import { fitsPacket, fitsProgram, type Traffic } from "../meaning/traffic.js"
import { type Clause, PortFilter } from "./PortFilter.js"

const fewCopies = 16

/** The filters of one compiled policy, and the classes that they are about. */
export class PortFilters {
  private readonly common: PortFilter
  private readonly longLists = new Map<string, Sorted>()
  /** What a shared list of offers makes of a filter, by the traffic. */
  private readonly extensionsOf = derived<ReadonlyArray<Offer>, (from: PortFilter) => Map<string, PortFilter>>(() =>
    derived(() => new Map())
  )

  /** `everywhere` holds the clauses that every host has at every port. */
  constructor(
    readonly classes: WorkloadClasses,
    everywhere: ReadonlyArray<Clause>
  ) {
    this.common = everywhere.reduce((filter, clause) => filter.with(clause), PortFilter.empty(classes))
  }

  /** What is installed inbound for this traffic on the hosts of one identity. */
  at({ offers }: Identity, traffic: Traffic): PortFilter {
    const key = offers.shared.length === 0 ? "" : JSON.stringify(traffic)
    const shared = offers.shared.reduce(
      (filter, { all }) => ensure(this.extensionsOf(all)(filter), key, () => this.extend(filter, all, traffic)),
      this.common
    )
    return this.extend(shared, offers.own.candidates(traffic, null), traffic)
  }

  private extend(from: PortFilter, offers: ReadonlyArray<Offer>, traffic: Traffic): PortFilter {
    const clauses: Array<Clause> = []
    const copies = new Map<RuleAction, Array<number>>()
    for (const { rule, entry, copy, labels } of offers) {
      const { action, consumers } = rule
      if (action === "custom" || !fitsPacket(entry, traffic) || !fitsProgram(entry, traffic)) continue
      ensure(copies, action, () => []).push(copy)
      for (const remote of consumers.remotes) {
        if (shareCopy(rule, remote.labels, labels)) clauses.push({ action, peers: remote.addresses })
      }
    }
    for (const [action, all] of copies) for (const peers of this.peersIn(sorted(all))) clauses.push({ action, peers })
    return clauses
      .map((clause) => ({ clause, breadth: this.classes.breadthOf(clause.peers) }))
      .sort((a, b) => b.breadth - a.breadth)
      .reduce((filter, { clause }) => filter.with(clause), from)
  }

  /** A few copies make a clause each, which other hosts may share. Many make one, or each would be tested against the rest. */
  private peersIn(copies: Sorted): ReadonlyArray<Peers> {
    return copies.length <= fewCopies ? copies : [ensure(this.longLists, copies.join(), () => copies)]
  }
}
