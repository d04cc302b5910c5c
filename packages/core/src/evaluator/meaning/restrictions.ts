// What the firewall settings take away from every host, beside its rules.
import { Schema } from "effect"
import { AddressSet } from "../../base/addresses/AddressSet.js"
import type { View } from "../../records/catalog/View.js"
import { firewallSettingsId, firewallSettingsKind } from "../../records/firewall-settings.js"

/**
 * - `ipv6`: all IPv6 is denied, as by an override deny.
 * - `dhcp_client`: DHCP needs a rule.
 * - `dns`: an override deny stops DNS.
 * - `traceroute`: a host neither answers a trace nor takes its answers. That changes no verdict.
 */
export const Restriction = Schema.Literal("ipv6", "dhcp_client", "dns", "traceroute")
export type Restriction = typeof Restriction.Type

export const allIpv6 = AddressSet.ofBlocks(["::/0"])

export const restrictionsOf = (view: View): Array<Restriction> => {
  const settings = view.table(firewallSettingsKind).get(firewallSettingsId)
  if (settings === undefined) return ["dns"]
  const isSet: Record<Restriction, boolean> = {
    ipv6: !settings.allowIpv6 || settings.ipv6Mode === "blocked",
    dhcp_client: !settings.allowDhcpClient,
    dns: !settings.dnsOutranksOverrideDeny,
    traceroute: !settings.allowTraceroute
  }
  return Restriction.literals.filter((restriction) => isSet[restriction])
}
