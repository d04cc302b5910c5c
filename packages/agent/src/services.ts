import type { Family } from "./addresses.js"
import type { Service } from "./protocol.js"

export const protocols = { icmp: 1, tcp: 6, udp: 17, icmpv6: 58 } as const

export const isIcmp = (proto: number): boolean => proto === protocols.icmp || proto === protocols.icmpv6

export const anyOf = (items: ReadonlyArray<string | number>): string =>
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

export const fitsAll = (services: ReadonlyArray<Service>): boolean =>
  services.some(({ proto, port }) => proto === null && port === null)

export interface Transport {
  readonly name: "tcp" | "udp"
  readonly ports: ReadonlyArray<string>
}

/** The TCP and the UDP ports that the services fit. */
export const transportsOf = (services: ReadonlyArray<Service>): Array<Transport> =>
  (["tcp", "udp"] as const).flatMap((name) => {
    const own = services.filter(({ proto }) => proto === null || proto === protocols[name])
    const ports = portsOf(
      own.map((service) => (service.port === null ? { ...service, port: 0, toPort: 65_535 } : service))
    )
    return ports.length === 0 ? [] : [{ name, ports }]
  })

const otherProtocols = (services: ReadonlyArray<Service>): Array<string> => {
  const known: ReadonlyArray<number> = Object.values(protocols)
  const others = new Set(
    services.flatMap(({ proto, port }) => (proto === null || port !== null || known.includes(proto) ? [] : proto))
  )
  return others.size === 0 ? [] : [`meta l4proto ${anyOf([...others])}`]
}

const portless = (services: ReadonlyArray<Service>): Array<Service> => services.filter(({ port }) => port === null)

/** nftables matches of which a request meets one exactly when one of the services fits it. An empty one fits all. */
export const matchesOf = (services: ReadonlyArray<Service>, family: Family): Array<string> =>
  fitsAll(services)
    ? [""]
    : [
        ...transportsOf(services).map(({ name, ports }) => `${name} dport ${anyOf(ports)}`),
        ...icmpMatches(portless(services), family),
        ...otherProtocols(services)
      ]

/**
 * The same for a reply. An ICMP reply does not show the type of its request, which was judged in any case. So an entry
 * that allows some type fits every reply, and one that blocks only some types fits none.
 */
export const replyMatchesOf = (
  services: ReadonlyArray<Service>,
  family: Family,
  isAllowing: boolean
): Array<string> => {
  if (fitsAll(services)) return [""]
  const [icmp, anyIcmp] = [icmpMatches(portless(services), family), `meta l4proto ${icmpOf[family].proto}`]
  return [
    ...transportsOf(services).map(({ name, ports }) => `${name} sport ${anyOf(ports)}`),
    ...(icmp.includes(anyIcmp) || (isAllowing && icmp.length > 0) ? [anyIcmp] : []),
    ...otherProtocols(services)
  ]
}

/**
 * The same for any TCP or UDP packet of a connection, by the port to which it was first sent. Each range has a match of
 * its own, because nft lists a set of such ports in a form that it cannot read again.
 */
export const originalMatchesOf = (services: ReadonlyArray<Service>): Array<string> =>
  fitsAll(services)
    ? [""]
    : transportsOf(services).flatMap(({ name, ports }) =>
        ports.map((port) => `meta l4proto ${name} ct original proto-dst ${port}`)
      )
