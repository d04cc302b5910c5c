import { hourOf } from "../../base/storage/buckets.js"
import type { FlowReport } from "../report.js"
import { formatSeconds } from "../time.js"
import { type Host, isSameTerm } from "./hosts.js"
import { mix, RecentTable } from "./RecentTable.js"
import { blankRecord, type Connection, none, type Origin } from "./record.js"

const given = (value: number): number | undefined => (value === none ? undefined : value)
const capped = (value: number): number => Math.min(value, Number.MAX_SAFE_INTEGER)
const countOf = ({ count }: Connection): number => (count === none ? 1 : count)

export const reportOf = (connection: Connection): FlowReport => {
  const { fqdn, processName, userName, windowsServiceName, state, transmission, flowDirection, boundaryDecision } =
    connection.details ?? {}
  return {
    src: { ip: connection.source.ip, name: connection.source.name, port: given(connection.sourcePort) },
    dst: { ip: connection.destination.ip, name: connection.destination.name, fqdn },
    service: { proto: connection.proto, port: connection.destinationPort, processName, userName, windowsServiceName },
    icmpType: given(connection.icmpType),
    icmpCode: given(connection.icmpCode),
    numConnections: capped(countOf(connection)),
    policyDecision: connection.verdict,
    boundaryDecision,
    answered: connection.answered,
    timestampRange: {
      firstDetected: formatSeconds(Math.floor(connection.first)),
      lastDetected: formatSeconds(Math.floor(connection.last))
    },
    dstBi: capped(connection.bytes),
    dstBo: capped(connection.bytesBack),
    state,
    transmission,
    flowDirection
  }
}

export type LoggedReport = FlowReport & Readonly<Origin>

const withOrigin = (connection: Connection): LoggedReport =>
  Object.assign(reportOf(connection), { file: connection.file, line: connection.line })

const hashOf = ({ source, destination, destinationPort, first, last }: Connection): number =>
  mix(mix(mix(mix(mix(1, source.hash), destination.hash), destinationPort), hourOf(first)), hourOf(last))

/** Whether an end of two connections is the same holder's. */
const isSameEnd = (one: Host, other: Host, a: Connection, b: Connection): boolean =>
  one.ip === other.ip && one.name === other.name && isSameTerm(one, a.first, b.first) && isSameTerm(one, a.last, b.last)

const isAlike = (a: Connection, b: Connection): boolean =>
  isSameEnd(a.source, b.source, a, b) &&
  isSameEnd(a.destination, b.destination, a, b) &&
  a.proto === b.proto &&
  a.destinationPort === b.destinationPort &&
  a.icmpType === b.icmpType &&
  a.icmpCode === b.icmpCode &&
  a.verdict === b.verdict &&
  a.answered === b.answered &&
  hourOf(a.first) === hourOf(b.first) &&
  hourOf(a.last) === hourOf(b.last)

/** Adds up the connections that the server would store as one record, so that far fewer have to be sent to it. */
export class HourlyTotals {
  private readonly totals: RecentTable<Connection>

  /** The capacity is a power of two. */
  constructor(
    capacity: number,
    private readonly onReport: (report: LoggedReport) => void
  ) {
    this.totals = new RecentTable<Connection>(capacity, blankRecord, (total) => onReport(withOrigin(total)))
  }

  add(connection: Connection): void {
    // The rows of an export are totals already.
    if (connection.details !== undefined) return this.onReport(withOrigin(connection))
    const hash = hashOf(connection)
    const total = this.totals.find(hash, connection, isAlike)
    if (total === undefined) return void Object.assign(this.totals.add(hash), connection)
    if (total.sourcePort !== connection.sourcePort) total.sourcePort = none
    if ((connection.file - total.file || connection.line - total.line) < 0) {
      total.file = connection.file
      total.line = connection.line
    }
    total.first = Math.min(total.first, connection.first)
    total.last = Math.max(total.last, connection.last)
    total.count = countOf(total) + countOf(connection)
    total.bytes += connection.bytes
    total.bytesBack += connection.bytesBack
  }

  /** The totals that have not been handed on. */
  *rest(): Generator<LoggedReport> {
    for (const total of this.totals) yield withOrigin(total)
  }
}
