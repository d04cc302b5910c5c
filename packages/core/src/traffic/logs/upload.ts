import { Either } from "effect"
import type { InvalidInput } from "../../base/errors.js"
import type { Paced } from "../../base/runtime/pacing.js"
import { addressHistoryKind } from "../../records/address-history.js"
import type { View } from "../../records/catalog/View.js"
import { handoversOf } from "../holders.js"
import { trafficLimits } from "../model.js"
import { addressOfName } from "../names.js"
import type { FlowReport, Receipt } from "../report.js"
import { Folder } from "./Folder.js"
import { hostReader } from "./hosts.js"
import { LocalZone } from "./LocalZone.js"
import { LogParser } from "./LogParser.js"
import { attempt, isHarmless, type LineSink, type Reason, unreadable } from "./record.js"
import { reportOf } from "./reports.js"

/** What became of the lines of an upload. */
export interface UploadReceipt {
  /** The lines that should hold a flow, the bad ones included. */
  readonly received: number
  /** The bad lines, as they were sent. */
  readonly failed: ReadonlyArray<string>
  /** Why each of those failed, in the same order. The reason reads on from "The line". */
  readonly failures: ReadonlyArray<{ readonly line: number; readonly reason: string }>
}

export interface Upload {
  readonly received: number
  readonly reports: ReadonlyArray<FlowReport>
  /** A report that was refused fails every line that was folded into it. */
  readonly receiptAfter: (stored: Receipt) => UploadReceipt
}

interface UploadedLine {
  readonly line: number
  readonly text: string
  /** The id of its connection, or why it has none. */
  readonly outcome: number | Reason
}

const { uploadFlows } = trafficLimits
const pieceLength = 16_384

export const reasonOf = ({ path, reason }: InvalidInput): Reason => {
  const field = String(path.at(-1)).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
  return `has a ${path[0] === "timestampRange" ? "time" : field} that ${reason}`
}

/** Reads the text of an upload as a flow log. Unlike an import, it keeps each line, to say which ones failed. */
export function* readUpload(text: string, view: View, nowSeconds: number): Paced<Either.Either<Upload, InvalidInput>> {
  const lines: Array<UploadedLine> = []
  const [reports, ids]: [Array<FlowReport>, Array<number>] = [[], []]
  const folder = new Folder(2 ** Math.ceil(Math.log2(2 * uploadFlows)), (connection, id) => {
    reports.push(reportOf(connection))
    ids.push(id)
  })
  let others = 0
  const sink: LineSink = (outcome, line, text) => {
    if (typeof outcome !== "string") lines.push({ line, text, outcome: folder.add(outcome) })
    else if (!isHarmless(outcome)) lines.push({ line, text, outcome })
    else if (++others > uploadFlows) throw unreadable(`must have at most ${uploadFlows} lines that hold no flow`)
    if (lines.length > uploadFlows) throw unreadable(`must have at most ${uploadFlows} flows`)
  }
  const hostOf = hostReader(
    (name) => addressOfName(view, name),
    (ip) => handoversOf(view.table(addressHistoryKind).get(ip))
  )
  const context = { hostOf, undatedSeconds: nowSeconds, zone: new LocalZone() }
  const parser = new LogParser(undefined, context, sink)
  for (let start = 0; start < text.length; start += pieceLength) {
    const written = attempt(() => parser.write(text.slice(start, start + pieceLength)))
    if (Either.isLeft(written)) return Either.left(written.left)
    yield
  }
  const ended = attempt(() => parser.end())
  if (Either.isLeft(ended)) return Either.left(ended.left)
  yield* folder.end()

  const receiptAfter = ({ refused }: Receipt): UploadReceipt => {
    const refusals = new Map(refused.map(({ index, error }) => [ids[index], reasonOf(error)]))
    const bad = lines.flatMap(({ line, text, outcome }) => {
      const reason = typeof outcome === "string" ? outcome : refusals.get(outcome)
      return reason === undefined ? [] : { text, failure: { line, reason } }
    })
    return { received: lines.length, failed: bad.map(({ text }) => text), failures: bad.map(({ failure }) => failure) }
  }
  return Either.right({ received: lines.length, reports, receiptAfter })
}
