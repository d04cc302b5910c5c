/**
 * Decides the commonest connections from one flat list of numbers, for a caller who asks about millions.
 *
 * `Evaluator.judge` follows a dozen objects for each connection, and mostly waits for memory. But most connections are TCP
 * or UDP between two online workloads, on a port that only rules between workloads open. Those rules act alike at both ends,
 * so the strongest one that the source consumes settles it. Whenever anything else could bear on a connection, this gives no
 * answer, and the caller asks the evaluator.
 */
import { ensure } from "../../base/runtime/ensure.js"
import { hasPorts } from "../../records/services.js"
import { EnforcementMode } from "../../records/workloads.js"
import { precedence } from "../meaning/precedence.js"
import { allIpv6 } from "../meaning/restrictions.js"
import type { Traffic } from "../meaning/traffic.js"
import { type Decision, decisionOf, type Evaluator } from "./Evaluator.js"
import type { Identity } from "./Identity.js"
import type { End } from "./matching.js"
import type { Offer } from "./Offers.js"
import { pointOf, stretchOf } from "./PortIndex.js"

const modes = [null, ...EnforcementMode.literals]
const unmatched = precedence.indexOf("nothing")

/** By the rank of the basis, the source's mode and the destination's. */
const decisions = precedence.flatMap((basis) =>
  modes.flatMap((source) => modes.map((destination) => decisionOf(source, basis, destination, basis)))
)

/** In the place of an offer's rank or of an end's handle: only the evaluator can tell. */
const unknown = -1

/** The lists are read from start to end, which beats a search only while they are short. */
const longestList = 256

const rankOf = ({ rule, entry, guard, isSeenByPeers }: Offer): number => {
  if (rule.action === "custom") return unmatched
  // An entry of any protocol with ports spans the whole line, so its stretch does not say whether it fits.
  const isExact = entry.windows === null && (entry.proto !== null || entry.ports === null)
  return guard !== null && isSeenByPeers && isExact ? precedence.indexOf(rule.action) : unknown
}

export class Shortcut {
  /**
   * An identity is three lists, each after its length: its offers (first point, last point, copy and rank), its routes
   * (first and last point), and the copies that it consumes.
   */
  private readonly numbers: Array<number> = []
  private readonly places = new Map<Identity, number>()
  private readonly essentialPorts: ReadonlySet<number>

  constructor(private readonly evaluator: Evaluator) {
    this.essentialPorts = new Set(evaluator.essential.ports.flatMap(({ ports }) => ports?.first ?? []))
  }

  /** A small integer that stands for an end's identity and mode. */
  handleOf({ identity, mode, isOffline, holder, address }: End): number {
    const { quarantines, policy } = this.evaluator
    const isBlocked = address !== null && policy.restrictions.includes("ipv6") && allIpv6.has(address)
    if (identity === null || isOffline || holder !== undefined || quarantines !== null || isBlocked) return unknown
    const place = ensure(this.places, identity, () => this.write(identity))
    return place === unknown ? unknown : place * modes.length + modes.indexOf(mode)
  }

  /** The two handles must be those of different hosts. */
  decide(source = unknown, destination = unknown, traffic: Traffic): Decision | undefined {
    if (source === unknown || destination === unknown) return undefined
    if (!hasPorts(traffic.proto) || traffic.port === undefined || this.essentialPorts.has(traffic.port))
      return undefined
    const { numbers } = this
    const point = pointOf(traffic)

    const routes = this.after((source / modes.length) | 0)
    const copies = this.after(routes)
    for (let row = routes + 1; row < copies; row += 2) if (this.spans(row, point)) return undefined

    const offers = (destination / modes.length) | 0
    let strongest = unmatched
    for (let row = offers + 1, end = this.after(offers); row < end; row += 4) {
      if (!this.spans(row, point)) continue
      const rank = numbers[row + 3] ?? unknown
      if (rank === unknown) return undefined
      if (rank < strongest && this.holds(copies, numbers[row + 2])) strongest = rank
    }
    return decisions[(strongest * modes.length + (source % modes.length)) * modes.length + (destination % modes.length)]
  }

  private after(list: number): number {
    return list + 1 + (this.numbers[list] ?? 0)
  }

  private spans(row: number, point: number): boolean {
    return (this.numbers[row] ?? 0) <= point && point <= (this.numbers[row + 1] ?? 0)
  }

  private holds(list: number, wanted: number | undefined): boolean {
    for (let at = list + 1, end = this.after(list); at < end; at++) if (this.numbers[at] === wanted) return true
    return false
  }

  private write({ offers, routes, copiesConsumed, copiesSeenIn }: Identity): number {
    const isShort = [offers.own.all, routes.own.all, copiesConsumed].every(({ length }) => length <= longestList)
    if (!isShort || offers.shared.length + routes.shared.length > 0 || copiesSeenIn !== copiesConsumed) return unknown
    const place = this.numbers.length
    const lists = [
      offers.own.all.flatMap((offer) => [...stretchOf(offer.entry), offer.copy, rankOf(offer)]),
      routes.own.all.flatMap(({ entry }) => stretchOf(entry)),
      copiesConsumed
    ]
    for (const list of lists) this.numbers.push(list.length, ...list)
    return place
  }
}
