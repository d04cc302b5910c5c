import { derived } from "../../base/runtime/derived.js"
import { ensure } from "../../base/runtime/ensure.js"
import type { WorkloadClasses } from "../classes/WorkloadClasses.js"
import type { Identity } from "../decisions/Identity.js"
import type { Offer } from "../decisions/Offers.js"
import { type Sorted, sorted } from "../decisions/sorted.js"
import type { RuleAction } from "../meaning/precedence.js"
import { shareCopy } from "../meaning/scopes.js"
import { fitsPacket, fitsProgram, type Traffic } from "../meaning/traffic.js"
import { type Clause, PortFilter } from "./PortFilter.js"

const fewClauses = 16

const clausesOf = (offers: ReadonlyArray<Offer>, traffic: Traffic): Array<Clause> => {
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
  for (const [action, all] of copies) for (const peers of sorted(all)) clauses.push({ action, peers })
  return clauses
}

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

  /**
   * Clauses are added one by one, so that hosts share those that they have in common. Where no other host has gone the
   * same way and many are left, those are merged, or each would be tested against all the rest.
   */
  private extend(from: PortFilter, offers: ReadonlyArray<Offer>, traffic: Traffic): PortFilter {
    const clauses = this.broadestFirst(clausesOf(offers, traffic))
    let filter = from
    for (const [index, clause] of clauses.entries()) {
      const [isShared, next] = [filter.leadsTo(clause), filter.with(clause)]
      if (!isShared && clauses.length - index > fewClauses) {
        return this.broadestFirst(this.merged(clauses.slice(index))).reduce((sum, each) => sum.with(each), filter)
      }
      filter = next
    }
    return filter
  }

  private broadestFirst(clauses: ReadonlyArray<Clause>): Array<Clause> {
    return clauses
      .map((clause) => ({ clause, breadth: this.classes.breadthOf(clause.peers) }))
      .sort((a, b) => b.breadth - a.breadth)
      .map(({ clause }) => clause)
  }

  /** One clause for all the copies of each action. */
  private merged(clauses: ReadonlyArray<Clause>): Array<Clause> {
    const copies = new Map<RuleAction, Array<number>>()
    for (const { action, peers } of clauses) if (typeof peers === "number") ensure(copies, action, () => []).push(peers)
    const listOf = (all: Sorted): Sorted => ensure(this.longLists, all.join(), () => all)
    return [
      ...clauses.filter(({ peers }) => typeof peers !== "number"),
      ...Array.from(copies, ([action, all]) => ({ action, peers: listOf(sorted(all)) }))
    ]
  }
}
