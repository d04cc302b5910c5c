/**
 * Finds the replies that a log has recorded as connections of their own.
 *
 * A log without source ports cannot be folded, so a server seems to connect to its client's ephemeral ports. Those look like
 * a dynamic range, and their rule would open the client to the server. Such a connection is a reply if the other end made a
 * request, unless it is known to have been answered, goes to a port that serves others too, or follows RPC or FTP.
 */
import { ensure } from "../../base/runtime/ensure.js"
import { groupInSlices } from "../../base/runtime/groupBy.js"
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
const requestsOf = ({ outgoing }: Host, isRequest: (connection: Connection) => boolean): Map<number, number> => {
  const lowest = new Map<number, number>()
  for (const each of outgoing)
    if (isRequest(each)) ensure(lowest, peerOf(each.destination.host, each.proto), () => each.port)
  return lowest
}

const numEphemeralPorts = 28_000

/** The connections that go to a port at which their group listens: too many go there, or too regularly, for it to be chance. */
function* toListeners(suspects: ReadonlyArray<Connection>, estate: Estate, rhythm: Rhythm): Paced<Set<Connection>> {
  const served = new Set<Connection>()
  const groupOf = ({ destination: { host } }: Connection) => (host.occupant && estate.groupOf(host.occupant)) ?? host
  for (const toGroup of (yield* groupInSlices(suspects, groupOf)).values()) {
    const least = 5 + (5 * toGroup.length) / numEphemeralPorts
    for (const onPort of (yield* groupInSlices(toGroup, ({ service }) => service)).values()) {
      const isServed = onPort.length >= least || onPort.filter((each) => rhythm.isRegular(each)).length > 1
      if (isServed) for (const each of onPort) served.add(each)
    }
    yield
  }
  return served
}

/** The first port of the range that each peer may have handed out to a host. */
const brokeredFor = ({ outgoing }: Host, rhythm: Rhythm): Map<number, number> =>
  new Map(
    outgoing
      .filter((each) => brokerPorts.has(each.port) && rhythm.isRegular(each))
      .map(({ destination, proto, port }) => [peerOf(destination.host, proto), brokerPorts.get(port) ?? 0])
  )

export function* repliesAmong(hosts: ReadonlyArray<Host>, estate: Estate, rhythm: Rhythm): Paced<Set<Connection>> {
  const suspects: Array<Connection> = []
  for (const { outgoing, number } of hosts) {
    for (const each of outgoing) if (mayBeReply(each)) suspects.push(each)
    if (number % 256 === 0) yield
  }
  const served = yield* toListeners(suspects, estate, rhythm)
  const services = new Set(Array.from(served, ({ service }) => service))
  const isRequest = (each: Connection): boolean =>
    each.port < firstEphemeralPort || services.has(each.service) || rhythm.isRegular(each)

  const [replies, requests] = [new Set<Connection>(), new Map<Host, Map<number, number>>()]
  let steps = 0
  for (const [host, all] of yield* groupInSlices(suspects, ({ source }) => source.host)) {
    const brokered = brokeredFor(host, rhythm)
    const found: Array<Connection> = []
    for (const each of all) {
      if (++steps % 64 === 0) yield
      const client = each.destination.host
      const asked = ensure(requests, client, () => requestsOf(client, isRequest)).get(peerOf(host, each.proto))
      if (
        asked === undefined ||
        each.port >= (brokered.get(peerOf(client, each.proto)) ?? Infinity) ||
        served.has(each)
      )
        continue
      if (asked < firstEphemeralPort || !isRequest(each)) found.push(each)
    }
    // A pool's connection keeps its port for weeks, as a service does. Passing replies show that the log has replies at all.
    if (found.some((each) => !rhythm.isRegular(each))) for (const each of found) replies.add(each)
  }
  return replies
}
