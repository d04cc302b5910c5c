/**
 * The part of a host's policy that says with whom it keeps IPsec links.
 *
 * Its rules give only addresses. Who is at each is looked up here, at the present revision, so a static host too stops
 * accepting a peer that was unpaired or quarantined. An idle or suspended host keeps its links, since its peers go on
 * demanding them. A quarantined one has none.
 */
import { Order, Record } from "effect"
import { type Address, familyOf, formatAddress, parseAddress } from "../../base/addresses/address.js"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { summableDigestOf } from "../../base/digests.js"
import { ensure } from "../../base/runtime/ensure.js"
import { policyOf } from "../../evaluator/decisions/Policy.js"
import { writeSet } from "../../evaluator/host-policy/address-sets.js"
import { appliedRulesKind, type HostLinks, type LinkedParties } from "../../evaluator/host-policy/model.js"
import { currentRulesOf, type ResolvedRules } from "../../evaluator/host-policy/resolve.js"
import { capabilitiesOf } from "../../evaluator/meaning/capabilities.js"
import { isWithdrawn } from "../../evaluator/meaning/host-state.js"
import { allIpv6, restrictionsOf } from "../../evaluator/meaning/restrictions.js"
import { isIpsec } from "../../evaluator/meaning/secure-connect.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { inventoryKinds, isPod, occupantAt } from "../../records/container-addresses.js"
import { policyKinds } from "../../records/policy-kinds.js"
import { secureConnectGatewayKind, secureConnectLimits } from "../../records/secure-connect.js"
import { type Managed, type Workload } from "../../records/workloads.js"
import { keptDigestOf } from "../host-policy/staging.js"
import { authorityOf, identityOf } from "./authority.js"

const takesLinks = (workload: Workload): workload is Managed =>
  workload.agent !== null && workload.quarantine === undefined && capabilitiesOf(workload.agent).some(isIpsec)

type Far = Pick<HostLinks, "peers" | "peersLeftOut" | "gateways">

function* addressesIn({ ranges }: AddressSet): Generator<Address> {
  for (const { first, last } of ranges) for (let address = first; address <= last; address++) yield address
}

const farEnds = (view: View, { hosts, behindGateways }: LinkedParties): Far => {
  const blocksIpv6 = restrictionsOf(view).includes("ipv6")
  const wanted = blocksIpv6 ? hosts.without(allIpv6) : hosts
  const peers: Array<HostLinks["peers"][number]> = []
  let peersLeftOut = false
  for (const address of addressesIn(wanted)) {
    const peer = occupantAt(view, formatAddress(address))
    if (peer === undefined || isPod(peer) || !takesLinks(peer)) continue
    peersLeftOut = peers.length === secureConnectLimits.peers
    if (peersLeftOut) break
    const online = !isWithdrawn(peer, "present")
    peers.push({ address: formatAddress(address), identity: identityOf(peer.id, peer.agent), online })
  }
  const gateways = view
    .table(secureConnectGatewayKind)
    .allLive()
    .sort(Order.mapInput(Order.number, ({ id }) => id))
    .flatMap((gateway) => {
      const address = parseAddress(gateway.address)
      if (address === undefined || (blocksIpv6 && familyOf(address) === 6)) return []
      const networks = gateway.networks
        .map((network) => AddressSet.ofBlocks([network]))
        .filter((network) => network.overlaps(behindGateways))
        .flatMap((network) => writeSet(network).addresses)
      const { name, ikeId, certificate } = gateway
      return networks.length === 0 ? [] : { name, address: formatAddress(address), networks, ikeId, certificate }
    })
  return { peers, peersLeftOut, gateways }
}

/** Hosts with the same rules have the same far ends, so these go by the digest of the rules. */
const knownFarEnds = derivedFromTables(
  [...inventoryKinds, ...Object.values(policyKinds)],
  () => new Map<string, { readonly far: Far; readonly sum: bigint } | null>()
)

const rulesOf = (view: View, host: Managed): Pick<ResolvedRules, "digest" | "linked"> | null => {
  const digest = keptDigestOf(view, host)
  if (digest === undefined) {
    return policyOf(view.provisioned).classifier.needs.some(isIpsec) ? currentRulesOf(view, host) : null
  }
  const kept = view.table(appliedRulesKind).get(host.id)?.linked
  return kept ? { digest, linked: () => Record.map(kept, AddressSet.ofSpans) } : null
}

/** With a number to add to the policy's digest. Null for a host that has no link, as most have. */
export const linksOf = (view: View, host: Managed): { readonly links: HostLinks; readonly sum: bigint } | null => {
  const rules = takesLinks(host) ? rulesOf(view, host) : null
  if (rules === null) return null
  const shared = ensure(knownFarEnds(view.provisioned), rules.digest, () => {
    const parties = rules.linked()
    const far = parties && farEnds(view.provisioned, parties)
    return far && { far, sum: summableDigestOf(far) }
  })
  if (shared === null) return null
  const own = { identity: identityOf(host.id, host.agent), authority: authorityOf(view) }
  return { links: { ...own, ...shared.far }, sum: shared.sum + summableDigestOf(own) }
}
