import type { Service } from "./protocol.js"

export const protocols = { icmp: 1, tcp: 6, udp: 17, icmpv6: 58 } as const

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

const portless = ({ proto, icmpType, icmpCode }: Service): string => {
  if (proto === null) return ""
  const header = proto === protocols.icmp ? "icmp" : proto === protocols.icmpv6 ? "icmpv6" : null
  const field = (name: string, value: number | null): string =>
    header === null || value === null ? "" : ` ${header} ${name} ${value}`
  return `meta l4proto ${proto}${field("type", icmpType)}${field("code", icmpCode)}`
}

/** nftables matches of which a packet meets one exactly when one of the services fits it. An empty one fits all. */
export const matchesOf = (services: ReadonlyArray<Service>): Array<string> => [
  ...(["tcp", "udp"] as const).flatMap((name) => {
    const ports = portsOf(services.filter(({ proto }) => proto === null || proto === protocols[name]))
    return ports.length === 0 ? [] : [`${name} dport ${anyOf(ports)}`]
  }),
  ...new Set(services.filter(({ port }) => port === null).map(portless))
]
