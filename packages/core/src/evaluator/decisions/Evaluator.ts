import { type Address, formatAddress, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import type { ServerFacts } from "../../base/runtime/ServerIdentity.js"
import type { View } from "../../records/catalog/View.js"
import { isPod, type Occupant, occupantAt, rivalAt } from "../../records/container-addresses.js"
import { type ContainerWorkloadId, containerWorkloadKind } from "../../records/containers.js"
import {
  type EnforcementMode,
  type Quarantine,
  type Workload,
  type WorkloadId,
  workloadKind
} from "../../records/workloads.js"
import { type ZoneOf, zoning } from "../classes/zones.js"
import { capabilitiesOf, forwardsUnfiltered } from "../meaning/capabilities.js"
import { basisInQuarantine, basisOfExemption, EssentialTraffic } from "../meaning/essential.js"
import { isWithdrawn, modeInForce, modeInQuarantine, type Outlook } from "../meaning/host-state.js"
import {
  type Basis,
  type BoundaryDecision,
  boundaryOf,
  stronger,
  type Verdict,
  verdictOf,
  worseOf
} from "../meaning/precedence.js"
import {
  basisAmong,
  quarantineLines,
  quarantineRoleOf,
  type Quarantines,
  quarantinesOf
} from "../meaning/quarantine.js"
import { allIpv6 } from "../meaning/restrictions.js"
import type { Direction, Traffic } from "../meaning/traffic.js"
import { matchesInForce } from "./holders.js"
import { basisOf, type End, type Match, occupantOf } from "./matching.js"
import { type Policy, policyOf } from "./Policy.js"

export interface Decision {
  readonly decision: Verdict
  readonly boundary: BoundaryDecision | null
  /** The verdict of the source and of the destination, or null for an end that gives none. */
  readonly outbound: Verdict | null
  readonly inbound: Verdict | null
}

/** A decision with all that led to it. */
export interface Judgement extends Decision {
  readonly source: End
  readonly destination: End
  readonly traffic: Traffic
  readonly outboundBasis: Basis
  readonly inboundBasis: Basis
  readonly matches: ReadonlyArray<Match>
}

export const decisionOf = (
  sourceMode: End["mode"],
  outboundBasis: Basis,
  destinationMode: End["mode"],
  inboundBasis: Basis
): Decision => {
  const outbound = sourceMode === null ? null : verdictOf(outboundBasis, sourceMode)
  const inbound = destinationMode === null ? null : verdictOf(inboundBasis, destinationMode)
  const decision = worseOf(outbound, inbound)
  const boundary = boundaryOf(
    decision,
    outbound === decision ? outboundBasis : null,
    inbound === decision ? inboundBasis : null
  )
  return { decision, boundary, outbound, inbound }
}

const addressesOf = ({ addresses }: Occupant): Array<Address | null> =>
  addresses.length === 0 ? [null] : addresses.map(({ address }) => parseAddress(address) ?? null)

const zonesFor = ({ addressSets }: Policy, { toServers }: EssentialTraffic, others: Array<AddressSet> = []): ZoneOf =>
  zoning([...addressSets, allIpv6, allIpv4, ...toServers.map(({ addresses }) => addresses), ...others])

const allIpv4 = AddressSet.everywhere.without(allIpv6)

const zonesUnder = derived((policy: Policy) => derived((essential: EssentialTraffic) => zonesFor(policy, essential)))

/** Comparing identities first spares most connections a read of the two records. */
const isOneHost = (a: End, b: End): boolean =>
  a.identity === b.identity && a.identity !== null && occupantOf(a)?.id === occupantOf(b)?.id

/** Decides connections under one version of the policy at one revision. It is plain synchronous code. */
export class Evaluator {
  readonly policy: Policy
  readonly essential: EssentialTraffic
  /** Null when the outlook leaves quarantine out, or when there is none. */
  readonly quarantines: Quarantines | null
  private readonly blocksIpv6: boolean
  #zoneOf: ZoneOf | undefined
  private readonly byWorkload = new Map<WorkloadId, ReadonlyArray<End>>()

  constructor(
    readonly view: View,
    server: ServerFacts,
    readonly outlook: Outlook = "present"
  ) {
    this.policy = policyOf(view)
    this.essential = EssentialTraffic.of(view, server)
    this.blocksIpv6 = this.policy.restrictions.includes("ipv6")
    this.quarantines = outlook === "present" ? quarantinesOf(view) : null
  }

  /** A workload or a pod as an end, at one address. */
  endAt(occupant: Occupant, address: Address | null): End {
    const end = this.ownEnd(occupant, address)
    const rival = address === null ? undefined : rivalAt(this.view, occupant, formatAddress(address))
    return rival === undefined ? end : { ...end, holder: this.ownEnd(rival, address) }
  }

  /** A live workload as an end, once for each of its addresses. An unknown id gives none. */
  endsOf(id: WorkloadId): ReadonlyArray<End> {
    let ends = this.byWorkload.get(id)
    if (ends === undefined) {
      const workload = this.view.table(workloadKind).live(id)
      if (workload === undefined) return []
      ends = addressesOf(workload).map((address) => this.endAt(workload, address))
      this.byWorkload.set(id, ends)
    }
    return ends
  }

  /** A container workload as an end, once for each of its addresses. An unknown id gives none. */
  endsOfContainer(id: ContainerWorkloadId): ReadonlyArray<End> {
    const container = this.view.table(containerWorkloadKind).get(id)
    return container === undefined ? [] : addressesOf(container).map((address) => this.endAt(container, address))
  }

  /** An address as an end. One that belongs to a live workload or to a container workload stands for it. */
  endOf(address: Address): End {
    const occupant = occupantAt(this.view, formatAddress(address))
    if (occupant !== undefined) return this.ownEnd(occupant, address)
    return { workload: null, identity: null, address, mode: null, isOffline: false }
  }

  /** Two addresses of one zone are of one family, and fare alike in every connection. */
  get zoneOf(): ZoneOf {
    const { policy, essential, quarantines } = this
    if (quarantines === null) return zonesUnder(policy)(essential)
    return (this.#zoneOf ??= zonesFor(policy, essential, [quarantines.blocked, quarantines.responders]))
  }

  isQuarantined(occupant: Occupant | null): occupant is Workload & { readonly quarantine: Quarantine } {
    return this.quarantines !== null && occupant !== null && !isPod(occupant) && occupant.quarantine !== undefined
  }

  /** All that bears on a workload's own verdicts, beside its identity and its addresses, as text. */
  stanceOf(workload: Workload): string {
    const abilities = workload.agent && `${forwardsUnfiltered(workload.agent)}|${capabilitiesOf(workload.agent).join()}`
    return `${this.modeOf(workload)}|${this.isQuarantined(workload)}|${abilities}`
  }

  /** An end as it would be if its agent could carry out every rule. */
  asIfCapable(end: End): End {
    const occupant = occupantOf(end)
    if (occupant === null) return end
    const identity = this.policy.identityOf(this.view, occupant, { asIfCapable: true })
    return { ...end, identity, ...(end.holder && { holder: this.asIfCapable(end.holder) }) }
  }

  judge(source: End, destination: End, traffic: Traffic): Judgement {
    const matches = matchesInForce(source, destination, traffic)
    const isLocal = isOneHost(source, destination)
    const outboundBasis = isLocal ? "essential" : this.basisAt("outbound", source, destination, matches, traffic)
    const inboundBasis = isLocal ? "essential" : this.basisAt("inbound", destination, source, matches, traffic)
    const { decision, boundary, outbound, inbound } = decisionOf(
      source.mode,
      outboundBasis,
      destination.mode,
      inboundBasis
    )
    return { decision, boundary, outbound, inbound, source, destination, traffic, outboundBasis, inboundBasis, matches }
  }

  private basisAt(direction: Direction, own: End, peer: End, matches: ReadonlyArray<Match>, traffic: Traffic): Basis {
    const exemption = this.essential.exemptionOf(direction, traffic, peer.address)
    const { workload } = own
    if (this.isQuarantined(workload)) {
      const kept = exemption === undefined ? "nothing" : basisInQuarantine(exemption, workload.agent)
      const basis = stronger(kept, this.quarantineBasisAt(direction, workload, peer, traffic))
      return basis === "nothing" ? "quarantine" : basis
    }
    let basis = basisOf(matches, direction)
    if (exemption)
      basis = stronger(basis, basisOfExemption(exemption, this.policy.restrictions, own.workload?.agent ?? null))
    if (this.blocksIpv6 && peer.address !== null && allIpv6.has(peer.address)) basis = stronger(basis, "ipv6_blocked")
    if (this.quarantines === null || own.workload === null) return basis
    return stronger(basis, this.quarantineBasisAt(direction, own.workload, peer, traffic))
  }

  private quarantineBasisAt(direction: Direction, host: Workload, { address }: End, traffic: Traffic): Basis {
    const { view, quarantines, essential } = this
    if (quarantines === null || address === null) return "nothing"
    if (!quarantines.blocked.has(address) && !quarantines.responders.has(address)) return "nothing"
    const role = quarantineRoleOf(view, quarantines, essential, host)
    return basisAmong(quarantineLines(quarantines, essential, role, direction), host, direction, address, traffic)
  }

  private modeOf(occupant: Occupant): EnforcementMode | null {
    return this.isQuarantined(occupant) ? modeInQuarantine(occupant) : modeInForce(occupant)
  }

  private ownEnd(occupant: Occupant, address: Address | null): End {
    const identity = this.policy.identityOf(this.view, occupant)
    const [mode, isOffline] = [this.modeOf(occupant), isWithdrawn(occupant, this.outlook)]
    return isPod(occupant)
      ? { workload: null, container: occupant, identity, address, mode, isOffline }
      : { workload: occupant, identity, address, mode, isOffline }
  }
}
