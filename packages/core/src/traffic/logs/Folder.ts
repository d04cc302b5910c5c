import { protocols } from "../../records/services.js"
import { Conversation } from "./conversation.js"
import { type Host, isSameTerm } from "./hosts.js"
import { icmpRequestOf } from "./icmp.js"
import { mix, RecentTable } from "./RecentTable.js"
import { type Connection, type LogRecord, none } from "./record.js"
import { Servers } from "./Servers.js"
import { sign, signsOf } from "./signs.js"

/** After so many seconds without a record, the same ports are another connection. */
const longestSilence = 3600

/** The same, for a second start. Logs of packets need longer, since each place rounds times to its own intervals. */
const longestStart = { connection: 5, packets: 120 }

interface Sighting {
  readonly record: LogRecord
  readonly signs: number
}

/** It is the same for both directions. */
const hashOf = ({ source, sourcePort, destination, destinationPort, proto }: LogRecord): number =>
  mix(mix(source.hash, sourcePort) + mix(destination.hash, destinationPort), proto)

/** A host that is given by name may have had another address then, so a handover does not end its connections. */
const isHandedOver = (host: Host, record: LogRecord, talk: Conversation): boolean =>
  host.name === undefined && !isSameTerm(host, record.last, talk.last)

const continues = (talk: Conversation, { record, signs }: Sighting): boolean => {
  const sender = talk.senderOf(record)
  if (sender === undefined || talk.proto !== record.proto) return false
  if (talk.icmpType !== record.icmpType || talk.icmpCode !== record.icmpCode) return false
  const silence = Math.max(record.first - talk.last, talk.first - record.last)
  if (silence > longestSilence) return false
  if (isHandedOver(record.source, record, talk) || isHandedOver(record.destination, record, talk)) return false
  const startsAgain = (signs & sign.started) !== 0 && sender.shows(sign.started)
  if (startsAgain && silence > longestStart[record.isStart ? "connection" : "packets"]) return false
  if (record.proto === protocols.tcp) return true
  // Two hosts may ping each other, or ask each other for the time, between the same ports.
  const receiver = talk.other(sender)
  if (signs & sign.client) return !sender.shows(sign.server) && !receiver.shows(sign.client)
  return !(signs & sign.server) || (!sender.shows(sign.client) && !receiver.shows(sign.server))
}

/** An ICMP reply is filed under the type of its request. Any other type is sent by its client. */
const sightingOf = (given: LogRecord): Sighting => {
  const record = given.sourcePort === none ? { ...given, sourcePort: 0 } : given
  const signs = signsOf(record)
  if (record.icmpType === none) return { record, signs }
  const icmpType = icmpRequestOf(record.proto, record.icmpType)
  if (icmpType === undefined) return { record, signs: signs | sign.client }
  return { record: { ...record, icmpType }, signs: (signs & ~sign.client) | sign.server }
}

/**
 * Folds records into connections.
 *
 * 1. A record joins the conversation that has its addresses and ports, in either order, and is near it in time, with no
 *    handover of either address in between.
 * 2. A conversation stays open until its room is needed, so that replies, later intervals and other interfaces find it.
 * 3. Only then is its server chosen, with all that the log has shown so far, and it is handed on as one connection.
 */
export class Folder {
  /** How many connections had nothing to show which end is the server. */
  guessed = 0
  private readonly open: RecentTable<Conversation>
  private readonly servers: Servers
  private lastId = 0

  /** The capacity is a power of two. */
  constructor(
    capacity: number,
    private readonly onConnection: (connection: Connection, id: number) => void
  ) {
    this.open = new RecentTable(
      capacity,
      () => new Conversation(),
      (talk) => this.settle(talk)
    )
    this.servers = new Servers(capacity / 2)
  }

  /** Gives the id with which the record's connection is handed on. */
  add(record: LogRecord): number {
    if (record.kind === "total") {
      this.onConnection(record, ++this.lastId)
      return this.lastId
    }
    const sighting = sightingOf(record)
    const hash = hashOf(sighting.record)
    const talk = this.open.find(hash, sighting, continues) ?? this.open.add(hash).reset(++this.lastId, sighting.record)
    talk.add(sighting.record, sighting.signs)
    this.servers.observe(talk, record.packets !== none)
    return talk.id
  }

  /** Hands on the conversations that are still open, one at each step. */
  *end(): Generator<void> {
    for (const talk of this.open) yield this.settle(talk)
  }

  private settle(talk: Conversation): void {
    const server = this.servers.of(talk)
    const connection = talk.towards(server ?? this.servers.guess(talk))
    if (server === undefined) {
      this.guessed++
      // What looks like the answer may be the request, so the connection must not pass for a confirmed one.
      if (connection.answered) connection.answered = undefined
    }
    this.onConnection(connection, talk.id)
  }
}
