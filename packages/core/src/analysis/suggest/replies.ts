/**
 * Finds the replies that a log has recorded as connections of their own.
 *
 * A log without source ports cannot be folded, so a server seems to connect to its client's ephemeral ports. Those look like
 * a dynamic range, and their rule would open the client to the server. Such a connection is a reply if the other end made a
 * request, unless it is known to have been answered, goes to a port that serves others too, or follows RPC or FTP.
 */
import { ensure } from "../../base/runtime/ensure.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { hasPorts } from "../../records/services.js"
import type { Connection, Host } from "../connections/Connection.js"
import type { Rhythm } from "../connections/Rhythm.js"
import type { Estate } from "./Estate.js"
import { brokerPorts, firstEphemeralPort } from "./port-ranges.js"

/** An agent knows which end began. */
const mayBeReply = ({ port, proto, isAnswered, traits }: Connection): boolean =>
  port >= firstEphemeralPort && !isAnswered && traits.isUploaded === true && hasPorts(proto)

const peerOf = (host: Host, proto: number): number => host.number * 256 + proto

/** The lowest port at which a host made a request of each of its peers. */
const requestsOf = ({ outgoing }: Host, rhythm: Rhythm): Map<number, number> => {
  const lowest = new Map<number, number>()
  for (const each of outgoing) {
    const isRequest = each.port < firstEphemeralPort || rhythm.isRegular(each)
    if (isRequest) ensure(lowest, peerOf(each.destination.host, each.proto), () => each.port)
  }
  return lowest
}

/** The first port of the range that each peer may have handed out to a host. */
const brokeredFor = ({ outgoing }: Host, rhythm: Rhythm): Map<number, number> =>
  new Map(
    outgoing
      .filter((each) => brokerPorts.has(each.port) && rhythm.isRegular(each))
      .map(({ destination, proto, port }) => [peerOf(destination.host, proto), brokerPorts.get(port) ?? 0])
  )

export function* repliesAmong(hosts: ReadonlyArray<Host>, estate: Estate, rhythm: Rhythm): Paced<Set<Connection>> {
  const listenerOf = ({ destination: { host }, service }: Connection): string =>
    `${(host.occupant && estate.groupOf(host.occupant)?.key) ?? host.number} ${service}`
  const suspects = new Map<Host, Array<Connection>>()
  const regularPairs = new Map<string, number>()
  let steps = 0
  for (const host of hosts) {
    for (const each of host.outgoing) {
      if (++steps % 1024 === 0) yield
      if (!mayBeReply(each)) continue
      ensure(suspects, host, () => []).push(each)
      if (rhythm.isRegular(each)) regularPairs.set(listenerOf(each), (regularPairs.get(listenerOf(each)) ?? 0) + 1)
    }
  }

  const [replies, requests] = [new Set<Connection>(), new Map<Host, Map<number, number>>()]
  for (const [host, all] of suspects) {
    const brokered = brokeredFor(host, rhythm)
    const found: Array<Connection> = []
    for (const each of all) {
      if (++steps % 64 === 0) yield
      const client = each.destination.host
      const asked = ensure(requests, client, () => requestsOf(client, rhythm)).get(peerOf(host, each.proto))
      if (
        asked === undefined ||
        each.port >= (brokered.get(peerOf(client, each.proto)) ?? Infinity) ||
        (regularPairs.get(listenerOf(each)) ?? 0) > 1
      )
        continue
      if (asked < firstEphemeralPort || !rhythm.isRegular(each)) found.push(each)
    }
    // A pool's connection keeps its port for weeks, as a service does. Passing replies show that the log has replies at all.
    if (found.some((each) => !rhythm.isRegular(each))) for (const each of found) replies.add(each)
  }
  return replies
}
