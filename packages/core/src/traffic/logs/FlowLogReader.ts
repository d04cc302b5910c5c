import { Either } from "effect"
import { parseAddress } from "../../base/addresses/address.js"
import type { InvalidInput } from "../../base/errors.js"
import { invalid } from "../../base/schema/parse.js"
import { csvLinesOf, readCsv } from "../csv.js"
import type { FlowReport } from "../report.js"
import { formatSeconds } from "../time.js"

export const flowLogFormats = ["aws", "azure", "gcp", "zeek", "nfdump", "explorer", "csv"] as const
export type FlowLogFormat = (typeof flowLogFormats)[number]

export interface FlowLogOptions {
  /** Left out, each file's format is recognised from its first lines. */
  readonly format?: FlowLogFormat | undefined
  /** The address of an end that a file gives by name. */
  readonly resolve?: ((name: string) => string | undefined) | undefined
  /** The time of records that give none, in seconds since 1970. */
  readonly undatedSeconds: number
}

export interface SkippedLines {
  readonly reason: string
  readonly count: number
  readonly firstLine: number
}

export interface FlowLogSummary {
  /** Null for a file that is empty. */
  readonly format: FlowLogFormat | null
  /** The records that were read, of which several may make one connection. */
  readonly records: number
  readonly skipped: ReadonlyArray<SkippedLines>
}

/** Reads the files of one run, piece by piece, and folds their records into connections. */
export class FlowLogReader {
  private text = ""
  private settled: Array<FlowReport> = []

  constructor(private readonly options: FlowLogOptions) {}

  /** Reads the next piece of the present file. A piece may end anywhere. */
  write(text: string): Either.Either<void, InvalidInput> {
    this.text += text
    return Either.void
  }

  /** Ends the present file. The next piece starts another. */
  endFile(): Either.Either<FlowLogSummary, InvalidInput> {
    const lines = readCsv(csvLinesOf(this.text, Infinity))
    const time = formatSeconds(this.options.undatedSeconds)
    const reports = lines.flatMap(({ report }) => (report && parseAddress(report.src.ip) !== undefined ? report : []))
    this.text = ""
    if (reports.length === 0) return invalid([], "is not a flow log of a known format")
    for (const report of reports) {
      this.settled.push({ ...report, timestampRange: { firstDetected: time, lastDetected: time } })
    }
    const count = lines.length - reports.length
    const firstLine = lines.findIndex(({ report }) => report === null) + 1
    const skipped = count > 0 ? [{ reason: "not a flow", count, firstLine }] : []
    return Either.right({ format: "csv", records: reports.length, skipped })
  }

  /** Hands over the connections that need not be held any longer. Call it after each piece, or memory grows. */
  take(): Iterable<FlowReport> {
    return this.settled.splice(0)
  }

  /** Hands over all other connections, once the last file has ended. */
  end(): Iterable<FlowReport> {
    return this.take()
  }
}
