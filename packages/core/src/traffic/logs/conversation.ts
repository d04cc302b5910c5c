/** The records between two ports, gathered before it is known which of them is the server's. */
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import { isIcmp, protocols } from "../../records/services.js"
import { type Host, noHost } from "./hosts.js"
import { isIcmpRequest } from "./icmp.js"
import { type Connection, type LogRecord, none, type RecordKind } from "./record.js"
import { sign } from "./signs.js"

/** One end of a conversation, and what it sent. */
export class End {
  host: Host = noHost
  port = 0
  signs = 0
  first = 0
  /** Every place on the way counts the same packets, so only the first place that has any is believed. */
  place = 0
  bytes = 0
  count = none

  reset(host: Host, port: number): void {
    this.host = host
    this.port = port
    this.signs = this.bytes = 0
    this.count = none
  }

  /** Whether it showed any of these signs. */
  shows(signs: number): boolean {
    return (this.signs & signs) !== 0
  }

  /** Whether nothing that it sent got through. */
  get isStopped(): boolean {
    return this.shows(sign.blocked) && !this.shows(sign.allowed)
  }

  isAt(host: Host, port: number): boolean {
    return this.port === port && this.host.ip === host.ip
  }

  addCounters(place: number, bytes: number, count: number): void {
    if (this.bytes === 0 && this.count === none) this.place = place
    if (this.place !== place) return
    this.bytes += bytes
    if (count !== none) this.count = Math.max(this.count, 0) + count
  }
}

export class Conversation {
  /** The source and the destination of the first record that was read. */
  readonly near = new End()
  readonly far = new End()
  id = 0
  file = 0
  line = 0
  kind: RecordKind = "one-way"
  proto = 0
  icmpType = none
  icmpCode = none
  first = 0
  last = 0
  /** What records that cover both directions say. */
  answered: boolean | undefined = undefined
  /** Its ports have been counted among the listeners. */
  isCounted = false

  reset(id: number, record: LogRecord): this {
    this.near.reset(record.source, record.sourcePort)
    this.far.reset(record.destination, record.destinationPort)
    this.id = id
    this.file = record.file
    this.line = record.line
    this.kind = record.kind
    this.proto = record.proto
    this.icmpType = record.icmpType
    this.icmpCode = record.icmpCode
    this.first = record.first
    this.last = record.last
    this.answered = undefined
    this.isCounted = false
    return this
  }

  other(end: End): End {
    return end === this.near ? this.far : this.near
  }

  /** The end that sent a record's packets, if the record is between these two ends. */
  senderOf({ source, sourcePort, destination, destinationPort }: LogRecord): End | undefined {
    const { near, far } = this
    if (near.isAt(source, sourcePort) && far.isAt(destination, destinationPort)) return near
    return far.isAt(source, sourcePort) && near.isAt(destination, destinationPort) ? far : undefined
  }

  add(record: LogRecord, signs: number): void {
    const sender = this.senderOf(record) ?? this.near
    sender.first = sender.shows(sign.sent) ? Math.min(sender.first, record.first) : record.first
    sender.signs |= signs
    sender.addCounters(record.place, record.bytes, record.count)
    if (record.bytesBack > 0) this.other(sender).addCounters(record.place, record.bytesBack, none)
    this.first = Math.min(this.first, record.first)
    this.last = Math.max(this.last, record.last)
    if (record.answered !== undefined) this.answered ||= record.answered
  }

  /** The conversation as a connection to one of its ends. */
  towards(server: End): Connection {
    const client = this.other(server)
    const answered = this.wasAnswered(client, server)
    return {
      source: client.host,
      destination: server.host,
      proto: this.proto,
      sourcePort: client.port > 0 ? client.port : none,
      destinationPort: server.port,
      icmpType: this.icmpType,
      icmpCode: this.icmpCode,
      first: this.first,
      last: this.last,
      verdict: this.verdictOn(client.shows(sign.sent) ? client : server, answered),
      answered,
      count: Math.max(client.count, server.count),
      bytes: client.bytes,
      bytesBack: server.bytes,
      details: undefined,
      file: this.file,
      line: this.line
    }
  }

  /** A request may pass one firewall and be stopped by the next. But a late packet of a working connection may be, too. */
  private verdictOn(sender: End, answered: boolean | undefined): Verdict | undefined {
    if (sender.shows(sign.blocked) && !(sender.shows(sign.allowed) && answered)) return "blocked"
    if (sender.shows(sign.potentially_blocked)) return "potentially_blocked"
    return sender.shows(sign.allowed) ? "allowed" : undefined
  }

  private wasAnswered(client: End, server: End): boolean | undefined {
    if (client.isStopped) return false
    // An ICMP error, for one, expects no answer.
    if (isIcmp(this.proto) && this.icmpType !== none && !isIcmpRequest(this.proto, this.icmpType)) return undefined
    if (this.answered) return true
    // Anyone can send a packet from port 443. Without a request, it is a reply only if it got through and had substance.
    const isTcp = this.proto === protocols.tcp
    const isSlight = isTcp && this.kind === "one-way" && !server.shows(sign.established)
    if (!client.shows(sign.spoke) && server.shows(sign.sent) && (server.isStopped || isSlight)) return undefined
    if (server.shows(sign.spoke)) return true
    if (server.shows(sign.sent))
      return server.shows(sign.refused) && !client.shows(sign.established) ? false : undefined
    if (this.answered === false || client.shows(sign.blocked)) return false
    // TCP sends no data before it has an answer, so there the log lacks the reply.
    const lacksReply = isTcp && client.shows(sign.established)
    return this.kind === "one-way" && !lacksReply ? false : undefined
  }
}
