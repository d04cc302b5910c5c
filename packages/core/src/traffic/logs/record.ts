import { Either } from "effect"
import { InvalidInput } from "../../base/errors.js"
import type { Verdict } from "../../evaluator/meaning/precedence.js"
import type { FlowReport } from "../report.js"
import { type Host, noHost } from "./hosts.js"

export const flowLogFormats = ["aws", "azure", "gcp", "zeek", "nfdump", "explorer", "csv"] as const
export type FlowLogFormat = (typeof flowLogFormats)[number]

/** Stands for a number that a log does not give. */
export const none = -1

/** What only an Explorer export tells of a flow. */
export interface Details
  extends
    Pick<FlowReport, "state" | "transmission" | "flowDirection" | "boundaryDecision">,
    Pick<FlowReport["service"], "processName" | "userName" | "windowsServiceName">,
    Pick<FlowReport["dst"], "fqdn"> {}

/** Where the first record of a connection stands: the index of its file in the run, and its line. */
export interface Origin {
  file: number
  line: number
}

/** Traffic from one host to another. The times are in seconds since 1970, and may have a fraction. */
export interface Connection extends Origin {
  source: Host
  destination: Host
  proto: number
  sourcePort: number
  destinationPort: number
  icmpType: number
  icmpCode: number
  first: number
  last: number
  verdict: Verdict | undefined
  answered: boolean | undefined
  count: number
  bytes: number
  bytesBack: number
  details: Details | undefined
}

/**
 * What one record of a log stands for.
 *
 * - `one-way`: the packets of one direction. Their replies, if there were any, are in another record.
 * - `sampled`: the same, but the other record may be missing.
 * - `unstated`: either a connection or one direction of it. The log does not say.
 * - `connection`: both directions, with the client as the source.
 * - `total`: connections to one port, with no source port by which to tell them apart.
 */
export type RecordKind = "one-way" | "sampled" | "unstated" | "connection" | "total"

/** One record of a log, in the terms that all formats share. Its source may yet turn out to be the server. */
export interface LogRecord extends Connection {
  kind: RecordKind
  packets: number
  tcpFlags: number
  /** AWS sets ACK only for a SYN-ACK. Other logs set it for any packet, so that both ends soon have the same flags. */
  isAckOnlyWithSyn: boolean
  /** The log says that the connection began within this record. */
  isStart: boolean
  /** A hash of where the packets were counted, such as an interface. */
  place: number
}

/** A record with none of its values yet. */
export const blankRecord = (): LogRecord => ({
  kind: "total",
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
  packets: none,
  tcpFlags: none,
  isAckOnlyWithSyn: false,
  isStart: false,
  file: 0,
  line: 0,
  place: 0
})

/** Why a line gives no record. It reads on from "The line", and holds none of its text, so that reasons can be counted. */
export type Reason = string

/** The lines that a sound log has, and that hold no traffic. */
export const harmless = {
  noData: "is a NODATA record, for a time without traffic",
  skipData: "is a SKIPDATA record, for a time that AWS did not log",
  header: "repeats the header",
  comment: "is a comment",
  summary: "is part of the summary"
} as const

export const isHarmless = (reason: Reason): boolean => Object.values<string>(harmless).includes(reason)

/** Takes each line of a file that should hold a record, with its number and its text. */
export type LineSink = (outcome: LogRecord | Reason, line: number, text: string) => void

/** Reads one file. Both methods throw `unreadable` where the file as a whole is not understood. */
export interface FileParser {
  readonly format: FlowLogFormat | null
  write(text: string): void
  end(): void
}

/** The reason reads on from the name of the file. */
export const unreadable = (reason: string): InvalidInput => new InvalidInput({ path: [], reason })

/** A piece of a file, short and harmless enough to stand in a message. */
export const quoted = (text: string): string =>
  `"${text.slice(0, 80).replace(/\p{C}/gu, " ")}${text.length > 80 ? "…" : ""}"`

/** Runs a parser's step. A parser throws, so that the path of a sound line has no result to check. */
export const attempt = <A>(step: () => A): Either.Either<A, InvalidInput> => {
  try {
    return Either.right(step())
  } catch (error) {
    if (error instanceof InvalidInput) return Either.left(error)
    throw error
  }
}
