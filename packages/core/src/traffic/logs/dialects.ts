/** What each format means by its records, beyond the columns that all of them share. */
import { withoutFormulaGuards } from "../../base/sheets/cell-text.js"
import { protocols } from "../../records/services.js"
import { FlowState, ReportedBoundary, Transmission } from "../model.js"
import type { Field, Layout } from "./columns.js"
import { type FlowLogFormat, type LogRecord, none, type RecordKind } from "./record.js"
import { bare, isBlank } from "./values.js"

export type Cells = ReadonlyArray<string>

export const cellAt = (cells: Cells, column: number): string => (column === none ? "" : (cells[column] ?? "").trim())

interface Dialect {
  readonly kind: RecordKind
  /** The columns that only `refine` reads. */
  readonly reads?: ReadonlyArray<Field>
  readonly refine?: (record: LogRecord, cells: Cells, at: Layout["at"]) => void
}

/** The states of a TCP connection whose handshake Zeek saw at least part of, so that it knows the client. */
const zeekHandshake = /^(S[0-3FH]|SHR|REJ|RSTOS0|RSTRH)$/
const zeekUnanswered = /^(S0|REJ|RSTOS0|SH)$/
const zeekAnswered = /^(S[1-3F]|SHR|RSTO|RSTR|RSTRH)$/

const zeek: Dialect["refine"] = (record, cells, at) => {
  const [state, history] = [cellAt(cells, at.state), cellAt(cells, at.history)]
  record.isStart = !isBlank(state)
  if (record.proto !== protocols.tcp && !isBlank(cellAt(cells, at.packetsBack))) record.answered ??= false
  if (zeekUnanswered.test(state)) record.answered = false
  else if (zeekAnswered.test(state)) record.answered = true
  if (record.proto !== protocols.tcp) return
  // Of a connection that was open before it looked, Zeek takes whoever sent the first packet for the client.
  const knowsClient = isBlank(history) ? isBlank(state) || zeekHandshake.test(state) : /[Sh]/.test(history)
  if (!knowsClient) record.kind = "unstated"
}

/** A connection begins (B), continues (C) and ends (E), or is denied (D). Only C and E have counters. */
const azure: Dialect["refine"] = (record, cells, at) => {
  const state = cellAt(cells, at.state)
  if (at.verdict === none) record.verdict = state === "D" ? "blocked" : "allowed"
  record.isStart = state === "B" && record.verdict === "allowed"
  if (record.packets > 0) record.answered ??= false
}

/** A PCE gives the cause with the verdict, as in "Blocked by Boundary". */
const boundaryIn = (verdict: string): ReportedBoundary | undefined => {
  const cause = /blockedby(boundary|overridedeny)$/.exec(bare(verdict))?.[1]
  return cause === undefined ? undefined : cause === "boundary" ? "blocked" : "blocked_by_override_deny"
}

const explorer: Dialect["refine"] = (record, cells, at) => {
  const text = (column: number): string | undefined => withoutFormulaGuards(cells[column] ?? "") || undefined
  const oneOf = <A extends string>(words: ReadonlyArray<A>, column: number): A | undefined =>
    words.find((word) => bare(word) === bare(cellAt(cells, column)))
  const isOutbound = oneOf(["source", "consumer"], at.reportedBy) !== undefined
  // A flow keeps the program at the end that reported it. Our own export has one set of columns for either end.
  const ofReporter = (ofSource: number, ofDestination: number): string | undefined =>
    text(isOutbound && ofSource !== none ? ofSource : ofDestination)
  record.details = {
    flowDirection: isOutbound ? "outbound" : undefined,
    state: oneOf(FlowState.literals, at.state),
    transmission: oneOf(Transmission.literals, at.transmission),
    boundaryDecision: oneOf(ReportedBoundary.literals, at.boundary) ?? boundaryIn(cellAt(cells, at.verdict)),
    fqdn: text(at.fqdn),
    processName: ofReporter(at.sourceProcess, at.process),
    userName: ofReporter(at.sourceUser, at.user),
    windowsServiceName: ofReporter(at.sourceWindowsService, at.windowsService)
  }
}

export const dialects: Readonly<Record<FlowLogFormat, Dialect>> = {
  aws: { kind: "one-way" },
  nfdump: { kind: "one-way" },
  gcp: { kind: "sampled" },
  zeek: { kind: "connection", reads: ["state", "history"], refine: zeek },
  azure: { kind: "connection", reads: ["state"], refine: azure },
  explorer: {
    kind: "total",
    reads: [
      "state",
      "boundary",
      "transmission",
      "reportedBy",
      "fqdn",
      "process",
      "user",
      "windowsService",
      "sourceProcess",
      "sourceUser",
      "sourceWindowsService"
    ],
    refine: explorer
  },
  csv: { kind: "unstated" }
}
