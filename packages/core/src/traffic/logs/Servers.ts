import { protocols } from "../../records/services.js"
import type { Conversation, End } from "./conversation.js"
import { isClearCut, rank, rankOf } from "./ports.js"
import { mix, RecentTable } from "./RecentTable.js"
import { sign } from "./signs.js"

/** What the log has shown of one port of one host. */
interface Listener {
  ip: string
  port: number
  /** It accepted a connection whose client is known. */
  isProven: boolean
  /** How many different ports it talked to, of which `peerBits` remembers the remainders by 31. */
  peers: number
  peerBits: number
}

const stranger: Listener = { ip: "", port: 0, isProven: false, peers: 0, peerBits: 0 }

const hashOf = ({ host, port }: End, proto: number): number => mix(mix(host.hash, port), proto)
const isAt = (listener: Listener, { host, port }: End): boolean => listener.port === port && listener.ip === host.ip

/** The end with the higher score, if there is one. */
const higher = ({ near, far }: Conversation, score: (end: End) => number | boolean): End | undefined => {
  const lead = Number(score(near)) - Number(score(far))
  return lead > 0 ? near : lead < 0 ? far : undefined
}

const provenServer = (talk: Conversation): End | undefined =>
  higher(talk, (end) => end.shows(sign.server) || talk.other(end).shows(sign.client))

const laterSender = (talk: Conversation): End | undefined =>
  higher(talk, (end) => (end.shows(sign.sent) ? end.first : Number.MAX_SAFE_INTEGER))

/**
 * Tells which end of a conversation is the server. The first of these that tells the ends apart decides.
 *
 * 1. The log says so, or the TCP flags do.
 * 2. One port is a service's and the other a client's, such as 443 and 51234.
 * 3. Both first packets of a TCP connection were logged, and one was earlier.
 * 4. One port accepted other connections, or talks to many more ports than the other does.
 * 5. Only one end sent anything, and that was no more than an attempt.
 * 6. One port is more like a service's, or has more peers.
 *
 * Failing all those, it is a guess: the end that sent later, or else the lower port.
 */
export class Servers {
  private readonly listeners: RecentTable<Listener>

  constructor(capacity: number) {
    this.listeners = new RecentTable(
      capacity,
      () => ({ ...stranger }),
      () => {}
    )
  }

  /** Learns from a conversation that has got another record. A scan teaches nothing, or its source would seem a server. */
  observe(talk: Conversation, hasPacketCounts: boolean): void {
    const { near, far, proto } = talk
    if (talk.isCounted || near.shows(sign.blocked) || far.shows(sign.blocked)) return
    const isReal =
      proto === protocols.tcp && hasPacketCounts
        ? near.shows(sign.established) || far.shows(sign.established)
        : far.shows(sign.sent) || (talk.answered ?? talk.kind !== "one-way")
    if (!isReal) return
    talk.isCounted = true
    if (near.port === far.port || isClearCut(near.port, far.port)) return
    const server = provenServer(talk)
    if (server !== undefined) return void (this.listenerFor(server, proto).isProven = true)
    for (const end of [near, far]) {
      const peer = talk.other(end).port
      // A client may use one port for several services, and those are not its clients.
      if (rankOf(peer) < rankOf(end.port)) continue
      const listener = this.listenerFor(end, proto)
      const bit = 1 << (peer % 31)
      if ((listener.peerBits & bit) === 0) listener.peers++
      listener.peerBits |= bit
    }
  }

  /** The server, or undefined if it can only be guessed. */
  of(talk: Conversation): End | undefined {
    const { near, far, proto } = talk
    const proven = provenServer(talk)
    if (proven !== undefined) return proven
    // With one port at both ends, or none, the choice cannot make the port wrong.
    if (near.port === far.port) return laterSender(talk) ?? far

    const byRank = higher(talk, ({ port }) => -rankOf(port))
    const isAlone = !far.shows(sign.sent)
    const wasStopped = isAlone && near.shows(sign.blocked)
    // Scanners send from ports such as 53 and 443, to get past filters.
    if (wasStopped && rankOf(far.port) !== rank.ephemeral) return far
    if (isClearCut(near.port, far.port)) return byRank

    const hasHandshake = proto === protocols.tcp && near.shows(sign.started) && far.shows(sign.started)
    const isAttempt =
      wasStopped ||
      talk.kind === "unstated" ||
      (proto === protocols.tcp && talk.kind === "one-way" && !near.shows(sign.established))
    return (
      (hasHandshake ? laterSender(talk) : undefined) ??
      higher(talk, (end) => this.known(end, proto).isProven) ??
      higher(
        talk,
        (end) => this.known(end, proto).peers >= Math.max(3, 2 * this.known(talk.other(end), proto).peers)
      ) ??
      (isAlone && isAttempt ? far : undefined) ??
      byRank ??
      higher(talk, (end) => this.known(end, proto).peers)
    )
  }

  guess(talk: Conversation): End {
    return laterSender(talk) ?? higher(talk, ({ port }) => -port) ?? talk.far
  }

  private known(end: End, proto: number): Listener {
    return this.listeners.find(hashOf(end, proto), end, isAt) ?? stranger
  }

  private listenerFor(end: End, proto: number): Listener {
    const hash = hashOf(end, proto)
    return (
      this.listeners.find(hash, end, isAt) ??
      Object.assign(this.listeners.add(hash), stranger, { ip: end.host.ip, port: end.port })
    )
  }
}
