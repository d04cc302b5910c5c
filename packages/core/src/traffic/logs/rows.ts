/** Turns the cells of one row into a record. Every format comes through here, the JSON ones too. */
import { hasPorts, isIcmp, protocols } from "../../records/services.js"
import type { ColumnMap } from "./column-map.js"
import type { Layout } from "./columns.js"
import { cellAt, type Cells, dialects } from "./dialects.js"
import { type Host, isName } from "./hosts.js"
import { isPairedInZeek } from "./icmp.js"
import type { LocalZone } from "./LocalZone.js"
import { hashOfText } from "./RecentTable.js"
import { blankRecord, harmless, type LogRecord, none, type Reason } from "./record.js"
import { type DateOrder, durationIn, secondsIn } from "./times.js"
import {
  bytesIn,
  icmpIn,
  isBlank,
  octetIn,
  portIn,
  protocolIn,
  tcpFlagsIn,
  truthIn,
  verdictIn,
  counterIn
} from "./values.js"

export interface RowContext {
  readonly hostOf: (text: string) => Host | undefined
  readonly undatedSeconds: number
  readonly zone: LocalZone
  readonly dateOrder?: DateOrder | undefined
  readonly map?: ColumnMap | undefined
}

/** The value in a column, `none` if it is blank, and undefined if it is something else. */
const numberAt = (cells: Cells, column: number, read: (text: string) => number | undefined): number | undefined => {
  const text = cellAt(cells, column)
  return isBlank(text) ? none : read(text)
}

/** Behind a gateway, AWS gives the gateway's address as an end, and the packet's own in another field. */
const endAt = (cells: Cells, column: number, packetColumn: number): string => {
  const text = cellAt(cells, packetColumn)
  return isBlank(text) ? cellAt(cells, column) : text
}

const badEnd = (end: string, text: string): Reason =>
  isName(text)
    ? `has a ${end} that is not the name of exactly one workload with an address`
    : `has a ${end} that is not an IP address`

const readIcmp = (record: LogRecord, cells: Cells, { at, format }: Layout): Reason | undefined => {
  const isZeek = format === "zeek"
  const port = cellAt(cells, at.destinationPort)
  let type = numberAt(cells, isZeek ? at.sourcePort : at.icmpType, octetIn)
  let code = numberAt(cells, isZeek ? at.destinationPort : at.icmpCode, octetIn)
  // A data frame writes a port of 0 as 0.0, which is no echo reply.
  if (type === none && !isBlank(port) && !(format === "csv" && /^0[.,]0+$/.test(port))) {
    ;[type, code] = icmpIn(port, format === "nfdump") ?? []
  }
  if (type === undefined || code === undefined) return "has an ICMP type or code that is not from 0 to 255"
  if (isZeek && record.source.isIpv6) record.proto = protocols.icmpv6
  record.icmpType = type
  record.icmpCode = type === none ? none : isZeek && isPairedInZeek(record.proto, type) ? 0 : code
  return undefined
}

/** DCCP, SCTP and UDP-Lite have ports too, though no rule can name them. */
const carriesPorts = (proto: number): boolean => hasPorts(proto) || proto === 33 || proto === 132 || proto === 136

const readPorts = (record: LogRecord, cells: Cells, { at, format }: Layout): Reason | undefined => {
  const sourcePort = numberAt(cells, at.sourcePort, portIn)
  const port = numberAt(cells, at.destinationPort, portIn)
  if (sourcePort === undefined || port === undefined) return "has a port that is not a number from 0 to 65535"
  if (!carriesPorts(record.proto)) {
    if (format === "csv" && hasPorts(port)) return "seems to have its port and its protocol the wrong way round"
    if (format === "csv" && port >= 1024) return "has a port, but its protocol has none"
    if (record.kind === "total") record.destinationPort = Math.max(port, 0)
    return undefined
  }
  if (port === none && hasPorts(record.proto)) return "has no destination port"
  if (record.kind === "one-way" || record.kind === "sampled") {
    // Fragments have neither port, and totals by destination do not show which of them are replies.
    if (hasPorts(record.proto) && (sourcePort <= 0 || port === 0))
      return "lacks a port, so it may be a reply or a fragment"
  } else if (sourcePort <= 0) {
    record.kind = "total"
  }
  record.sourcePort = sourcePort
  record.destinationPort = Math.max(port, 0)
  return undefined
}

/** The text of a row's first time, whose date may be in a column of its own. */
const firstTimeAt = (cells: Cells, { at }: Layout): string => {
  const time = cellAt(cells, at.first)
  if (at.date === none || !(time === "" || /^\d\d?:/.test(time))) return time
  return `${cellAt(cells, at.date)} ${time}`.trim()
}

const readTimes = (record: LogRecord, cells: Cells, layout: Layout, context: RowContext): Reason | undefined => {
  const { at } = layout
  const firstText = firstTimeAt(cells, layout)
  const lastText = cellAt(cells, at.last)
  const first = isBlank(firstText) ? none : secondsIn(firstText, context.dateOrder, context.zone)
  const last = isBlank(lastText) ? none : secondsIn(lastText, context.dateOrder, context.zone, first)
  if (first === undefined || last === undefined) return "has a time that is not a date or a count of seconds since 1970"
  if (first === none && last === none) {
    return at.first === none && at.last === none && at.date === none ? undefined : "has no time"
  }
  if (last !== none && first > last) return "ends before it starts"
  record.first = first === none ? last : first
  record.last = last
  if (last !== none) return undefined
  // Only these formats say in what unit a duration is.
  const duration = layout.format === "csv" ? none : numberAt(cells, at.duration, durationIn)
  if (duration === undefined) return "has a duration that is not a number of seconds"
  record.last = first + Math.max(duration, 0)
  return undefined
}

const readCounters = (record: LogRecord, cells: Cells, { at }: Layout): Reason | undefined => {
  const count = numberAt(cells, at.count, counterIn)
  const packets = numberAt(cells, at.packets, counterIn)
  const packetsBack = numberAt(cells, at.packetsBack, counterIn)
  if (count === undefined || packets === undefined || packetsBack === undefined) {
    return "has a count that is not a whole number"
  }
  const bytes = numberAt(cells, at.bytes, bytesIn)
  const bytesBack = numberAt(cells, at.bytesBack, bytesIn)
  if (bytes === undefined || bytesBack === undefined) return "has a number of bytes that cannot be read"
  record.count = count
  record.packets = packets
  record.bytes = Math.max(bytes, 0)
  record.bytesBack = Math.max(bytesBack, 0)
  if (packetsBack > 0) record.answered = true
  return undefined
}

const readOutcome = (record: LogRecord, cells: Cells, { at }: Layout): Reason | undefined => {
  const verdict = cellAt(cells, at.verdict)
  if (!isBlank(verdict) && (record.verdict = verdictIn(verdict)) === undefined) {
    return "has a verdict that is not a word such as allowed or blocked"
  }
  const answered = cellAt(cells, at.answered)
  if (!isBlank(answered) && (record.answered = truthIn(answered)) === undefined) {
    return "has an `answered` that is neither true nor false"
  }
  const flags = cellAt(cells, at.tcpFlags)
  if (!isBlank(flags)) record.tcpFlags = tcpFlagsIn(flags)
  return undefined
}

const noData = (cells: Cells, { at, format }: Layout): Reason | undefined => {
  const status = cellAt(cells, at.logStatus)
  if (status === "SKIPDATA") return harmless.skipData
  const isEmpty = format === "aws" && cellAt(cells, at.source) === "-" && cellAt(cells, at.protocol) === "-"
  return status === "NODATA" || isEmpty ? harmless.noData : undefined
}

export const recordOf = (cells: Cells, layout: Layout, context: RowContext): LogRecord | Reason => {
  const { at, format } = layout
  const sourceText = endAt(cells, at.source, at.packetSource)
  const source = context.hostOf(sourceText)
  if (source === undefined) return noData(cells, layout) ?? badEnd("source", sourceText)
  const destinationText = endAt(cells, at.destination, at.packetDestination)
  const destination = context.hostOf(destinationText)
  if (destination === undefined) return badEnd("destination", destinationText)
  const proto = protocolIn(cellAt(cells, at.protocol))
  if (proto === undefined) return "has a protocol that is not a number from 0 to 255 or a name such as tcp"

  const dialect = dialects[format]
  const record = blankRecord()
  record.kind = at.sourcePort === none ? "total" : layout.namesRoles ? "connection" : dialect.kind
  record.source = source
  record.destination = destination
  record.proto = proto
  record.first = record.last = context.undatedSeconds
  record.isAckOnlyWithSyn = format === "aws"
  for (const column of layout.placeColumns) record.place = hashOfText(cells[column] ?? "", record.place)
  const reason =
    (isIcmp(proto) ? readIcmp(record, cells, layout) : readPorts(record, cells, layout)) ??
    readTimes(record, cells, layout, context) ??
    readCounters(record, cells, layout) ??
    readOutcome(record, cells, layout)
  if (reason !== undefined) return reason
  dialect.refine?.(record, cells, at)
  return record
}
