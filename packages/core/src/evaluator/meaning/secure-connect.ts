/**
 * Whom a rule that demands IPsec can join.
 *
 * - Two hosts whose agents have the capability link to each other, each with a certificate of the org's authority.
 * - A party that is known only by address is reached through the gateway that it lies behind. A gateway proves nothing
 *   about the machines there, so that holds for `sec_connect` alone.
 * - Whatever else the rule names is no part of it.
 *
 * Between the ends that it joins, its ports pass only inside IPsec, even if a plain rule allows them too. That changes no
 * verdict, since the link carries what either rule allows.
 */
import { AddressSet } from "../../base/addresses/AddressSet.js"
import { derived } from "../../base/runtime/derived.js"
import type { Capability } from "../../records/agents.js"
import { derivedFromTables } from "../../records/catalog/derived.js"
import type { View } from "../../records/catalog/View.js"
import { type SecureConnectGateway, secureConnectGatewayKind } from "../../records/secure-connect.js"

export const isIpsec = (need: Capability): boolean => need === "sec_connect" || need === "machine_auth"

export const networksOf = derived(({ networks }: SecureConnectGateway) => AddressSet.ofBlocks(networks))

const behindGateways = derivedFromTables([secureConnectGatewayKind], (view) =>
  AddressSet.union(view.table(secureConnectGatewayKind).allLive().map(networksOf))
)

/** The plain addresses that a rule with these needs can match, or null if it demands no IPsec and so can match any. */
export const tunnelledFor = (view: View, needs: ReadonlyArray<Capability>): AddressSet | null =>
  needs.includes("sec_connect") ? behindGateways(view) : needs.includes("machine_auth") ? AddressSet.empty : null
