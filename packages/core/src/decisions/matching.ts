import type { Address } from "../addresses/address.js"
import type { EnforcementMode, Workload } from "../workloads/model.js"
import type { CompiledRule } from "./compile.js"
import { type Identity, type Offer, reaches, type Route, selects } from "./Identity.js"
import { fitsPacket, fitsProgram, type Traffic } from "./ports.js"

/** One end of a connection. */
export interface End {
  /** Null for a plain address. */
  readonly workload: Workload | null
  readonly identity: Identity | null
  /** Null for a workload that has no address. */
  readonly address: Address | null
  /** Null for an end that gives no verdict: a plain address, an unmanaged workload or a suspended one. */
  readonly mode: EnforcementMode | null
  readonly isOffline: boolean
}

/** A rule that matches a connection. One that matches in several ways appears once for each. */
export interface Match {
  readonly rule: CompiledRule
  /** Whether it acts at each end. A rule on an address acts only at the other end, and so does one on an offline host. */
  readonly atSource: boolean
  readonly atDestination: boolean
  /** Whether it matches the whole connection on paper, whatever state the hosts are in. */
  readonly onPaper: boolean
}

/** Null stands for any traffic, so that only the ends are tested. */
type Carrying = Traffic | null

const matchOffer = (
  { part, entry }: Offer,
  source: End,
  destination: End,
  traffic: Carrying,
  found: Array<Match>
): void => {
  if (traffic !== null && !fitsPacket(entry, traffic)) return
  const { rule } = part
  const { consumers } = rule
  let installed = false
  let seenAsWorkload = false
  if (source.identity !== null) {
    const { traits } = source.identity
    installed = seenAsWorkload = selects(consumers, traits) && reaches(rule, traits.labels, part.labels)
    for (const { virtualService } of traits.bindings) {
      const service = consumers.virtualServices.get(virtualService)
      if (service === undefined || !reaches(rule, service.labels, part.labels)) continue
      installed = true
      seenAsWorkload ||= service.overrides === null
    }
  }
  let seenByAddress = false
  if (source.address !== null) {
    for (const { addresses, labels } of consumers.remotes) {
      seenByAddress ||= addresses.has(source.address) && (labels === null || reaches(rule, labels, part.labels))
    }
  }
  const reachesOut = installed && part.isSeenByPeers
  if (!reachesOut && !seenAsWorkload && !seenByAddress) return

  // An offline host's addresses are withdrawn from its peers' allow rules. Denies and IP lists still match it.
  const withdraws = rule.action === "allow"
  const programFits = traffic === null || fitsProgram(entry, traffic)
  found.push({
    rule,
    atSource: reachesOut && !(withdraws && destination.isOffline),
    atDestination: programFits && (seenByAddress || (seenAsWorkload && !(withdraws && source.isOffline))),
    onPaper: programFits
  })
}

const matchRoute = (
  { rule, remote, entry }: Route,
  destination: End,
  traffic: Carrying,
  name: string | undefined,
  found: Array<Match>
): void => {
  if (traffic !== null && !fitsPacket(entry, traffic)) return
  if (entry.windows !== null && !destination.identity?.traits.isWindows) return
  const isTarget =
    (destination.address !== null && remote.addresses.has(destination.address)) ||
    (name !== undefined && remote.fqdns.some(({ matches }) => matches(name)))
  if (!isTarget) return
  found.push({ rule, atSource: true, atDestination: false, onPaper: traffic === null || fitsProgram(entry, traffic) })
}

const none: ReadonlyArray<never> = []

/**
 * The rules that match a connection. Those whose provider is the destination workload are found from its offers, and
 * those whose provider is an address from the source's routes. Two plain addresses have neither, so nothing matches.
 */
export const matchesOf = (source: End, destination: End, traffic: Carrying, fqdn = traffic?.fqdn): Array<Match> => {
  const found: Array<Match> = []
  const offers = destination.identity?.offers
  if (offers !== undefined) {
    const [narrow, broad] = traffic === null ? [offers.all, none] : [offers.at(traffic) ?? none, offers.broad]
    for (const offer of narrow) matchOffer(offer, source, destination, traffic, found)
    for (const offer of broad) matchOffer(offer, source, destination, traffic, found)
  }
  const routes = source.identity?.routes
  if (routes !== undefined) {
    const [narrow, broad] = traffic === null ? [routes.all, none] : [routes.at(traffic) ?? none, routes.broad]
    for (const route of narrow) matchRoute(route, destination, traffic, fqdn, found)
    for (const route of broad) matchRoute(route, destination, traffic, fqdn, found)
  }
  return found
}
