import ipaddr from "ipaddr.js"
import { familyOf } from "./addresses.js"

interface Interface {
  readonly address: string
  readonly cidrBlock?: number | null | undefined
}

/** Makes the test of whether a destination is a group, for a host with these addresses. */
export const transmissionOn = (
  interfaces: ReadonlyArray<Interface>
): ((destination: string) => "broadcast" | "multicast" | undefined) => {
  // A subnet of one or two addresses has no broadcast address.
  const ofSubnets = interfaces.flatMap(({ address, cidrBlock }) =>
    familyOf(address) === 4 && cidrBlock && cidrBlock <= 30
      ? ipaddr.IPv4.broadcastAddressFromCIDR(`${address}/${cidrBlock}`).toString()
      : []
  )
  const broadcasts = new Set(["255.255.255.255", ...ofSubnets])
  return (destination) => {
    if (broadcasts.has(destination)) return "broadcast"
    return ipaddr.parse(destination).range() === "multicast" ? "multicast" : undefined
  }
}
