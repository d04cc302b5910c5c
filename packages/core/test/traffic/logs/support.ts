import { Either } from "effect"
import { FlowLogReader } from "../../../src/traffic/logs/FlowLogReader.js"

/** 2025-03-01T10:00:00Z. */
export const ten = 1_740_823_200
export const [a, b, c] = ["10.0.0.1", "10.0.0.2", "10.0.0.3"]

/** Reads some files as one run, in pieces of that length. It throws the reason of a failure. */
export const read = (files: string | Array<string>, { pieceLength = Infinity, ...options } = {}) => {
  const reader = new FlowLogReader({ undatedSeconds: ten, ...options })
  const succeed = Either.getOrThrowWith(({ reason }) => new Error(reason))
  const reports = []
  const summaries = [files].flat().map((text) => {
    for (let start = 0; start < text.length; start += pieceLength) {
      succeed(reader.write(text.slice(start, start + pieceLength)))
      reports.push(...reader.take())
    }
    return succeed(reader.endFile())
  })
  reports.push(...reader.end())
  return { ...summaries[0], summaries, reports, guessed: reader.guessed, lines: reports.map(lineOf).sort() }
}

/** Such as `10.0.0.1 > 10.0.0.2 6/443 x2 allowed answered`. */
const lineOf = ({ src, dst, service, icmpType, icmpCode, numConnections, policyDecision, answered }) =>
  [
    `${src.ip} > ${dst.ip}`,
    `${service.proto}/${icmpType === undefined ? service.port : `type ${icmpType} code ${icmpCode}`}`,
    `x${numConnections}`,
    policyDecision,
    answered === undefined ? undefined : answered ? "answered" : "unanswered"
  ]
    .filter(Boolean)
    .join(" ")

export const awsHeader =
  "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status"

/** A line in AWS's default format, between two ends such as `10.0.0.1:443`. Flags make it a custom one. */
export const aws = (from: string, to: string, given = {}) => {
  const { eni = "eni-0a", proto = 6, packets = 10, bytes = 2000, after = 0, action = "ACCEPT", flags } = given
  const [[source, sourcePort], [destination, port]] = [from.split(":"), to.split(":")]
  const cells = [2, 111122223333, eni, source, destination, sourcePort, port, proto, packets, bytes]
  return [...cells, ten + after, ten + after + 59, action, "OK", flags].join(" ").trim()
}

export const withFlags = (...lines: Array<string>) => [`${awsHeader} tcp-flags`, ...lines].join("\n")
