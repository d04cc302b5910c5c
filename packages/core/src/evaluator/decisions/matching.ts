import type { Address } from "../../base/addresses/address.js"
import type { ContainerWorkload } from "../../records/containers.js"
import type { EnforcementMode, Workload } from "../../records/workloads.js"
import { losesOfflinePeers } from "../meaning/host-state.js"
import { type Basis, stronger } from "../meaning/precedence.js"
import { shareCopy } from "../meaning/scopes.js"
import { actsAtSource, appliesTo, type Direction, fitsPacket, fitsProgram, type Traffic } from "../meaning/traffic.js"
import type { CompiledRule } from "./compile.js"
import type { Identity, Offer, RemoteOffer } from "./Identity.js"
import { holds, type Sorted } from "./sorted.js"

/** One end of a connection. */
export interface End {
  /** Null for a plain address and for a container workload. */
  readonly workload: Workload | null
  readonly container?: ContainerWorkload
  /** Null for a plain address. */
  readonly identity: Identity | null
  /** Null for a workload that has no address. */
  readonly address: Address | null
  /** Null for an end that gives no verdict: a plain address, an unmanaged workload or a suspended one. */
  readonly mode: EnforcementMode | null
  readonly isOffline: boolean
  /** Set when another record holds the address. The other end goes by the address, so it sees that record here. */
  readonly holder?: End
}

/** The workload or container workload at an end, or null for a plain address. */
export const occupantOf = (end: End): Workload | ContainerWorkload | null => end.container ?? end.workload

/** A rule that matches a connection. One that matches in several ways appears once for each. */
export interface Match {
  readonly rule: CompiledRule
  /** Whether it acts at each end. A rule on an address acts only at the other end, and so does one on an offline host. */
  readonly atSource: boolean
  readonly atDestination: boolean
  /** Whether it would act at each end if the other were online. */
  readonly atSourceIfOnline: boolean
  readonly atDestinationIfOnline: boolean
  /** Whether it matches the whole connection on paper, whatever state the hosts are in. */
  readonly onPaper: boolean
}

/** Null stands for any traffic, so that only the ends are tested. */
type Carrying = Traffic | null

const none: Sorted = []

const matchOffer = (offer: Offer, source: End, destination: End, traffic: Carrying, found: Array<Match>): void => {
  const { rule, entry, copy } = offer
  if (traffic !== null && !fitsPacket(entry, traffic)) return
  const reachesOut =
    offer.isSeenByPeers && actsAtSource(entry, rule) && holds(source.identity?.copiesConsumed ?? none, copy)
  const seenAsWorkload = holds(source.identity?.copiesSeenIn ?? none, copy)
  let seenByAddress = false
  if (offer.guard === null && source.address !== null) {
    for (const { addresses, labels } of rule.consumers.remotes) {
      seenByAddress ||= addresses.has(source.address) && shareCopy(rule, labels, offer.labels)
    }
  }
  if (!reachesOut && !seenAsWorkload && !seenByAddress) return

  const withdraws = losesOfflinePeers(rule.action)
  const programFits = traffic === null || fitsProgram(entry, traffic)
  found.push({
    rule,
    atSource: reachesOut && !(withdraws && destination.isOffline),
    atDestination: programFits && (seenByAddress || (seenAsWorkload && !(withdraws && source.isOffline))),
    atSourceIfOnline: reachesOut,
    atDestinationIfOnline: programFits && (seenByAddress || seenAsWorkload),
    onPaper: programFits
  })
}

const matchRoute = (
  { rule, remote, entry }: RemoteOffer,
  destination: End,
  traffic: Carrying,
  name: string | undefined,
  found: Array<Match>
): void => {
  if (traffic !== null && !fitsPacket(entry, traffic)) return
  if (!appliesTo(entry, destination.identity?.traits.isWindows ?? false) || !actsAtSource(entry, rule)) return
  const isTarget =
    (destination.address !== null && remote.addresses.has(destination.address)) ||
    (name !== undefined && remote.fqdns.some((pattern) => pattern.matches(name)))
  if (!isTarget) return
  found.push({
    rule,
    atSource: true,
    atDestination: false,
    atSourceIfOnline: true,
    atDestinationIfOnline: false,
    onPaper: traffic === null || fitsProgram(entry, traffic)
  })
}

/**
 * The rules that match a connection. Those whose provider is the destination workload are found from its offers, and
 * those whose provider is an address from the source's routes. Two plain addresses have neither, so nothing matches.
 */
export const matchesOf = (source: End, destination: End, traffic: Carrying, fqdn = traffic?.fqdn): Array<Match> => {
  const found: Array<Match> = []
  if (destination.identity !== null) {
    const offers = destination.identity.offers.candidates(traffic, source.identity?.copiesConsumed ?? none)
    for (const offer of offers) matchOffer(offer, source, destination, traffic, found)
  }
  if (source.identity !== null) {
    const name = fqdn === undefined || source.identity.traits.lacks.consumers.includes("fqdns") ? undefined : fqdn
    for (const route of source.identity.routes.candidates(traffic, none))
      matchRoute(route, destination, traffic, name, found)
  }
  return found
}

export const actsAt = (match: Match, direction: Direction): boolean =>
  direction === "outbound" ? match.atSource : match.atDestination

/** What settles a connection at one end, if it is not essential. */
export const basisOf = (matches: ReadonlyArray<Match>, direction: Direction): Basis => {
  let basis: Basis = "nothing"
  for (const match of matches) {
    const { action } = match.rule
    if (action !== "custom" && actsAt(match, direction)) basis = stronger(basis, action)
  }
  return basis
}
