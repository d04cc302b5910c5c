/** What a record shows of the end that sent its packets. A connection collects these as bits, for each of its ends. */
import { protocols } from "../../records/services.js"
import { type LogRecord, none } from "./record.js"
import { tcpFlag } from "./values.js"

export const sign = {
  sent: 1,
  /** It is known to be the client, or the server. */
  client: 2,
  server: 4,
  /** A record holds its first packet. */
  started: 8,
  /** It sent more than a TCP handshake or a reset takes. */
  established: 16,
  /** It sent only a TCP reset, as a closed port does. */
  refused: 32,
  /** It sent something that neither is nor may be a reset. */
  spoke: 64,
  allowed: 128,
  potentially_blocked: 256,
  blocked: 512,
  unknown: 0
} as const

/** The options of a SYN take up to this many bytes. */
const synOptions = 24

const tcpSigns = ({ source, packets, bytes, tcpFlags, isAckOnlyWithSyn }: LogRecord): number => {
  const headers = source.isIpv6 ? 60 : 40
  const hasData = packets > 0 && bytes > packets * (headers + synOptions)
  // An exporter that does not record flags gives zero.
  if (tcpFlags === none || (tcpFlags === 0 && !isAckOnlyWithSyn)) {
    const mayBeReset = packets > 0 && packets <= 3 && bytes === packets * headers
    return (hasData ? sign.established : 0) | (mayBeReset ? 0 : sign.spoke)
  }
  const hasSyn = (tcpFlags & tcpFlag.syn) !== 0
  const hasAck = (tcpFlags & tcpFlag.ack) !== 0
  const hasReset = (tcpFlags & tcpFlag.rst) !== 0
  const isEstablished =
    hasData || tcpFlags === 0 || (tcpFlags & (tcpFlag.fin | tcpFlag.psh)) !== 0 || (hasAck && !hasReset)
  const signs =
    (isEstablished ? sign.established : 0) | (hasReset && !hasSyn && !isEstablished ? sign.refused : sign.spoke)
  if (!hasSyn) return signs
  return signs | sign.started | (!hasAck ? sign.client : isAckOnlyWithSyn ? sign.server : 0)
}

export const signsOf = (record: LogRecord): number =>
  sign.sent |
  sign[record.verdict ?? "unknown"] |
  (record.isStart ? sign.started : 0) |
  (record.kind === "connection" || record.destination.isGroup ? sign.client : 0) |
  (record.proto === protocols.tcp ? tcpSigns(record) : sign.spoke)
