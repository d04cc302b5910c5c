import type { Evaluator, Judgement } from "../../evaluator/decisions/Evaluator.js"
import type { End } from "../../evaluator/decisions/matching.js"
import type { Traffic } from "../../evaluator/meaning/traffic.js"
import type { Occupant } from "../../records/container-addresses.js"
import { hasPorts, isIcmp } from "../../records/services.js"
import { type Flow, type FlowEnd, type FlowTraits, trafficOf } from "../../traffic/model.js"
import { endIn } from "../preview/flow-ends.js"
import { countDays, type Days } from "./days.js"

/** A workload or a pod with all its addresses, or one address outside the inventory. */
export interface Host {
  /** Hosts are numbered from 0, so that what is known of each can be kept in an array. */
  readonly number: number
  readonly occupant: Occupant | null
  /** The connections that it opened, in the order of their services. */
  outgoing: Array<Connection>
}

/** A host at one address. */
export interface Endpoint {
  readonly number: number
  readonly host: Host
  readonly end: FlowEnd
}

/** A protocol with a port or an ICMP type, as one small integer. Numbers sort by protocol and then by port. */
export type ServiceNumber = number

const anyIcmpType = 256

const serviceNumberOf = ({ proto, port, traits }: Flow): ServiceNumber =>
  (proto << 16) | (hasPorts(proto) ? port : isIcmp(proto) ? (traits.icmpType ?? anyIcmpType) : 0)

/** A port, a range of ports, an ICMP type or a whole protocol. */
export interface Ports {
  readonly proto: number
  readonly port: number | null
  readonly toPort: number | null
  readonly icmpType: number | null
}

export const portsOf = (service: ServiceNumber): Ports => {
  const [proto, rest] = [service >> 16, service & 0xff_ff]
  const icmpType = isIcmp(proto) && rest !== anyIcmpType ? rest : null
  return { proto, port: hasPorts(proto) ? rest : null, toPort: null, icmpType }
}

/** A connection is `made` unless its reports show that it never got through. */
export type Outcome = "made" | "unanswered" | "blocked"

/** A snapshot is of a connection that was open, so its verdict says what will become of it and not what it met. */
const outcomeOf = ({ decision, state, traits }: Flow): Outcome =>
  decision === "blocked" && state !== "snapshot" ? "blocked" : traits.answered === false ? "unanswered" : "made"

/** All that the window holds of one source, one destination and one service, whoever reported it. */
export class Connection {
  readonly service: ServiceNumber
  outcome: Outcome
  /** Whether some report saw the destination reply. */
  isAnswered: boolean
  /** These four leave out the failed attempts of a connection that was made. */
  count: number
  days: Days
  firstSeconds: number
  lastSeconds: number
  traits: FlowTraits

  constructor(
    readonly source: Endpoint,
    readonly destination: Endpoint,
    flow: Flow,
    days: Days,
    /** Whether the caller may see it. */
    readonly isVisible: boolean
  ) {
    this.service = serviceNumberOf(flow)
    this.outcome = outcomeOf(flow)
    this.isAnswered = this.outcome === "made" && flow.traits.answered === true
    this.count = flow.connections
    this.days = days
    this.firstSeconds = flow.firstSeconds
    this.lastSeconds = flow.lastSeconds
    this.traits = flow.traits
  }

  get proto(): number {
    return this.service >> 16
  }

  get port(): number {
    return this.service & 0xff_ff
  }

  get numDays(): number {
    return countDays(this.days)
  }

  get traffic(): Traffic {
    return trafficOf(this)
  }

  /**
   * Makes one connection of several reports, and reuses one of them for it.
   *
   * A source's agent reports what it let out, and cannot tell that the destination blocked it. So reports that show no
   * reply, and that are not the destination's own, count only if they outnumber the failures that others saw.
   */
  static of(reports: readonly [Connection, ...ReadonlyArray<Connection>]): Connection {
    const withOutcome = (outcome: Outcome): Array<Connection> => reports.filter((each) => each.outcome === outcome)
    const [made, blocked] = [withOutcome("made"), withOutcome("blocked")]
    const failures = reports.filter(
      ({ outcome, traits }) => outcome !== "made" && (traits.isUploaded || traits.direction === "inbound")
    )
    const isMade =
      made.some(({ isAnswered, traits }) => isAnswered || (!traits.isUploaded && traits.direction === "inbound")) ||
      (made.length > 0 && (failures.length === 0 || countOf(made) > countOf(failures)))
    const counted = isMade ? made : reports
    const [whole = reports[0], ...others] = counted
    const count = countOf(counted)
    whole.traits = traitsOf(counted, whole.traits)
    whole.outcome = isMade ? "made" : blocked.length > 0 ? "blocked" : "unanswered"
    whole.count = count
    for (const other of others) {
      whole.isAnswered ||= other.isAnswered
      whole.days |= other.days
      whole.firstSeconds = Math.min(whole.firstSeconds, other.firstSeconds)
      whole.lastSeconds = Math.max(whole.lastSeconds, other.lastSeconds)
    }
    return whole
  }
}

/** Each agent and each log may have seen the same connections, so their counts are not added to each other. */
const countOf = (reports: ReadonlyArray<Connection>): number => {
  const sums = { inbound: 0, outbound: 0, uploaded: 0 }
  for (const { traits, count } of reports) sums[traits.isUploaded ? "uploaded" : traits.direction] += count
  return Math.max(sums.inbound, sums.outbound, sums.uploaded)
}

/** Only the source knows the name that it looked up, and only the destination the program that listens. */
const traitsOf = (reports: ReadonlyArray<Connection>, usual: FlowTraits): FlowTraits => {
  const [named] = reports
    .map(({ traits }) => traits)
    .filter(({ fqdn }) => fqdn !== undefined)
    .sort((a, b) => (String(a.fqdn) < String(b.fqdn) ? -1 : 1))
  const listening = reports.find(({ traits }) => traits.direction === "inbound" && !traits.isUploaded)?.traits
  return named && listening ? { ...listening, fqdn: named.fqdn } : (named ?? listening ?? usual)
}

/** Gives the function that judges connections under one policy. */
export const judgeWith = (
  evaluator: Evaluator,
  adjust: (end: End) => End = (end) => end
): ((connection: Connection) => Judgement) => {
  const ends = new Map<Endpoint, End>()
  const endOf = (endpoint: Endpoint): End => {
    let end = ends.get(endpoint)
    if (end === undefined) ends.set(endpoint, (end = adjust(endIn(evaluator, endpoint.end))))
    return end
  }
  return (connection) => {
    const [source, destination] = [endOf(connection.source), endOf(connection.destination)]
    // The sender of a broadcast judges it by the group's address and not by any receiver.
    const sender = connection.destination.end.isReceiver ? { ...source, mode: null } : source
    return evaluator.judge(sender, destination, connection.traffic)
  }
}
