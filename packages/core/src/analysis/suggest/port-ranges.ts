/**
 * Finds the ranges from which a server takes ports at random, as for RPC or passive FTP.
 *
 * Such ports lie close together, and few of them recur. The next ones will fall a little outside those that were seen, so
 * a range is widened by a few of its usual gaps. It leaves out the fixed ports that happen to lie within it.
 */
import type { Ports } from "../connections/Connection.js"

/** From here on, most systems take the ports of their clients. */
export const firstEphemeralPort = 32_768

const firstDynamic = 1024
const firstOfWindows = 49_152

/** The ports at which FTP and the two kinds of RPC tell a client which dynamic port to use, each with the lowest that is usual. */
export const brokerPorts: ReadonlyMap<number, number> = new Map([
  [21, firstDynamic],
  [111, firstDynamic],
  [135, firstOfWindows]
])

const lastPort = 65_535
const leastPorts = 8

/** The ranges that Windows and IANA, and Linux, take their ports from. */
const usualRanges = [
  { first: firstOfWindows, last: lastPort },
  { first: firstEphemeralPort, last: 60_999 }
]

export interface PortSpan {
  readonly first: number
  readonly last: number
}

const medianGap = (sorted: ReadonlyArray<number>): number => {
  const gaps = sorted.slice(1).map((port, index) => port - (sorted[index] ?? port))
  return gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 0
}

const clustersOf = (sorted: ReadonlyArray<number>): Array<Array<number>> => {
  const widestGap = Math.min(8192, 20 * medianGap(sorted))
  const clusters: Array<Array<number>> = []
  for (const port of sorted) {
    const cluster = clusters.at(-1)
    if (cluster !== undefined && port - (cluster.at(-1) ?? port) <= widestGap) cluster.push(port)
    else clusters.push([port])
  }
  return clusters.filter(({ length }) => length >= leastPorts)
}

const spanOf = (cluster: ReadonlyArray<number>): Array<PortSpan> => {
  const [lowest = 0, highest = 0] = [cluster[0], cluster.at(-1)]
  const gap = (highest - lowest) / (cluster.length - 1)
  // Well-known services lie scattered over the lower ports, and a handful of them is no range.
  if (lowest < firstEphemeralPort && gap > 100) return []
  const step = highest - lowest > 1000 ? 100 : 10
  const margin = Math.floor(5 * (gap - 1))
  const first = Math.max(firstDynamic, margin === 0 ? lowest : Math.floor((lowest - margin) / step) * step)
  const last = Math.min(lastPort, margin === 0 ? highest : Math.ceil((highest + margin) / step) * step)
  const usual = usualRanges.find((range) => range.first <= lowest && highest <= range.last)
  if (usual === undefined) return [{ first, last }]
  const isMostOfIt = last - first > (usual.last - usual.first) / 2
  return [isMostOfIt ? usual : { first: Math.max(first, usual.first), last: Math.min(last, usual.last) }]
}

const withHoles = ({ first, last }: PortSpan, holes: ReadonlyArray<number>): Array<PortSpan> => {
  const edges = [first - 1, ...holes.filter((port) => first <= port && port <= last).sort((a, b) => a - b), last + 1]
  return edges
    .slice(1)
    .map((edge, index) => ({ first: (edges[index] ?? edge) + 1, last: edge - 1 }))
    .filter((span) => span.first <= span.last)
}

/** The dynamic ranges among the ports of one protocol on one group of servers. None holds a port of `avoided`. */
export const dynamicRanges = (
  ports: { readonly passing: ReadonlyArray<number>; readonly regular: ReadonlyArray<number> },
  avoided: () => ReadonlyArray<number>
): Array<PortSpan> => {
  const passing = ports.passing.filter((port) => port >= firstDynamic).sort((a, b) => a - b)
  if (passing.length < leastPorts) return []
  return clustersOf(passing).flatMap((cluster) =>
    spanOf(cluster).flatMap((span) => {
      const regular = ports.regular.filter((port) => span.first <= port && port <= span.last)
      // In a small and busy range many ports recur by chance.
      const fixed = regular.length <= Math.max(2, cluster.length / 50) ? regular : []
      return withHoles(span, [...new Set([...fixed, ...avoided()])])
    })
  )
}

/** Sorts ports, and joins three or more that follow each other, and ranges that touch. */
export const joinedPorts = (all: ReadonlyArray<Ports>): Array<Ports> => {
  const joined: Array<Ports> = []
  const rankOf = ({ proto, port, icmpType }: Ports): number => (proto << 16) | (port ?? icmpType ?? 0xff_ff)
  for (const ports of all.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const before = joined.at(-1)
    const end = before?.proto === ports.proto ? (before.toPort ?? before.port) : null
    if (before !== undefined && end !== null && ports.port !== null && ports.port <= end + 1) {
      const toPort = Math.max(end, ports.toPort ?? ports.port)
      joined[joined.length - 1] = { ...before, toPort: toPort === before.port ? null : toPort }
    } else if (before === undefined || rankOf(before) !== rankOf(ports)) joined.push(ports)
  }
  return joined.flatMap((ports) =>
    ports.port !== null && ports.toPort === ports.port + 1
      ? [ports.port, ports.toPort].map((port) => ({ ...ports, port, toPort: null }))
      : [ports]
  )
}
