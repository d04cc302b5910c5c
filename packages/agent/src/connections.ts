// The connections that are open at this moment. The table notes a connection only as it begins, so these are what the
// server would otherwise never hear of.
import { BlockList } from "node:net"
import { familyOf } from "./addresses.js"
import type { Flow } from "./Backlog.js"
import { readTracked, type Tracked } from "./conntrack.js"
import { readContainerSides, readInterfaces, readIsForwarding } from "./host.js"
import { protocols } from "./services.js"
import { type End, readSockets, type Socket } from "./sockets.js"

export interface Connection {
  readonly proto: number
  readonly direction: "inbound" | "outbound"
  readonly client: End
  readonly server: End
}

export interface Observed {
  readonly sockets: ReadonlyArray<Socket>
  readonly tracked: ReadonlyArray<Tracked>
  /** The workload's addresses. */
  readonly own: ReadonlySet<string>
  /** Whether an address is that of a container or guest, or the host's own towards them. */
  readonly isContainer: (address: string) => boolean
}

/** Linux, Windows and the BSDs give a client a port from here up. */
const isEphemeral = (port: number): boolean => port >= 32_768

export const keyOf = ({ proto, client, server }: Connection): string =>
  [proto, ...[client, server].map(({ ip, port }) => `${ip} ${port}`).sort()].join(" ")

/** A socket does not know who opened it. One on a listening port is inbound, and so is one whose listener has closed. */
const ofSockets = ({ sockets }: Observed): Array<Connection> => {
  const listeners = new Set(
    sockets.filter(({ state }) => state === "listening").map(({ proto, local }) => `${proto} ${local.ip} ${local.port}`)
  )
  return sockets
    .filter(({ state, local, remote }) => state === "connected" && local.ip !== remote.ip)
    .map(({ proto, local, remote }) => {
      const isServed = [local.ip, "0.0.0.0", "::"].some((ip) => listeners.has(`${proto} ${ip} ${local.port}`))
      return isServed || (!isEphemeral(local.port) && isEphemeral(remote.port))
        ? { proto, direction: "inbound", client: remote, server: local }
        : { proto, direction: "outbound", client: local, server: remote }
    })
}

/** What has no socket of its own on the host: published ports, containers' ways out, and UDP on an unconnected socket. */
const ofTracking = ({ tracked, own, isContainer }: Observed): Array<Connection> =>
  tracked.flatMap(({ proto, client, server, translatedClient, translatedServer }): Array<Connection> => {
    const isInside = ({ ip }: End): boolean => own.has(ip) || isContainer(ip)
    if (isInside(client) && isInside(translatedServer)) return []
    if (!own.has(client.ip) && own.has(translatedClient.ip) && !own.has(server.ip)) {
      return [{ proto, direction: "outbound", client: translatedClient, server: translatedServer }]
    }
    if (own.has(server.ip) && translatedServer.ip !== server.ip)
      return [{ proto, direction: "inbound", client, server }]
    if (proto !== protocols.udp || server.ip !== translatedServer.ip) return []
    if (!own.has(client.ip) && !own.has(server.ip)) return []
    // Tracking that began in mid-stream took whoever spoke next for the client.
    const [from, to] = !isEphemeral(client.port) && isEphemeral(server.port) ? [server, client] : [client, server]
    return [{ proto, direction: own.has(to.ip) ? "inbound" : "outbound", client: from, server: to }]
  })

/** Where both know a connection, the socket is believed. */
export const connectionsIn = (observed: Observed): Array<Connection> => [
  ...new Map([...ofTracking(observed), ...ofSockets(observed)].map((each) => [keyOf(each), each])).values()
]

export const readConnections = async (): Promise<Array<Connection>> => {
  const [sockets, tracked] = await Promise.all([readSockets(), readTracked()])
  const sides = new BlockList()
  for (const { address, cidrBlock } of readContainerSides()) {
    if (cidrBlock) sides.addSubnet(address, cidrBlock, `ipv${familyOf(address)}`)
  }
  return connectionsIn({
    sockets,
    tracked: tracked ?? [],
    own: new Set(readInterfaces().map(({ address }) => address)),
    isContainer: (address) => sides.check(address, `ipv${familyOf(address)}`)
  })
}

/** The addresses to which the host or a container has a connection, or null when those of containers cannot be read. */
export const readPeersInUse = async (): Promise<ReadonlySet<string> | null> => {
  const [sockets, tracked] = await Promise.all([readSockets(), readTracked()])
  if (tracked === null && (await readIsForwarding())) return null
  const ends = (tracked ?? []).flatMap(({ client, translatedServer }) => [client, translatedServer])
  return new Set([...sockets.map(({ remote }) => remote), ...ends].map(({ ip }) => ip))
}

export const flowOf = ({ proto, direction, client, server }: Connection): Flow => ({
  src: { ip: client.ip },
  dst: { ip: server.ip },
  service: { proto, port: server.port },
  flowDirection: direction,
  state: "snapshot",
  numConnections: 1
})
