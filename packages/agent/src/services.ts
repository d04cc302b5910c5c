import type { Family } from "./addresses.js"
import type { Service } from "./protocol.js"

export const protocols = { icmp: 1, tcp: 6, udp: 17, icmpv6: 58 } as const

export const isIcmp = (proto: number): boolean => proto === protocols.icmp || proto === protocols.icmpv6

const anyOf = (items: ReadonlyArray<string | number>): string =>
  items.length === 1 ? `${items[0]}` : `{ ${items.join(", ")} }`

/** The ports of the services, with overlaps merged, since some releases of nft refuse or mangle those. */
const portsOf = (services: ReadonlyArray<Service>): Array<string> => {
  const ranges = services.flatMap(({ port, toPort }) => (port === null ? [] : [{ first: port, last: toPort ?? port }]))
  const merged: typeof ranges = []
  for (const range of ranges.sort((a, b) => a.first - b.first)) {
    const previous = merged.at(-1)
    if (previous !== undefined && range.first <= previous.last + 1) previous.last = Math.max(previous.last, range.last)
    else merged.push(range)
  }
  return merged.map(({ first, last }) => (first === last ? `${first}` : `${first}-${last}`))
}

const icmpOf = { 4: { proto: protocols.icmp, header: "icmp" }, 6: { proto: protocols.icmpv6, header: "icmpv6" } }

/** Each family has its own ICMP, and a host takes no notice of the other's. */
const icmpMatches = (services: ReadonlyArray<Service>, family: Family): Array<string> => {
  const { proto, header } = icmpOf[family]
  const own = services.filter((service) => service.proto === proto)
  if (own.some(({ icmpType, icmpCode }) => icmpType === null && icmpCode === null)) return [`meta l4proto ${proto}`]
  const types = new Set(own.flatMap(({ icmpType, icmpCode }) => (icmpCode === null ? (icmpType ?? []) : [])))
  return [
    ...(types.size === 0 ? [] : [`${header} type ${anyOf([...types])}`]),
    ...own.flatMap(({ icmpType, icmpCode }) =>
      icmpCode === null ? [] : `${icmpType === null ? "" : `${header} type ${icmpType} `}${header} code ${icmpCode}`
    )
  ]
}

/** nftables matches of which a packet meets one exactly when one of the services fits it. An empty one fits all. */
export const matchesOf = (services: ReadonlyArray<Service>, family: Family): Array<string> => {
  const portless = services.filter(({ port }) => port === null)
  if (portless.some(({ proto }) => proto === null)) return [""]
  const whole = new Set(portless.flatMap(({ proto }) => (proto === null || isIcmp(proto) ? [] : proto)))
  return [
    ...(["tcp", "udp"] as const).flatMap((name) => {
      const ports = portsOf(services.filter(({ proto }) => proto === null || proto === protocols[name]))
      return ports.length === 0 ? [] : [`${name} dport ${anyOf(ports)}`]
    }),
    ...icmpMatches(portless, family),
    ...(whole.size === 0 ? [] : [`meta l4proto ${anyOf([...whole])}`])
  ]
}
