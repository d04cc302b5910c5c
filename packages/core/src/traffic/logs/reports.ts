import { hourOf } from "../../base/storage/buckets.js"
import type { FlowReport } from "../report.js"
import { formatSeconds } from "../time.js"
import { noHost } from "./hosts.js"
import { mix, RecentTable } from "./RecentTable.js"
import { type Connection, none, type Origin } from "./record.js"

const given = (value: number): number | undefined => (value === none ? undefined : value)
const capped = (value: number): number => Math.min(value, Number.MAX_SAFE_INTEGER)
const countOf = ({ count }: Connection): number => (count === none ? 1 : count)

export const reportOf = (connection: Connection): FlowReport => {
  const { fqdn, processName, userName, windowsServiceName, state, transmission, flowDirection } =
    connection.details ?? {}
  return {
    src: { ip: connection.source.ip, port: given(connection.sourcePort) },
    dst: { ip: connection.destination.ip, fqdn },
    service: { proto: connection.proto, port: connection.destinationPort, processName, userName, windowsServiceName },
    icmpType: given(connection.icmpType),
    icmpCode: given(connection.icmpCode),
    numConnections: capped(countOf(connection)),
    policyDecision: connection.verdict,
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

const isAlike = (a: Connection, b: Connection): boolean =>
  a.source.ip === b.source.ip &&
  a.destination.ip === b.destination.ip &&
  a.proto === b.proto &&
  a.destinationPort === b.destinationPort &&
  a.icmpType === b.icmpType &&
  a.icmpCode === b.icmpCode &&
  a.verdict === b.verdict &&
  a.answered === b.answered &&
  hourOf(a.first) === hourOf(b.first) &&
  hourOf(a.last) === hourOf(b.last)

const blankConnection = (): Connection => ({
  source: noHost,
  destination: noHost,
  proto: 0,
  sourcePort: none,
  destinationPort: 0,
  icmpType: none,
  icmpCode: none,
  first: 0,
  last: 0,
  verdict: undefined,
  answered: undefined,
  count: none,
  bytes: 0,
  bytesBack: 0,
  details: undefined,
  file: 0,
  line: 0
})

/** Adds up the connections that the server would store as one record, so that far fewer have to be sent to it. */
export class HourlyTotals {
  private readonly totals: RecentTable<Connection>

  /** The capacity is a power of two. */
  constructor(
    capacity: number,
    private readonly onReport: (report: LoggedReport) => void
  ) {
    this.totals = new RecentTable(capacity, blankConnection, (total) => onReport(withOrigin(total)))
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
